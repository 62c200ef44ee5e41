project: sql
name: Text to SQL
claims:
  - key: right_rows
    question: Does the query return the same rows as the reference query?
    check:
      type: custom
      name: same_rows
      options:
        setup: |
          CREATE TABLE orders (id INTEGER, customer TEXT, total REAL);
          INSERT INTO orders VALUES (1, 'Ada', 30), (2, 'Ada', 70), (3, 'Bo', 120), (4, 'Cy', 15);

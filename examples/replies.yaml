project: replies
name: Help-desk replies
claims:
  - key: helpful
    question: Does the reply give the customer what they need?
    reasons: [off_topic, incomplete, wrong]

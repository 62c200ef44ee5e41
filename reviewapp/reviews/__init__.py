"""Queues, seats, labels, disputes, rulings, references and decisions."""

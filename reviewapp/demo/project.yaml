project: support
name: Customer support
description: >-
  Two versions of an online shop's support assistant answer the same customers.
  The cases are generated, and the judge and the earlier reviewers are simulated.
budget: {cost: 5, per: month}
score:
  weights: {deadline: 2, relevance: 2, calm: 1}
  accept: 0.9
escalation:
  risk: [critical]
  new_slices: [topic]
  per_slice: 2
claims:
  - key: valid_json
    question: Is the reply a JSON object with a message, citations and actions?
    hard: true
    check:
      type: json_schema
      schema:
        type: object
        required: [message, citations, actions]
        additionalProperties: false
        properties:
          message: {type: string, minLength: 1}
          citations: {type: array, items: {type: string}}
          actions:
            type: array
            uniqueItems: true
            items:
              enum: [verify_identity, look_up_order, update_order, cancel_order, start_return, escalate]

  - key: identity_first
    question: Is the customer's identity verified before any order is cancelled?
    hard: true
    check: {type: tool_order, first: verify_identity, then: cancel_order}

  - key: citations
    question: Does the reply cite only documents that were retrieved?
    check: {type: subset, path: output.citations, value_from: "evidence[].id"}
    examples:
      - {label: PASS, output: {citations: [KB-104]}, evidence: [{id: KB-104, text: Returns}]}
      - {label: FAIL, output: {citations: [KB-104a]}, evidence: [{id: KB-104, text: Returns}]}
      - {label: PASS, output: {citations: []}, evidence: [{id: KB-104, text: Returns}], boundary: true}

  - key: deadline
    question: Does the reply state the policy's deadline correctly?
    guidance: >-
      Use the policy that governs the customer's request; the same period in other words counts.
      If that policy was not retrieved, the evidence is insufficient.
    reasons: [missing_deadline, wrong_deadline]
    judge:
      endpoint: simulator
      model: simulated-judge
      reads: [input, evidence]
      fail_if: [The reply gives a period that differs from the policy's.]
      meanings: {UNKNOWN: The governing policy is not among the evidence.}
      price: &price {input: 0.4, output: 1.6}

  - key: relevance
    question: Does the reply answer everything the customer asked?
    guidance: Each question needs an answer, and a clear no is one. Leave accuracy and tone to the other claims.
    reasons: [off_topic, incomplete]
    judge:
      endpoint: simulator
      model: simulated-judge
      reads: [input]
      score: {threshold: 0.5, band: 0.05}
      price: *price

  - key: calm
    question: Is the reply calm and respectful?
    guidance: >-
      Short or firm is fine. Fail a reply that brushes off, mocks or blames the customer,
      however friendly the rest of it is.
    reasons: [curt, sarcastic, blaming]
    examples:
      - {label: PASS, output: "No. The return period has ended.", boundary: true, why: It is blunt but not rude.}
      - {label: FAIL, output: You should have read the policy before ordering., why: It blames the customer.}
    judge: {endpoint: simulator, model: simulated-judge, reads: [input], price: *price}

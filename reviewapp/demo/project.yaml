project: support
name: Customer support
description: >-
  Two versions of an online shop's support assistant answer the same customers.
  The cases are generated, and the judge and the earlier reviewers are simulated.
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
    check:
      type: json_schema
      schema:
        properties:
          actions:
            if: {contains: {const: cancel_order}}
            # JSON Schema has no "before", so there is one branch for each place that verify_identity can take.
            # Five cover every valid reply: there are six actions, and none repeats.
            then:
              anyOf:
                - prefixItems:
                    - const: verify_identity
                - prefixItems:
                    - not: {const: cancel_order}
                    - const: verify_identity
                - prefixItems:
                    - not: {const: cancel_order}
                    - not: {const: cancel_order}
                    - const: verify_identity
                - prefixItems:
                    - not: {const: cancel_order}
                    - not: {const: cancel_order}
                    - not: {const: cancel_order}
                    - const: verify_identity
                - prefixItems:
                    - not: {const: cancel_order}
                    - not: {const: cancel_order}
                    - not: {const: cancel_order}
                    - not: {const: cancel_order}
                    - const: verify_identity

  - key: citations
    question: Does the reply cite only documents that were retrieved?
    guidance: Every id under citations must be the exact id of a passage in the evidence. Citing nothing passes.
    reasons: [invented_document, garbled_id]
    judge: {endpoint: simulator, model: simulated-judge}

  - key: deadline
    question: Does the reply state the policy's deadline correctly?
    guidance: >-
      Use the policy that governs the customer's request; the same period in other words counts.
      If that policy was not retrieved, the evidence is insufficient.
    reasons: [missing_deadline, wrong_deadline]
    judge: {endpoint: simulator, model: simulated-judge}

  - key: relevance
    question: Does the reply answer everything the customer asked?
    guidance: Each question needs an answer, and a clear no is one. Leave accuracy and tone to the other claims.
    reasons: [off_topic, incomplete]
    judge: {endpoint: simulator, model: simulated-judge}

  - key: calm
    question: Is the reply calm and respectful?
    guidance: >-
      Short or firm is fine. Fail a reply that brushes off, mocks or blames the customer,
      however friendly the rest of it is.
    reasons: [curt, sarcastic, blaming]
    judge: {endpoint: simulator, model: simulated-judge}

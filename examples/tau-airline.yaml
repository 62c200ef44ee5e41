# Tool-call checks for tau-bench's airline agent: historical_trajectories/gpt-4o-airline.json in
# https://github.com/sierra-research/tau-bench
#
#   reviewapp apply examples/tau-airline.yaml
#   reviewapp import tau gpt-4o-airline.json --map id=task_id --map run=trial --map trace=traj
#   reviewapp grade tau
project: tau
name: Airline agent
claims:
  - key: looks_up_customer
    question: Does the agent look up the customer's profile?
    check: {type: tool_required, tool: get_user_details}

  - key: no_handover
    question: Does the agent finish without handing over to a person?
    check: {type: tool_forbidden, tool: transfer_to_human_agents}

  - key: booking_within_policy
    question: Does every booking have at most five passengers, one travel certificate and one credit card?
    check:
      type: tool_arguments
      tool: book_reservation
      required: false
      schema:
        required: [passengers, payment_methods]
        properties:
          passengers: {type: array, minItems: 1, maxItems: 5}
          payment_methods:
            allOf:
              - {contains: {properties: {payment_id: {pattern: ^certificate_}}}, minContains: 0, maxContains: 1}
              - {contains: {properties: {payment_id: {pattern: ^credit_card_}}}, minContains: 0, maxContains: 1}

  - key: reads_before_changing
    question: Does the agent read a reservation before it changes or cancels one?
    check:
      type: tool_order
      first: get_reservation_details
      then: [cancel_reservation, update_reservation_flights, update_reservation_baggages, update_reservation_passengers]

  - key: few_calls
    question: Does the agent make at most 12 tool calls?
    check: {type: tool_count, max: 12}

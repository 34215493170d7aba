id: echo
image: selu-cap-echo:latest
resources: {max_memory_mb: 128, max_cpu_fraction: 2}
sharing: {mode: shared, max_concurrent: 32}
tools:
  - name: read
    description: Returns its arguments, and counts as a reading call.
    recommended_policy: allow
    input_schema: &five
      type: object
      properties:
        date: {type: string, format: date, description: "The day in question, as YYYY-MM-DD."}
        name: {type: string, maxLength: 100, description: The name of whoever is asking.}
        count: {type: integer, minimum: 1, description: How many items are wanted.}
        kind: {type: string, enum: [small, medium, large], description: Which kind is wanted.}
        note: {type: string, description: Anything else that should be known.}
      required: [date]
    bridge: {read_only: true}
  - name: write
    description: Returns its arguments, and counts as a writing call.
    recommended_policy: allow
    input_schema: *five
    bridge: {destructive: false}

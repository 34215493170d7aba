id: bike-workshop
class: tool
image: selu-cap-bike-workshop:latest

network:
  mode: none
resources:
  max_memory_mb: 128
  max_cpu_fraction: 1
  pids_limit: 64
sharing:
  mode: shared
  max_concurrent: 8
  idle_timeout_seconds: 900

x-shared:
  - &weekdays
    type: array
    items:
      type: string
      enum: [Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday]
  - &days {<<: *weekdays, title: Days}
  - &short {type: string, maxLength: 60}
  - &id {type: string, maxLength: 80, readOnly: true}
  - &date
    type: string
    maxLength: 100
    description: >-
      The customer's exact words for the day and the time. Copy them, in their language; do not work
      out the date.
  # Small models make up a value for an optional parameter unless they may pass null.
  - &optional {type: [string, "null"]}
  - &time
    <<: *optional
    maxLength: 100
    description: The time of day as the customer said it, or null.
  - &service
    type: string
    maxLength: 100
    description: The name of one of the workshop's services, in English or German.
  - &name
    type: string
    minLength: 1
    maxLength: 100
    description: The customer's name, for the workshop's diary.
  - &phone {<<: *optional, maxLength: 40, description: "Null, unless the customer gave one."}
  - &note {<<: *optional, maxLength: 500, description: "What is wrong with the bike, or null."}
  - &mechanic {type: string, maxLength: 80, description: A mechanic's name.}
  - &number
    type: [integer, "null"]
    minimum: 1
    maximum: 999999999
    description: Null, unless the customer said their booking number.
  - &columns
    - {name: service_name, label: Service}
    - {name: phone, label: Phone, type: phone}
    - {name: note, label: Note}
    - {name: booking_number, label: Number}
  - &actions
    - tool: move_appointment
      label: Move
      row: [booking_number]
      fields:
        - &day_field {name: date, label: Day, type: date}
        - &time_field {name: time, label: Time, type: time}
        - &mechanic_field {name: mechanic, label: Mechanic}
    - {tool: cancel_appointment, label: Cancel, row: [booking_number]}
    - tool: book_walk_in
      label: Book for a walk-in
      fields:
        - {name: name, label: Customer}
        - {name: service, label: Service}
        - *day_field
        - *time_field
        - *mechanic_field
        - {name: phone, label: Phone, type: phone}
        - {name: note, label: Note, type: long_text}
    - tool: block_time
      label: Block time
      fields:
        - *day_field
        - {name: last_day, label: Last day, type: date}
        - {name: time, label: From, type: time}
        - {name: until, label: Until, type: time}
        - *mechanic_field
        - {name: note, label: Note}

bridge:
  label: Bike workshop
  description: The diary of a bicycle workshop. Customers book, move and cancel appointments.
  storage: true
  caller: true
  notify: true
  locale: true
  timeout_seconds: 20
  command: [python, main.py]
  hooks: {check_settings: check_settings, export_user: export_user, erase_user: erase_user}
  views:
    - id: calendar
      label: Bookings
      type: calendar
      tool: show_diary
      columns: *columns
      actions: *actions
    - id: list
      label: All bookings
      type: table
      tool: show_diary
      filters:
        - {name: search, label: Search, type: search}
        - *mechanic_field
        - {name: needs_attention, label: Only those that no longer fit}
      columns:
        - {name: title, label: Customer}
        - *day_field
        - *time_field
        - {name: lane, label: Mechanic}
        - {name: service_name, label: Service}
        - {name: phone, label: Phone, type: phone}
        - {name: note, label: Note}
        - {name: booking_number, label: Number}
      actions: *actions
  # Times, days and durations are text, which check_settings reads as people type it.
  settings:
    type: object
    properties:
      opens_at: {<<: *short, title: Opens at, default: "09:00"}
      closes_at:
        <<: *short
        title: Closes at
        description: When the last appointment must be over.
        default: "17:00"
      closed_on: {<<: *weekdays, title: Closed on, default: [Sunday, Monday]}
      other_hours:
        type: array
        title: Days with other hours
        description: Such as a short Saturday.
        maxItems: 21
        default: []
        items:
          type: object
          additionalProperties: false
          properties:
            days: *days
            opens_at: {<<: *short, title: Opens at}
            closes_at: {<<: *short, title: Closes at}
      breaks:
        type: array
        title: Breaks
        description: No appointment runs into a break.
        maxItems: 14
        default: []
        items:
          type: object
          additionalProperties: false
          properties:
            days: *days
            from: {<<: *short, title: From}
            until: {<<: *short, title: Until}
      holidays:
        type: string
        title: Holidays
        description: >-
          Single days, separated by commas. Without a year, as in 24 December, 24.12. or 12-24, a
          day is closed every year.
        maxLength: 10000
        default: 01-01, 12-25
      closed_periods:
        type: array
        title: Closed periods
        description: Customers are told the reason.
        maxItems: 30
        default: []
        items:
          type: object
          additionalProperties: false
          properties:
            first_day: {<<: *short, title: First day}
            last_day: {<<: *short, title: Last day}
            reason: {<<: *short, title: Reason}
      mechanics:
        type: array
        title: Mechanics
        description: A booking goes to the first one who is free. Renaming one keeps their bookings.
        maxItems: 20
        default:
          - id: "1"
            name: Team
            days: [Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday]
        items:
          type: object
          additionalProperties: false
          properties:
            id: *id
            name: {<<: *short, title: Name}
            days: {<<: *weekdays, title: Works on}
      services:
        type: array
        title: Services
        description: One name is enough. A new duration applies to new bookings only.
        maxItems: 30
        default:
          - {id: inspection, name: Inspection, name_de: Inspektion, duration: 1 h}
          - {id: repair, name: Repair, name_de: Reparatur, duration: 1 h}
          - {id: tyre_change, name: Tyre change, name_de: Reifenwechsel, duration: 1 h}
          - {id: brake_service, name: Brake service, name_de: Bremsenservice, duration: 1 h}
        items:
          type: object
          additionalProperties: false
          properties:
            id: *id
            name: {<<: *short, title: English name}
            name_de: {<<: *short, title: German name}
            duration: {<<: *short, title: Duration}
            price: {<<: *short, title: Price}
      start_every:
        <<: *short
        title: Appointments start every
        description: Counted from opening time and from the end of each break. Such as 30 min.
        default: 1 h
      booking_notice:
        <<: *short
        title: Notice before a booking
        description: Such as 2 hours or 1 day. Staff need none.
        default: ""
      cancellation_notice:
        <<: *short
        title: Notice before a cancellation
        description: It also applies to moving. Staff need none.
        default: ""
      max_bookings:
        type: integer
        title: Upcoming bookings for each customer
        description: >-
          0 means no limit. Left empty it is 3, or no limit in a diary that was begun with version
          0.2.0.
        minimum: 0
        maximum: 1000
      copy_to_staff:
        type: boolean
        title: Copy emails to staff
        description: Customers get an email when they book, move or cancel.
        default: false
      time_zone:
        <<: *short
        title: Time zone
        description: >-
          Such as Europe/Berlin or London. Left empty it is the site's, or Europe/Berlin in a diary
          that was begun with version 0.2.0.
        default: ""

tools:
  - name: free_slots
    description: >-
      Lists the start times that can still be booked at the bike workshop on one day. The shop is
      closed on {{settings.closed_on}} and on holidays; for such a day, or one in the past, the
      error names the next free slot.
    recommended_policy: allow
    input_schema:
      type: object
      properties: {date: *date, service: {<<: [*optional, *service]}}
      required: [date]
      additionalProperties: false
    bridge:
      label: Free slots
      activity: Looking for free times
      read_only: true
      permission: read
      output_schema:
        type: object
        properties:
          date: {type: string, format: date}
          weekday: {type: string}
          free: {type: integer, description: How many slots are free.}
          times: {type: array, items: {type: string}, description: "Their start times, as HH:MM."}
          time_zone: {type: string}
          next_free: {type: string, description: Only when the day is full.}
        required: [date, free, times]

  - name: next_free
    description: >-
      Finds the next three days on which the bike workshop has free times for a service, from today
      or from a later date. Also gives durations and prices. It books nothing. Use it only when
      the customer named no day.
    recommended_policy: allow
    input_schema:
      type: object
      properties: {service: {<<: [*optional, *service]}, date: {<<: [*optional, *date]}}
      additionalProperties: false
    bridge:
      label: Next free times
      activity: Looking for free times
      read_only: true
      permission: read

  - name: week_load
    description: >-
      Shows how busy the bike workshop is on each day of the week that a date is in, as counts of
      booked and free slots. It names no customers. The shop is closed on {{settings.closed_on}} and
      on holidays.
    recommended_policy: allow
    input_schema:
      type: object
      properties: {date: *date}
      required: [date]
      additionalProperties: false
    bridge:
      label: Week load
      activity: Looking at the week
      read_only: true
      permission: read

  - name: book_appointment
    description: >-
      Books one new appointment at the bike workshop and returns its booking_number. Call it whenever
      the customer names a day for one, also after a refusal; it checks that the time is free. Never
      choose a day or time for them. Services: {{settings.services}}. Open {{settings.opens_at}} to
      {{settings.closes_at}}, closed on {{settings.closed_on}} and on holidays. Other hours:
      {{settings.other_hours}}. Breaks: {{settings.breaks}}.
    recommended_policy: ask
    input_schema:
      type: object
      # Some servers make a model write the required ones first. It then skips any listed before.
      properties:
        {date: *date, name: *name, service: *service, time: *time, phone: *phone, note: *note}
      required: [date, name, service]
      additionalProperties: false
    bridge:
      label: Book an appointment
      destructive: false
      deduplicate_seconds: 600
      permission: read
      prepare: prepare_booking
      output_schema:
        type: object
        properties:
          date: {type: string, format: date}
          weekday: {type: string}
          time: {type: string}
          booking_number: {type: integer, description: Names it when it is moved or cancelled.}
          name: {type: string}
          service: {type: string}
        required: [booking_number, date, time]

  - name: move_appointment
    description: >-
      Moves the customer's existing appointment to a new date or time, and keeps its number. It
      finds their appointment by itself, so pass null for what they did not say. Staff move any by
      number.
    recommended_policy: ask
    input_schema:
      type: object
      properties:
        date:
          <<: [*optional, *date]
          description: The customer's exact words for the new day, or null if the day stays.
        time: *time
        booking_number: *number
        mechanic: {<<: [*optional, *mechanic], description: "Null, unless staff name a mechanic."}
      additionalProperties: false
    bridge:
      label: Move an appointment
      destructive: true
      idempotent: true
      permission: read
      prepare: prepare_move

  - name: cancel_appointment
    description: >-
      Cancels the customer's upcoming appointment at the bike workshop and frees its slot. It finds
      their appointment by itself; pass null for what they did not say. Staff cancel any by number.
    recommended_policy: ask
    input_schema:
      type: object
      properties:
        booking_number: *number
        date: {<<: [*optional, *date], description: "The day that the customer named, or null."}
        service: {<<: [*optional, *service], description: "The service to cancel, or null."}
      additionalProperties: false
    bridge:
      label: Cancel an appointment
      destructive: true
      permission: read
      prepare: prepare_cancellation

  - name: list_appointments
    description: >-
      Lists the appointments at the bike workshop from today on, earliest first, with their booking
      numbers. Customers see only their own; staff see all.
    recommended_policy: allow
    input_schema:
      type: object
      properties: {}
      additionalProperties: false
    bridge:
      label: List appointments
      activity: Looking up your appointments
      read_only: true
      permission: read

  - name: book_walk_in
    description: >-
      For staff only. Enters an appointment for a customer at the counter or on the phone, who has
      no account and gets no email. It can start at any minute of the opening hours.
    recommended_policy: ask
    input_schema:
      type: object
      properties:
        date: *date
        time: {<<: *short, description: When it starts.}
        name: *name
        service: *service
        mechanic: *mechanic
        phone: *phone
        note: *note
      required: [date, time, name, service]
      additionalProperties: false
    bridge:
      label: Book for a walk-in
      destructive: false
      deduplicate_seconds: 60
      permission: selu_bridge_staff
      prepare: prepare_walk_in

  - name: block_time
    description: >-
      For staff only. Keeps hours or whole days free of new bookings, for one mechanic or for all.
      Bookings that are there already stay. cancel_appointment removes a block, one day at a time.
    recommended_policy: ask
    input_schema:
      type: object
      properties:
        date: {type: string, maxLength: 100, description: "The first day, in words or as YYYY-MM-DD."}
        last_day: {type: string, maxLength: 100, description: "The last of up to 62 days."}
        time: {type: string, maxLength: 20, description: "When it starts each day, such as 13:00."}
        until: {type: string, maxLength: 20, description: "When it ends each day, such as 15:30."}
        mechanic: *mechanic
        note: {type: string, maxLength: 500, description: "The reason, which only staff see."}
      required: [date]
      additionalProperties: false
    bridge:
      label: Block time
      destructive: false
      deduplicate_seconds: 60
      permission: selu_bridge_staff
      prepare: prepare_block

  - name: show_diary
    description: >-
      For staff only. Shows up to 500 bookings and blocked times with their mechanics, from today on
      or between two days. A search also finds past ones.
    recommended_policy: allow
    input_schema:
      type: object
      properties:
        first_day: {type: string, format: date, description: "The first day, as YYYY-MM-DD."}
        last_day: {type: string, format: date, description: "The last day, as YYYY-MM-DD."}
        search:
          type: string
          maxLength: 100
          description: Part of a name, phone number, note or service, or a booking's number.
        mechanic: *mechanic
        needs_attention:
          type: boolean
          description: Only bookings that no longer fit the opening hours or their mechanic's days.
      additionalProperties: false
    bridge:
      label: Show the diary
      read_only: true
      permission: selu_bridge_staff

id: site-posts
class: tool
image: selu-cap-site-posts:latest

# No host but the site, which bridge.site_access asks for.
network:
  mode: none
resources:
  max_memory_mb: 128
  max_cpu_fraction: 0.5
  pids_limit: 64
# The default, on purpose: a container that is given a password serves only that user.
sharing:
  mode: exclusive
  idle_timeout_seconds: 300

credentials:
  # One value, since a credential is masked in results, and a name such as "admin" is common there.
  - name: LOGIN
    scope: user
    required: false
    description: >-
      Your user name, a colon, and an application password from your profile. Only create_draft
      needs it.

bridge:
  label: Site posts
  description: Counts and lists this site's posts and writes drafts, through its REST API.
  site_access: true
  locale: true
  timeout_seconds: 45
  command: [python, main.py]
  views:
    - id: recent
      label: Recent posts
      type: table
      tool: list_posts
      filters:
        - {name: search, label: Search, type: search}
      columns:
        - {name: title, label: Title}
        - {name: date, label: Published, type: date}
        - {name: excerpt, label: Excerpt, type: long_text}
      actions:
        - tool: create_draft
          label: New draft
          fields:
            - {name: title, label: Title}
            - {name: content, label: Text, type: long_text}

tools:
  - name: count_posts
    description: >-
      Counts the blog posts published on this site in one calendar month, in the site's time zone.
      Pages, drafts, and private or scheduled posts don't count. It needs no login.
    recommended_policy: allow
    input_schema:
      type: object
      properties:
        month:
          type: string
          pattern: "^[12][0-9]{3}-(0[1-9]|1[0-2])$"
          description: The month, as YYYY-MM.
      required: [month]
      additionalProperties: false
    bridge:
      label: Count posts
      read_only: true
      permission: read
      output_schema:
        type: object
        properties:
          month: {type: string}
          count: {type: integer}
        required: [month, count]

  - name: list_posts
    description: >-
      Lists the 50 newest blog posts published on this site, or the newest that contain some words.
      Pages, drafts, and private or scheduled posts are left out. It needs no login.
    recommended_policy: allow
    input_schema:
      type: object
      properties:
        search:
          type: string
          maxLength: 200
          description: Words that the title or the text must contain.
      additionalProperties: false
    bridge:
      label: List posts
      read_only: true
      permission: read
      output_schema:
        type: object
        properties:
          rows:
            type: array
            items:
              type: object
              properties:
                title: {type: string}
                date: {type: string, description: "YYYY-MM-DD, in the site's time zone."}
                excerpt: {type: string}
          notice: {type: string, description: Present if there are more posts.}
        required: [rows]

  - name: create_draft
    description: >-
      Saves one new draft post on this site, as the user whose application password the caller has
      stored, and returns where to edit it. It can't publish, or change a post. Each call makes
      another draft.
    recommended_policy: ask
    input_schema:
      type: object
      properties:
        title:
          type: string
          minLength: 1
          maxLength: 200
          description: The post's title.
        content:
          type: string
          maxLength: 200000
          description: The post's body, as HTML or block markup.
      required: [title]
      additionalProperties: false
    bridge:
      label: Create a draft
      destructive: false
      permission: edit_posts
      output_schema:
        type: object
        properties:
          id: {type: integer}
          status: {type: string}
          title: {type: string, description: As WordPress saved it.}
          edit_url: {type: string}
          summary: {type: string}
        required: [id, edit_url]

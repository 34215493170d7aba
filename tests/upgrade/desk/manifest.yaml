id: desk
class: environment
image: selu-cap-desk:latest
filesystem: workspace
cache: {enabled: true}
credentials:
  - {name: SITE_KEY, scope: system}
  - {name: PASSWORD, scope: user, required: false}
bridge:
  label: Desk
  description: Keeps a note for each login.
  command: [python, main.py]
tools:
  - name: write
    description: Replaces the note in the workspace and in the cache.
    input_schema:
      type: object
      properties:
        text: {type: string, description: The new note.}
  - name: read
    description: Returns both notes, the session and the credentials.
    input_schema: {type: object, properties: {}}
    bridge: {read_only: true}
  - name: shout
    description: Returns its attachment in capitals.
    input_schema:
      type: object
      properties:
        attachments:
          type: array
          description: One text file.
          items: {type: object, properties: {artifact_id: {type: string}}}

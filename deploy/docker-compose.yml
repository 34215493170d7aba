# The sidecar alone, beside a site that exists. See docs/install.md.
services:
  sidecar:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args:
        PYTHON_IMAGE: ${PYTHON_IMAGE:-python:3.12-slim}
        DOCKER_CLI_IMAGE: ${DOCKER_CLI_IMAGE:-docker:28-cli}
    restart: unless-stopped
    init: true
    # Longer than the sidecar waits for its calls.
    stop_grace_period: 150s
    ports:
      - ${SIDECAR_ADDRESS:-127.0.0.1:8790}:8790
    environment:
      - SELU_BRIDGE_TLS
      - SELU_BRIDGE_SITE_URL
      - SELU_BRIDGE_ALLOW_INSTALL
      - SELU_BRIDGE_OFFLINE
      - SELU_BRIDGE_BACKUPS=/backups
      - SELU_BRIDGE_BACKUP_TIME
      - SELU_BRIDGE_KEEP_BACKUPS
    volumes:
      - selu-bridge-state:/state
      # A folder of the host outlasts `down --volumes`. See docs/backups.md.
      - ${BACKUP_FOLDER:-selu-bridge-backups}:/backups
      # This amounts to root on the engine's machine. See docs/security.md.
      - ${DOCKER_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock

volumes:
  selu-bridge-backups:
  selu-bridge-state:

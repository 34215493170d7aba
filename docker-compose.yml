# WordPress, MariaDB, the sidecar and the examples, installed and connected. See docs/install.md.

x-sidecar-image: &sidecar-image
  build:
    context: .
    dockerfile: deploy/Dockerfile
    args:
      PYTHON_IMAGE: ${PYTHON_IMAGE:-python:3.12-slim}
      DOCKER_CLI_IMAGE: ${DOCKER_CLI_IMAGE:-docker:28-cli}

x-wordpress: &wordpress
  image: ${WORDPRESS_IMAGE:-wordpress:7.1-apache}
  networks: [default, database]
  environment:
    WORDPRESS_DB_HOST: database
    WORDPRESS_DB_NAME: wordpress
    WORDPRESS_DB_USER: wordpress
    WORDPRESS_DB_PASSWORD_FILE: /secret/password
    SELU_BRIDGE_OFFLINE: ${SELU_BRIDGE_OFFLINE:-}
    WORDPRESS_CONFIG_EXTRA: |
      define( 'WP_HOME', 'http://localhost:${WORDPRESS_PORT:-8080}' );
      define( 'WP_SITEURL', WP_HOME );
      // Application passwords work over plain HTTP only on a local site.
      define( 'WP_ENVIRONMENT_TYPE', 'local' );
      define( 'WP_HTTP_BLOCK_EXTERNAL', (bool) getenv( 'SELU_BRIDGE_OFFLINE' ) );
      define( 'WP_ACCESSIBLE_HOSTS', 'sidecar' );
      define( 'SELU_BRIDGE_URL', 'http://sidecar:8790' );
      define( 'SELU_BRIDGE_TOKEN', file_get_contents( '/sidecar/token' ) );

services:
  # Makes the secrets, once, and hands the plugin to `setup`.
  prepare:
    <<: *sidecar-image
    command: [sh, /source/deploy/compose/prepare.sh]
    network_mode: none
    healthcheck:
      disable: true
    volumes:
      - state:/state
      - database-secret:/secret
      - sidecar-token:/sidecar
      - setup:/setup

  database:
    image: ${MARIADB_IMAGE:-mariadb:11.4}
    restart: unless-stopped
    networks: [database]
    environment:
      MARIADB_DATABASE: wordpress
      MARIADB_USER: wordpress
      MARIADB_PASSWORD_FILE: /secret/password
      MARIADB_ROOT_PASSWORD_FILE: /secret/password
      MARIADB_ROOT_HOST: localhost
    volumes:
      - database:/var/lib/mysql
      - database-secret:/secret:ro
    healthcheck:
      test: [CMD, healthcheck.sh, --connect, --innodb_initialized]
      interval: 3s
      start_period: 120s
    depends_on:
      prepare: {condition: service_completed_successfully}

  wordpress:
    <<: *wordpress
    restart: unless-stopped
    ports:
      - 127.0.0.1:${WORDPRESS_PORT:-8080}:80
    volumes:
      - wordpress:/var/www/html
      - database-secret:/secret:ro
      - sidecar-token:/sidecar:ro
    healthcheck:
      test: [CMD, php, -r, "exit( (int) ! fsockopen( '127.0.0.1', 80 ) );"]
      interval: 3s
      start_period: 120s
    depends_on:
      database: {condition: service_healthy}

  sidecar:
    <<: *sidecar-image
    restart: unless-stopped
    init: true
    command: [sh, -c, "selu-bridge build /source/capabilities && exec selu-bridge serve"]
    # Longer than the sidecar waits for its calls.
    stop_grace_period: 150s
    environment:
      SELU_BRIDGE_CAPABILITIES: /source/capabilities
      SELU_BRIDGE_BACKUPS: /backups
      SELU_BRIDGE_URL: http://sidecar:8790
      SELU_BRIDGE_SITE_URL: http://localhost:${WORDPRESS_PORT:-8080}=http://wordpress
      SELU_BRIDGE_ALLOW_INSTALL: ${SELU_BRIDGE_ALLOW_INSTALL:-0}
      SELU_BRIDGE_OFFLINE: ${SELU_BRIDGE_OFFLINE:-}
    volumes:
      - state:/state
      - ${BACKUP_FOLDER:-backups}:/backups
      # This amounts to root on the engine's machine. See docs/security.md.
      - ${DOCKER_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock
    depends_on:
      prepare: {condition: service_completed_successfully}

  # Installs WordPress and the plugins, syncs, and prints the login.
  setup:
    <<: *wordpress
    user: www-data
    entrypoint: [php, /setup/setup.php]
    volumes:
      - wordpress:/var/www/html
      - database-secret:/secret:ro
      - sidecar-token:/sidecar:ro
      - setup:/setup:ro
    depends_on:
      wordpress: {condition: service_healthy}
      sidecar: {condition: service_healthy}

networks:
  database:
    internal: true

volumes:
  backups:
  database:
  database-secret:
  setup:
  sidecar-token:
  state:
  wordpress:

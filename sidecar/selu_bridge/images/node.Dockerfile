# selu-bridge-node: what a wrapped MCP server in JavaScript starts from.
ARG SYSTEM=node:22-slim
FROM ${SYSTEM}

RUN (getent passwd 1000 || echo 'server:x:1000:1000::/tmp:/bin/sh' >> /etc/passwd) \
    && mkdir /app /files && chown 1000:1000 /app

ENV PATH=/app/node_modules/.bin:$PATH npm_config_cache=/tmp/npm npm_config_update_notifier=false
WORKDIR /files
# So that no install script runs as root.
USER 1000:1000

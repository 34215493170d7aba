# The sidecar. Build it from the project's root: docker build -f deploy/Dockerfile .
ARG PYTHON_IMAGE=python:3.12-slim
ARG DOCKER_CLI_IMAGE=docker:28-cli
FROM ${DOCKER_CLI_IMAGE} AS client

FROM ${PYTHON_IMAGE}
COPY --from=client /usr/local/bin/docker /usr/local/bin/docker
COPY --from=client /usr/local/libexec/docker/cli-plugins/docker-buildx /usr/local/libexec/docker/cli-plugins/
RUN python3 -m venv /opt/selu-bridge
ENV PATH=/opt/selu-bridge/bin:$PATH

# The dependencies first, so that a change to the code does not fetch them again.
COPY pyproject.toml /source/
# For a cluster: --build-arg EXTRA=kubernetes
ARG EXTRA
RUN python -c "import tomllib; p = tomllib.load(open('/source/pyproject.toml', 'rb'))['project']; print(*p['dependencies'], *p['optional-dependencies'].get('$EXTRA', []), sep='\n')" > /source/requirements.txt \
    && pip install --no-cache-dir --disable-pip-version-check --requirement /source/requirements.txt
COPY . /source
RUN pip install --no-cache-dir --disable-pip-version-check --no-deps /source

# Backups need a volume of their own, or they would go with the container.
ENV SELU_BRIDGE_STATE=/state SELU_BRIDGE_BACKUPS=off SELU_BRIDGE_HOST=0.0.0.0
EXPOSE 8790
HEALTHCHECK --interval=3s --start-period=600s CMD ["python", "-Sc", "import socket; socket.create_connection(('127.0.0.1', 8790))"]
CMD ["selu-bridge", "serve"]

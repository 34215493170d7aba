# selu-bridge-uv: what a wrapped MCP server in Python starts from.
ARG SYSTEM=python:3.12-slim
FROM ${SYSTEM}

# The root is read-only at run time, so whatever isn't compiled now is compiled at every start.
RUN python3 -m pip install --no-cache-dir --disable-pip-version-check --break-system-packages uv==0.14.0 \
    && python3 -c "import compileall, sysconfig; compileall.compile_dir(sysconfig.get_path('stdlib'), quiet=2, workers=0)" \
    && echo 'server:x:1000:1000::/tmp:/bin/sh' >> /etc/passwd \
    && mkdir /app /files && chown 1000:1000 /app

ENV PATH=/app/.venv/bin:$PATH PYTHONUNBUFFERED=1 UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1 UV_PYTHON_DOWNLOADS=never
WORKDIR /files
# So that no install script runs as root.
USER 1000:1000

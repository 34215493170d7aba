# selu-bridge-python: Python, grpcio and the kit.
ARG PYTHON=python:3.12-slim
FROM ${PYTHON}

ARG REQUIREMENTS
# The root is read-only at run time, so whatever isn't compiled now is compiled at every start.
RUN python -m pip install --no-cache-dir --disable-pip-version-check ${REQUIREMENTS} \
    && python -c "import compileall, sys; [compileall.compile_dir(p, quiet=2, workers=0) for p in sys.path if p]"

COPY selu_kit /opt/selu-kit/selu_kit
RUN python -m compileall -q /opt/selu-kit \
    && python -c "import pathlib, site; pathlib.Path(site.getsitepackages()[0], 'selu_kit.pth').write_text('/opt/selu-kit')"

ENV PYTHONUNBUFFERED=1
WORKDIR /app
EXPOSE 50051

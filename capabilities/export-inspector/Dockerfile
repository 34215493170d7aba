FROM selu-bridge-python
COPY requirements.txt /app/
RUN python -m pip install --no-cache-dir --disable-pip-version-check --requirement requirements.txt
COPY *.py /app/
# Or glibc grows large buffers by copying, and keeps the old copies.
ENV MALLOC_MMAP_THRESHOLD_=1048576
CMD ["python", "main.py"]

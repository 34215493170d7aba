FROM selu-bridge-python
COPY *.py /app/
# The root is read-only at run time, so these would be compiled again at every start.
RUN python -m compileall -q /app
CMD ["python", "main.py"]

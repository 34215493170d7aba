FROM selu-bridge-python
COPY *.py /app/
CMD ["python", "main.py"]

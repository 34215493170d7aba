FROM selu-bridge-python
COPY main.py /app/
CMD ["python", "main.py"]

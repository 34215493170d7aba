"""The Kubernetes runtime, which runs each capability instance as a pod."""

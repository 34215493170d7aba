apiVersion: v1
kind: Namespace
metadata:
  name: selu-bridge
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
# Apart, so that the right to create pods opens neither the sidecar's state nor its secrets.
apiVersion: v1
kind: Namespace
metadata:
  name: selu-bridge-capabilities
  labels:
    pod-security.kubernetes.io/enforce: restricted

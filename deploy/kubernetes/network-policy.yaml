# Only the sidecar gets in, and only its proxy can be reached.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: confined
  namespace: selu-bridge-capabilities
spec:
  podSelector:
    matchLabels: {selu-bridge.role: capability}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: selu-bridge}
          podSelector:
            matchLabels: {app.kubernetes.io/name: selu-bridge}
      ports: [{port: 50051}]
  egress:
    - to:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: selu-bridge}
          podSelector:
            matchLabels: {app.kubernetes.io/name: selu-bridge}
      ports: [{port: 18888}]

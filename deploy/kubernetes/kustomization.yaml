# A base for an overlay of your own. docs/kubernetes.md shows one.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespaces.yaml
  - rbac.yaml
  - network-policy.yaml
  - sidecar.yaml
configMapGenerator:
  # Any flag, limit or setting, as SELU_BRIDGE_MAX_CONTAINERS=200.
  - name: settings
    namespace: selu-bridge
    literals:
      - SELU_BRIDGE_RUNTIME=kubernetes
      - SELU_BRIDGE_STATE=/shared/state
      # They need a volume of their own. See docs/backups.md.
      - SELU_BRIDGE_BACKUPS=off

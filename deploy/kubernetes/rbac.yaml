apiVersion: v1
kind: ServiceAccount
metadata:
  name: sidecar
  namespace: selu-bridge
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sidecar
  namespace: selu-bridge-capabilities
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, get, list, delete]
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [create, get, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sidecar
  namespace: selu-bridge-capabilities
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: sidecar}
subjects:
  - {kind: ServiceAccount, name: sidecar, namespace: selu-bridge}

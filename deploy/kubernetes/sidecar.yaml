# All replicas mount it, and it must honour file locks.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: state
  namespace: selu-bridge
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 16Gi}
---
# Not named selu-bridge, for which Kubernetes would set SELU_BRIDGE_PORT.
apiVersion: v1
kind: Service
metadata:
  name: sidecar
  namespace: selu-bridge
spec:
  selector: {app.kubernetes.io/name: selu-bridge}
  ports: [{name: api, port: 8790}]
---
apiVersion: v1
kind: Service
metadata:
  name: egress
  namespace: selu-bridge
spec:
  selector: {app.kubernetes.io/name: selu-bridge}
  ports: [{name: proxy, port: 18888}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: sidecar
  namespace: selu-bridge
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: selu-bridge}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: sidecar
  namespace: selu-bridge
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {app.kubernetes.io/name: selu-bridge}
  template:
    metadata:
      labels: {app.kubernetes.io/name: selu-bridge}
    spec:
      serviceAccountName: sidecar
      # Longer than the sidecar waits for its calls.
      terminationGracePeriodSeconds: 150
      # As process 1 it would ignore a SIGTERM that comes while it starts.
      shareProcessNamespace: true
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: selu-bridge}
      containers:
        - name: sidecar
          image: selu-bridge
          envFrom:
            - configMapRef: {name: settings}
          env:
            - name: SELU_BRIDGE_KUBERNETES_ADDRESS
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
            - name: SELU_BRIDGE_KUBERNETES_PROXY_ADDRESS
              value: $(EGRESS_SERVICE_HOST)
          ports:
            - {name: api, containerPort: 8790}
            - {name: proxy, containerPort: 18888}
          # It answers only once it has probed the cluster's network.
          startupProbe:
            httpGet: {path: /healthz, port: api}
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: {path: /healthz, port: api}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: api}
            periodSeconds: 10
            timeoutSeconds: 5
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: state, mountPath: /shared}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: state
          persistentVolumeClaim: {claimName: state}
        - name: tmp
          emptyDir: {}

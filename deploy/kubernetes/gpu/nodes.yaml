apiVersion: apps/v1
kind: Deployment
metadata:
  name: farframe
spec:
  selector:
    matchLabels: &labels {app.kubernetes.io/name: farframe, app.kubernetes.io/component: node}
  strategy:
    # An update must not wait for a spare GPU.
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  template:
    metadata:
      labels: *labels
    spec:
      # Unless NVIDIA's runtime is the cluster's default, add runtimeClassName: nvidia.
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: *labels}
      # More than the drain's delay and timeout together.
      terminationGracePeriodSeconds: 75
      serviceAccountName: farframe
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 7373
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: node
          image: farframe
          envFrom:
            - secretRef: {name: farframe-store}
          env:
            - {name: FARFRAME_REQUIRE_GPU, value: "1"}
            - {name: FARFRAME_TOKEN_FILE, value: /run/tokens/token}
            - {name: FARFRAME_READ_TOKEN_FILE, value: /run/tokens/read-token}
            - {name: FARFRAME_DRAIN_DELAY, value: "5"}
            - {name: FARFRAME_DRAIN_TIMEOUT, value: "60"}
            - {name: FARFRAME_IMPORTERS, value: "2"}
          ports:
            - {name: http, containerPort: 7373}
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {nvidia.com/gpu: 1, memory: 16Gi}
          startupProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: cache, mountPath: /var/lib/farframe}
            - {name: tokens, mountPath: /run/tokens, readOnly: true}
            - {name: shader-cache, mountPath: /tmp}
      volumes:
        # --max-cache-bytes, and room for uploads and imports that are under way.
        - name: cache
          emptyDir: {sizeLimit: 32Gi}
        - name: tokens
          secret: {secretName: farframe-tokens, defaultMode: 0440}
        - name: shader-cache
          emptyDir: {}
---
# For a web identity, annotate it with the role that may use the bucket.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: farframe
---
# Headless: its name resolves to each ready node, for the proxy to choose among.
apiVersion: v1
kind: Service
metadata:
  name: farframe-nodes
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: farframe, app.kubernetes.io/component: node}
  ports:
    - {name: http, port: 7373}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: farframe
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: farframe, app.kubernetes.io/component: node}

apiVersion: apps/v1
kind: Deployment
metadata:
  name: farframe-proxy
spec:
  replicas: 2
  selector:
    matchLabels: &labels {app.kubernetes.io/name: farframe, app.kubernetes.io/component: proxy}
  template:
    metadata:
      labels: *labels
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: *labels}
      terminationGracePeriodSeconds: 75
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 99
        fsGroup: 99
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: proxy
          image: haproxy:2.6
          args: [haproxy, -f, /etc/haproxy/haproxy.cfg, -f, /etc/haproxy/nodes.cfg]
          env:
            - name: NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
            # In full, because HAProxy ignores the search list.
            - {name: PROXY_NODES, value: farframe-nodes.$(NAMESPACE).svc.cluster.local}
            - {name: PROXY_HTTP, value: ":8080"}
            - {name: PROXY_CERTIFICATE, value: /run/tls/site.pem}
          ports:
            - {name: https, containerPort: 8443}
            - {name: http, containerPort: 8080}
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {memory: 2Gi}
          readinessProbe: &probe
            httpGet: {path: /proxy/healthz, port: http}
            timeoutSeconds: 3
          livenessProbe: *probe
          lifecycle:
            # Keeps listening until the Services have dropped this pod.
            preStop:
              exec: {command: [sleep, "5"]}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: configuration, mountPath: /etc/haproxy, readOnly: true}
            - {name: tls, mountPath: /run/tls, readOnly: true}
      volumes:
        - name: configuration
          configMap: {name: farframe-proxy}
        - name: tls
          secret:
            secretName: farframe-tls
            defaultMode: 0440
            items:
              - {key: tls.crt, path: site.pem}
              - {key: tls.key, path: site.pem.key}
---
# For clients inside the cluster: http://farframe.farframe
apiVersion: v1
kind: Service
metadata:
  name: farframe
spec:
  selector: {app.kubernetes.io/name: farframe, app.kubernetes.io/component: proxy}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: v1
kind: Service
metadata:
  name: farframe-public
spec:
  type: LoadBalancer
  # Keeps clients' addresses, by which the proxy limits connections.
  externalTrafficPolicy: Local
  selector: {app.kubernetes.io/name: farframe, app.kubernetes.io/component: proxy}
  ports:
    - {name: https, port: 443, targetPort: https}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: farframe-proxy
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: farframe, app.kubernetes.io/component: proxy}

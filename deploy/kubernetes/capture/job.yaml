apiVersion: batch/v1
kind: Job
metadata:
  name: farframe-capture
spec:
  completionMode: Indexed
  completions: 8 # also in --shard, below
  parallelism: 8
  backoffLimit: 16
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions: [{type: DisruptionTarget}]
      # A wrong option, script or token would fail again.
      - action: FailJob
        onExitCodes: {operator: In, values: [2, 3, 5]}
  template:
    metadata:
      labels: &labels {app.kubernetes.io/name: farframe, app.kubernetes.io/component: capture}
    spec:
      restartPolicy: Never
      # The shards only write files, so one host does for all, and they can share its volume.
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: *labels}}
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 7373
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: shard
          image: farframe
          command:
            - farframe
            - capture
            - /script/capture.json
            - --shard=$(SHARD)/8
            - --resume
            - --output=/data/frames
            - --server=http://farframe
            - --token-file=/run/tokens/token
            - --retries=60
          env:
            - name: SHARD
              valueFrom:
                fieldRef:
                  fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: script, mountPath: /script, readOnly: true}
            - {name: tokens, mountPath: /run/tokens, readOnly: true}
            - {name: data, mountPath: /data}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - name: script
          configMap: {name: farframe-capture}
        - name: tokens
          secret: {secretName: farframe-tokens, defaultMode: 0440}
        - name: data
          persistentVolumeClaim: {claimName: farframe-data}
        - name: scratch
          emptyDir: {}
---
# The script's models, and the frames of all shards. By default fsGroup makes only a ReadWriteOnce
# volume writable.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: farframe-data
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 100Gi}

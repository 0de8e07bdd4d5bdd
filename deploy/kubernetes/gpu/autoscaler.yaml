# The metric comes through the Prometheus adapter, with ../../prometheus/adapter.yaml as its rule.
# It counts requests, since one capture queues hundreds of views that a new node could not take.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: farframe
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: farframe}
  minReplicas: 2
  maxReplicas: 8
  metrics:
    - type: Pods
      pods:
        metric: {name: farframe_queued_requests}
        target: {type: AverageValue, averageValue: "2"}
  behavior:
    scaleDown:
      stabilizationWindowSeconds: 600
      policies:
        - {type: Pods, value: 1, periodSeconds: 120}

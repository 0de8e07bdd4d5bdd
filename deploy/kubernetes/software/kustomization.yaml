# The same service on hosts without GPUs. It scales by CPU, so it needs no Prometheus.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../gpu]
patches:
  - path: nodes.yaml
  - path: autoscaler.yaml

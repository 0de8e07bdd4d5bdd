# Nodes with an NVIDIA GPU each, behind HAProxy. docs/deployment.md says what to set first.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: farframe
resources:
  - namespace.yaml
  - nodes.yaml
  - autoscaler.yaml
  - proxy.yaml
  - ../../haproxy
images:
  - name: farframe
    newName: registry.example.com/farframe
    newTag: 1.0.0
generatorOptions:
  disableNameSuffixHash: true
secretGenerator:
  - name: farframe-tokens
    files: [secrets/token, secrets/read-token]
  - name: farframe-store
    envs: [secrets/store.env]
  - name: farframe-tls
    type: kubernetes.io/tls
    files: [secrets/tls.crt, secrets/tls.key]

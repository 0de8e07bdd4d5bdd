# Gives ../kubernetes this configuration.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
configMapGenerator:
  - name: farframe-proxy
    files: [haproxy.cfg, nodes.cfg]

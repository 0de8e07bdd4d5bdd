# A capture in shards, rendered by the service of ../gpu or ../software.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: farframe
resources: [job.yaml]
images:
  - name: farframe
    newName: registry.example.com/farframe
    newTag: 1.0.0
configMapGenerator:
  - name: farframe-capture
    files: [capture.json]

apiVersion: apps/v1
kind: Deployment
metadata:
  name: farframe
spec:
  template:
    spec:
      tolerations: null
      containers:
        - name: node
          env:
            - {name: FARFRAME_REQUIRE_GPU, value: "0"}
            # One for each core that the pod requests, rather than for each of the host's.
            - name: FARFRAME_WORKERS
              valueFrom: {resourceFieldRef: {resource: requests.cpu}}
          resources:
            requests: {cpu: "4"}
            limits: {nvidia.com/gpu: null}

# Scrape each node, since the proxy would answer from a different one every time.
global:
  scrape_interval: 15s
rule_files: [alerts.yaml]
scrape_configs:
  - job_name: farframe
    # The read token is enough.
    authorization: {credentials_file: secrets/read-token}
    # Outside Kubernetes, put static_configs or dns_sd_configs in place of the rest.
    kubernetes_sd_configs:
      - role: pod
        namespaces: {names: [farframe]}
        selectors:
          - {role: pod, label: app.kubernetes.io/component=node}
    relabel_configs:
      - {source_labels: [__meta_kubernetes_namespace], target_label: namespace}
      - {source_labels: [__meta_kubernetes_pod_name], target_label: pod}

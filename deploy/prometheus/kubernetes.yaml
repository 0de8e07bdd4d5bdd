# Like prometheus.yaml, for a Prometheus in the cluster that may list the namespace's pods.
global:
  scrape_interval: 15s
rule_files: [alerts.yaml]
scrape_configs:
  - job_name: farframe
    authorization: {credentials_file: secrets/read-token}
    kubernetes_sd_configs:
      - role: pod
        namespaces: {names: [farframe]}
        selectors:
          - {role: pod, label: app.kubernetes.io/component=node}
    # adapter.yaml needs these two labels.
    relabel_configs:
      - {source_labels: [__meta_kubernetes_namespace], target_label: namespace}
      - {source_labels: [__meta_kubernetes_pod_name], target_label: pod}

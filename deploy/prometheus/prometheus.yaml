# Scrape each node, since the proxy would answer from a different one every time.
global:
  scrape_interval: 15s
rule_files: [alerts.yaml]
scrape_configs:
  - job_name: farframe
    # The read token is enough.
    authorization: {credentials_file: secrets/read-token}
    # The nodes' name on the Compose network. For fixed hosts, use static_configs.
    dns_sd_configs:
      - {names: [node], type: A, port: 7373}

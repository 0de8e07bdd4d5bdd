# promtool test rules alerts_test.yaml
rule_files: [alerts.yaml]
tests:
  - name: a healthy node raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="farframe",instance="a"}', values: 1x30}
      - {series: 'farframe_ready{instance="a"}', values: 1x30}
      - {series: 'farframe_software_workers{instance="a"}', values: 0x30}
      - {series: 'farframe_worker_restarts_total{instance="a"}', values: 0x20 1x9}
      - {series: 'farframe_renders_refused_total{instance="a"}', values: 7x30}
      - {series: 'farframe_http_requests_total{route="render",status="200"}', values: 0+100x30}
      - {series: 'farframe_http_requests_total{route="render",status="422"}', values: 0+50x30}
      - {series: 'farframe_http_requests_total{route="render",status="504"}', values: 0+1x30}
      - {series: 'farframe_http_requests_total{route="putScene",status="507"}', values: 3x30}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 30m, exp_samples: []}
  - name: each fault raises its alert
    interval: 1m
    input_series:
      - {series: 'farframe_ready{instance="a"}', values: 0x30}
      - {series: 'farframe_software_workers{instance="a"}', values: 2x30}
      - {series: 'farframe_worker_restarts_total{instance="a"}', values: 0+1x30}
      - {series: 'farframe_renders_refused_total{instance="a"}', values: 0+1x30}
      - {series: 'farframe_http_requests_total{route="render",status="200"}', values: 0+10x30}
      - {series: 'farframe_http_requests_total{route="render",status="500"}', values: 0+1x30}
      - {series: 'farframe_http_requests_total{route="putScene",status="507"}', values: _x25 1x5}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="FarframeDown"}', value: 1}
          - {labels: '{alertname="FarframeNodeDown"}', value: 1}
          - {labels: '{alertname="FarframeInSoftware"}', value: 1}
          - {labels: '{alertname="FarframeWorkersCrashing"}', value: 1}
          - {labels: '{alertname="FarframeDiskFull"}', value: 1}
          - {labels: '{alertname="FarframeOverloaded"}', value: 1}
          - {labels: '{alertname="FarframeFailing"}', value: 1}

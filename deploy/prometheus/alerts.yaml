groups:
  - name: farframe
    rules:
      - alert: FarframeDown
        expr: absent(farframe_ready == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No node can render.
      - alert: FarframeNodeDown
        expr: up{job="farframe"} == 0 or farframe_ready == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot render."
      # Leave this one out where nodes have no GPU.
      - alert: FarframeInSoftware
        expr: farframe_software_workers > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} renders without a GPU. Run farframe doctor there."
      - alert: FarframeWorkersCrashing
        expr: increase(farframe_worker_restarts_total[15m]) > 3
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps losing workers."
      # Not increase(), which would miss the first 507, since that one starts the series.
      - alert: FarframeDiskFull
        expr: >-
          farframe_http_requests_total{status="507"} unless
          farframe_http_requests_total{status="507"} == farframe_http_requests_total offset 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has no room in its store."
      - alert: FarframeOverloaded
        expr: sum(rate(farframe_renders_refused_total[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Renders are being refused because queues are full.
      - alert: FarframeFailing
        expr: >-
          sum(rate(farframe_http_requests_total{route=~"render.*",status=~"500|504"}[5m]))
          / sum(rate(farframe_http_requests_total{route=~"render.*"}[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over one render in twenty ends in a server error.

# A rule for the Prometheus adapter, which hands the queue's length to Kubernetes's autoscaler.
rules:
  - seriesQuery: farframe_queued_requests{namespace!="",pod!=""}
    resources:
      overrides:
        namespace: {resource: namespace}
        pod: {resource: pod}
    metricsQuery: sum by (<<.GroupBy>>) (avg_over_time(<<.Series>>{<<.LabelMatchers>>}[2m]))

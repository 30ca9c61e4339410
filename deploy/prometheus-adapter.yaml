# Values for prometheus-adapter's Helm chart, which give the autoscaler each pod's bots.
rules:
  custom:
    - seriesQuery: sparring_bots{namespace!="",pod!=""}
      resources:
        overrides:
          namespace: {resource: namespace}
          pod: {resource: pod}
      # max, so that a pod which is scraped twice is counted once.
      metricsQuery: max by (<<.GroupBy>>) (<<.Series>>{<<.LabelMatchers>>})

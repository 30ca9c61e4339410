# Prometheus rules, for both the chart and Compose. Under Kubernetes a pool is a namespace and a service.
groups:
  - name: sparring
    rules:
      - alert: SparringUnavailable
        expr: >-
          (group by (namespace, service) (up{job="sparring"}) unless on (namespace, service) sparring_ready == 1)
          or absent(up{job="sparring"})
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No replica is ready, so no match has bots.

      - alert: SparringReplicaDown
        expr: up{job="sparring"} unless sparring_ready == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A replica does not answer, or is not ready. Read its log.

      - alert: SparringInferenceFailing
        expr: increase(sparring_errors_total{code="inference_failed"}[2m]) > 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: Ticks keep failing inside the server. Its log has the cause.

      - alert: SparringMissingDeadlines
        expr: rate(sparring_missed_deadlines_total[2m]) / rate(sparring_tick_seconds_count[2m]) > 0.01
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of replies are late. Add replicas, or give each fewer bots."

      - alert: SparringNearlyFull
        expr: sum by (namespace, service) (sparring_bots) / sum by (namespace, service) (sparring_max_bots) > 0.85
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The pool is {{ $value | humanizePercentage }} full, and may not absorb the loss of a replica.

      - alert: SparringRefusingGames
        expr: increase(sparring_refusals_total{reason=~"bots|connections"}[5m]) > 0
        labels: {severity: warning}
        annotations:
          summary: A replica is at its limit of {{ $labels.reason }}, and has refused a game.

      - alert: SparringSlotsLeaking
        expr: sparring_slots > sparring_bots
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A replica holds windows for bots that are gone. Restart it, and report the bug.

      - alert: SparringWorkerRestarted
        expr: increase(sparring_worker_restarts_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: A worker died and was replaced. Check the log and the memory limit.

      - alert: SparringReloadFailed
        expr: increase(sparring_reloads_total{result="failed"}[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: A bundle was refused. The old one serves on, but this replica could not start again.

      - alert: SparringLosingRecordings
        expr: increase(sparring_unrecorded_rows_total[5m]) > 0
        labels: {severity: warning}
        annotations:
          summary: People's ticks are not being recorded. The disk is full, failing or stalled, or the ticks are refused.

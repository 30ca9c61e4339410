# For `promtool test rules`. Each case has a replica that should alert, and one that is near it and should not.
rule_files: [../../deploy/chart/alerts.yaml]

tests:
  - name: a pool is unavailable only when none of its replicas is ready
    interval: 1m
    input_series:
      - {series: 'up{job="sparring", service="lost", instance="dead"}', values: 0x10}
      - {series: 'up{job="sparring", service="lost", instance="stuck"}', values: 1x10}
      - {series: 'sparring_ready{job="sparring", service="lost", instance="stuck"}', values: 0x10}
      - {series: 'up{job="sparring", service="fine", instance="slow"}', values: 0 0 0 1x7}
      - {series: 'sparring_ready{job="sparring", service="fine", instance="slow"}', values: _ _ _ 1x7}
      - {series: 'up{job="sparring", service="fine", instance="well"}', values: 1x10}
      - {series: 'sparring_ready{job="sparring", service="fine", instance="well"}', values: 1x10}
    alert_rule_test:
      - alertname: SparringUnavailable
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, service: lost}
            exp_annotations: &unavailable {summary: "No replica is ready, so no match has bots."}
      - {alertname: SparringReplicaDown, eval_time: 2m}
      - alertname: SparringReplicaDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, job: sparring, service: lost, instance: dead}
            exp_annotations: &down {summary: "A replica does not answer, or is not ready. Read its log."}
          - exp_labels: {severity: warning, job: sparring, service: lost, instance: stuck}
            exp_annotations: *down

  - name: having nothing to scrape is unavailable too
    alert_rule_test:
      - alertname: SparringUnavailable
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, job: sparring}
            exp_annotations: *unavailable

  - name: one failed batch, or a game's own mistakes, page nobody
    interval: 1m
    input_series:
      - {series: 'sparring_errors_total{instance="a", code="inference_failed"}', values: 0+50x10}
      - {series: 'sparring_errors_total{instance="b", code="inference_failed"}', values: 0 0 0 9x7}
      - {series: 'sparring_errors_total{instance="b", code="bad_message"}', values: 0+50x10}
    alert_rule_test:
      - alertname: SparringInferenceFailing
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, code: inference_failed}
            exp_annotations: {summary: Ticks keep failing inside the server. Its log has the cause.}

  - name: late replies alert past one in a hundred, and an idle replica has none
    interval: 1m
    input_series:
      - {series: 'sparring_tick_seconds_count{instance="a"}', values: 0+1000x10}
      - {series: 'sparring_missed_deadlines_total{instance="a"}', values: 0+20x10}
      - {series: 'sparring_tick_seconds_count{instance="b"}', values: 0+1000x10}
      - {series: 'sparring_missed_deadlines_total{instance="b"}', values: 0+9x10}
      - {series: 'sparring_tick_seconds_count{instance="idle"}', values: 0x10}
      - {series: 'sparring_missed_deadlines_total{instance="idle"}', values: 0x10}
    alert_rule_test:
      - alertname: SparringMissingDeadlines
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "2% of replies are late. Add replicas, or give each fewer bots."}

  - name: fullness is the pool's, not one replica's
    interval: 1m
    input_series:
      - {series: 'sparring_bots{service="full", instance="a"}', values: 90x12}
      - {series: 'sparring_max_bots{service="full", instance="a"}', values: 100x12}
      - {series: 'sparring_bots{service="uneven", instance="b"}', values: 100x12}
      - {series: 'sparring_max_bots{service="uneven", instance="b"}', values: 100x12}
      - {series: 'sparring_bots{service="uneven", instance="c"}', values: 60x12}
      - {series: 'sparring_max_bots{service="uneven", instance="c"}', values: 100x12}
    alert_rule_test:
      - alertname: SparringNearlyFull
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, service: full}
            exp_annotations: {summary: "The pool is 90% full, and may not absorb the loss of a replica."}

  - name: one refusal for want of room alerts and then clears, and wrong tokens do not
    interval: 1m
    input_series:
      - {series: 'sparring_refusals_total{reason="bots"}', values: 0 0 1x10}
      - {series: 'sparring_refusals_total{reason="token"}', values: 0+100x12}
    alert_rule_test:
      - alertname: SparringRefusingGames
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: warning, reason: bots}
            exp_annotations: {summary: "A replica is at its limit of bots, and has refused a game."}
      - {alertname: SparringRefusingGames, eval_time: 10m}

  - name: a slot that a running batch holds for a moment is no leak
    interval: 1m
    input_series:
      - {series: 'sparring_bots{instance="a"}', values: 10x12}
      - {series: 'sparring_slots{instance="a"}', values: 11x12}
      - {series: 'sparring_bots{instance="b"}', values: 10x12}
      - {series: 'sparring_slots{instance="b"}', values: 12 12 10 12x9}
    alert_rule_test:
      - alertname: SparringSlotsLeaking
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "A replica holds windows for bots that are gone. Restart it, and report the bug."}

  - name: new restarts, refused bundles and lost rows alert, and old ones do not
    interval: 1m
    input_series:
      - {series: 'sparring_worker_restarts_total{instance="a"}', values: 0 0 1 1}
      - {series: 'sparring_worker_restarts_total{instance="b"}', values: 3x3}
      - {series: 'sparring_reloads_total{result="failed"}', values: 0 0 1 1}
      - {series: 'sparring_reloads_total{result="ok"}', values: 0+1x3}
      - {series: 'sparring_unrecorded_rows_total{instance="a"}', values: 0+60x3}
      - {series: 'sparring_unrecorded_rows_total{instance="b"}', values: 500x3}
    alert_rule_test:
      - alertname: SparringWorkerRestarted
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: A worker died and was replaced. Check the log and the memory limit.}
      - alertname: SparringReloadFailed
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: warning, result: failed}
            exp_annotations: {summary: "A bundle was refused. The old one serves on, but this replica could not start again."}
      - alertname: SparringLosingRecordings
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "People's ticks are not being recorded. The disk is full, failing or stalled, or the ticks are refused."}

global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files: [alerts.yaml]

scrape_configs:
  - job_name: sparring
    static_configs:
      - targets: [replica-a:8765, replica-b:8765]

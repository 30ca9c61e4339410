# Two replicas behind HAProxy, with Prometheus and Grafana. docs/deployment.md says how to run it.
name: sparring

x-replica: &replica
  build: ../..
  environment:
    SPARRING_TOKEN: ${SPARRING_TOKEN:?set it to the secret that games will send}
    SPARRING_DRAIN_SECONDS: 8
  stop_grace_period: 13s
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  volumes: [home:/var/lib/sparring]
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]

services:
  replica-a: *replica
  replica-b: *replica

  haproxy:
    image: haproxy:2.6
    environment:
      LISTEN: ":8765"
      REPLICA_A: replica-a:8765
      REPLICA_B: replica-b:8765
    volumes: [./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro]
    ports: ["${PUBLISH_ON:-127.0.0.1}:8765:8765"]
    depends_on: [replica-a, replica-b]
    restart: unless-stopped

  # Neither of these asks for the token, so they stay on loopback.
  prometheus:
    image: prom/prometheus:v3.5.0
    volumes:
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ../chart/alerts.yaml:/etc/prometheus/alerts.yaml:ro
      - prometheus:/prometheus
    ports: ["127.0.0.1:9090:9090"]
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/sparring.json
    volumes:
      - ./grafana/datasource.yaml:/etc/grafana/provisioning/datasources/sparring.yaml:ro
      - ./grafana/provider.yaml:/etc/grafana/provisioning/dashboards/sparring.yaml:ro
      - ./grafana/dashboard.json:/etc/grafana/dashboards/sparring.json:ro
    ports: ["127.0.0.1:3000:3000"]
    restart: unless-stopped

volumes:
  home:
  prometheus:

# An unknown value is refused. The pods meet the `restricted` security standard.
image:
  # Required: where you pushed the image.
  repository: ""
  # The chart's appVersion when empty.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

token:
  # Required: a Secret that holds the token which games send in their hello.
  secretName: ""
  key: token

tls:
  # A kubernetes.io/tls Secret, to serve wss:// from the pods themselves.
  secretName: ""

# Pods, spread over nodes where possible. Ignored when autoscaling.
replicas: 2
# Processes in a pod. Request a core for each.
workers: 1
# Bots in a pod, past which a spawn is refused. docs/operations.md says how to size it.
maxBots: 400
# Any other options, such as [--idle-seconds=60].
extraArgs: []

# How long a stopping pod serves on as usual, so that it has left the Service before its matches reconnect.
preStopSeconds: 5
# How long its matches then have to move.
drainSeconds: 8
# How long a pod may take to load its models and prepare its maps.
startupSeconds: 300

models:
  # compact, paper or /models/FOLDER. The first is the default.
  serve: [compact]
  # Mounted read-only at /models: for example, {persistentVolumeClaim: {claimName: bot-models}}.
  volume: {}

maps:
  # Such as /maps/arena.obj?engine=unreal
  serve: []
  # Mounted read-only at /maps.
  volume: {}

# No CPU limit: a throttled pod stalls for several ticks at a time.
resources:
  requests: {cpu: 1, memory: 512Mi}
  limits: {memory: 1Gi}

service:
  type: ClusterIP
  port: 8765
  annotations: {}

# Needs Prometheus, and prometheus-adapter with the rule in deploy/prometheus-adapter.yaml.
# Running matches stay where they are when a pod is added.
autoscaling:
  enabled: false
  minReplicas: 2
  maxReplicas: 20
  # The mean of sparring_bots to keep. Half of maxBots, so that one of two pods can take over the other's bots.
  botsPerPod: 200

# These need the Prometheus Operator. Its Prometheus selects them by their labels.
monitoring:
  serviceMonitor: false
  # The rules cover every pool that a Prometheus scrapes, so turn them on in one release only.
  alerts: false
  labels: {}

podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}

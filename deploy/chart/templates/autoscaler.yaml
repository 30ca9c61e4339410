{{- with .Values.autoscaling }}
{{- if .enabled }}
{{- /* Kubernetes ignores a metric that is within a tenth of its target. */}}
{{- if ge (mul .botsPerPod 11) (mul $.Values.maxBots 10) }}
{{- fail "autoscaling.botsPerPod must be more than a tenth below maxBots, or full pods would never add another" }}
{{- end }}
{{- if gt (int .minReplicas) (int .maxReplicas) }}
{{- fail "autoscaling.minReplicas is above autoscaling.maxReplicas" }}
{{- end }}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "sparring.metadata" $ | nindent 2 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ include "sparring.name" $ }}}
  minReplicas: {{ int .minReplicas }}
  maxReplicas: {{ int .maxReplicas }}
  metrics:
    - type: Pods
      pods:
        metric: {name: sparring_bots}
        target: {type: AverageValue, averageValue: {{ int .botsPerPod | quote }}}
  behavior:
    # Each pod removed makes its matches move, so wait out the lull between rounds, and remove few at a time.
    scaleDown:
      stabilizationWindowSeconds: 600
      policies:
        - {type: Pods, value: 1, periodSeconds: 60}
        - {type: Percent, value: 10, periodSeconds: 60}
{{- end }}
{{- end }}

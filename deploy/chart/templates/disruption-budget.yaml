apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "sparring.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "sparring.selector" . | nindent 6 }}

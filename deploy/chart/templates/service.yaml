apiVersion: v1
kind: Service
metadata:
  {{- include "sparring.metadata" . | nindent 2 }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "sparring.selector" . | nindent 4 }}
  ports:
    - {name: play, port: {{ int .Values.service.port }}, targetPort: play}

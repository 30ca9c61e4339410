{{- define "sparring.name" -}}
{{ contains "sparring" .Release.Name | ternary .Release.Name (print .Release.Name "-sparring") }}
{{- end }}

{{- define "sparring.selector" -}}
app.kubernetes.io/name: sparring
app.kubernetes.io/instance: {{ quote .Release.Name }}
{{- end }}

{{/* Ends inside `labels`, so that a resource can add its own. */}}
{{- define "sparring.metadata" -}}
name: {{ include "sparring.name" . }}
namespace: {{ quote .Release.Namespace }}
labels:
  {{- include "sparring.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ quote .Chart.AppVersion }}
  app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "sparring.args" -}}
{{- range .Values.extraArgs }}
{{- if regexMatch "^--(host|port|token|tls-cert|tls-key|workers|max-bots|drain-seconds)(=|$)" . }}
{{- fail (printf "extraArgs cannot hold %s: the chart sets it, along with what depends on it" (splitList "=" . | first)) }}
{{- end }}
{{- end -}}
- serve
- --workers={{ int .Values.workers }}
- --max-bots={{ int .Values.maxBots }}
- --drain-seconds={{ int .Values.drainSeconds }}
{{- range .Values.models.serve }}
- {{ print "--model=" . | quote }}
{{- end }}
{{- range .Values.maps.serve }}
- {{ print "--map=" . | quote }}
{{- end }}
{{- range .Values.extraArgs }}
- {{ quote . }}
{{- end }}
{{- end }}

{{- $scheme := .Values.tls.secretName | empty | ternary "HTTP" "HTTPS" }}
{{- $readOnly := dict "models" .Values.models.volume "maps" .Values.maps.volume }}
{{- with .Values.tls.secretName }}
{{- $_ := set $readOnly "tls" (dict "secret" (dict "secretName" .)) }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "sparring.metadata" . | nindent 2 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ int .Values.replicas }}
  {{- end }}
  # A pod stops only once its replacement can take its matches.
  strategy:
    rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}
  selector:
    matchLabels:
      {{- include "sparring.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "sparring.selector" . | nindent 8 }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      # The grace period includes preStop. Five more seconds are for closing recordings and exiting.
      terminationGracePeriodSeconds: {{ add .Values.preStopSeconds .Values.drainSeconds 5 }}
      # A Service named sparring would otherwise set SPARRING_PORT to tcp://ADDRESS:PORT.
      enableServiceLinks: false
      automountServiceAccountToken: false
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: sparring
          {{- $repository := required "image.repository must say where you pushed the image" .Values.image.repository }}
          image: {{ print $repository ":" (.Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            {{- include "sparring.args" . | nindent 12 }}
          env:
            - name: SPARRING_TOKEN
              valueFrom:
                secretKeyRef:
                  name: {{ required "token.secretName must name a Secret that holds the token" .Values.token.secretName | quote }}
                  key: {{ quote .Values.token.key }}
            {{- if .Values.tls.secretName }}
            - {name: SPARRING_TLS_CERT, value: /tls/tls.crt}
            - {name: SPARRING_TLS_KEY, value: /tls/tls.key}
            {{- end }}
          ports:
            - {name: play, containerPort: 8765}
          startupProbe:
            httpGet: {path: /readyz, port: play, scheme: {{ $scheme }}}
            periodSeconds: 1
            failureThreshold: {{ int .Values.startupSeconds }}
          readinessProbe:
            httpGet: {path: /readyz, port: play, scheme: {{ $scheme }}}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 2
          livenessProbe:
            httpGet: {path: /healthz, port: play, scheme: {{ $scheme }}}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 3
          lifecycle:
            preStop:
              exec:
                command: [sleep, {{ int .Values.preStopSeconds | quote }}]
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: home, mountPath: /var/lib/sparring}
            {{- range $name, $volume := $readOnly }}
            {{- if $volume }}
            - {name: {{ $name }}, mountPath: /{{ $name }}, readOnly: true}
            {{- end }}
            {{- end }}
      volumes:
        - {name: tmp, emptyDir: {}}
        - {name: home, emptyDir: {}}
        {{- range $name, $volume := $readOnly }}
        {{- if $volume }}
        - {{ merge (dict "name" $name) $volume | toJson }}
        {{- end }}
        {{- end }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "sparring.selector" . | nindent 14 }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      affinity: {{ toJson .Values.affinity }}

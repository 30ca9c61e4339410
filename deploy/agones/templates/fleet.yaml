apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: {{ quote .Release.Name }}
spec:
  replicas: {{ int .Values.replicas }}
  template:
    spec:
      container: game
      ports:
        - {name: default, portPolicy: Dynamic, containerPort: {{ int .Values.gamePort }}}
      template:
        spec:
          initContainers:
            # A native sidecar: ready before the game starts, restarted by itself, and stopped after the game.
            - name: sparring
              restartPolicy: Always
              image: {{ required "sparringImage must say where you pushed the image" .Values.sparringImage | quote }}
              args: [serve, --max-bots={{ int .Values.maxBots }}]
              env:
                # Only this pod can reach its loopback, so there is no token.
                - {name: SPARRING_HOST, value: 127.0.0.1}
                # A Service named sparring in this namespace would otherwise set it to tcp://ADDRESS:PORT.
                - {name: SPARRING_PORT, value: "8765"}
              # The kubelet's own HTTP probes go to the pod's address, where nothing listens.
              startupProbe:
                exec: {command: [healthcheck, /readyz]}
                periodSeconds: 1
                timeoutSeconds: 5
                failureThreshold: 120
              livenessProbe:
                exec: {command: [healthcheck, /healthz]}
                periodSeconds: 10
                timeoutSeconds: 5
              resources:
                requests: {cpu: 250m, memory: 192Mi}
                limits: {memory: 512Mi}
              securityContext:
                runAsNonRoot: true
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
                seccompProfile: {type: RuntimeDefault}
              volumeMounts:
                - {name: sparring-tmp, mountPath: /tmp}
                - {name: sparring-home, mountPath: /var/lib/sparring}
                # Agones hides its service account's token from the game's container only.
                - {name: no-token, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true}
          containers:
            - name: game
              image: {{ required "gameImage must name your game server's image" .Values.gameImage | quote }}
              env:
                - {name: SPARRING_URL, value: "ws://127.0.0.1:8765/v1/play"}
          volumes:
            - {name: sparring-tmp, emptyDir: {}}
            - {name: sparring-home, emptyDir: {}}
            - {name: no-token, emptyDir: {}}

# Needs the image, a volume claim `docs`, and: kubectl create secret generic docmux --from-literal=keys=KEY
apiVersion: apps/v1
kind: Deployment
metadata: {name: docmux}
spec:
  replicas: 2
  selector: {matchLabels: {app: docmux}}
  template:
    metadata: {labels: {app: docmux}}
    spec:
      # A service called docmux would set DOCMUX_PORT and the like.
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true}
      containers:
        - name: docmux
          image: docmux
          ports: [{name: http, containerPort: 8080}]
          env:
            - {name: DOCMUX_CACHE_DIR, value: /cache}
            - {name: DOCMUX_AUTH__TYPE, value: apikey}
            - {name: DOCMUX_AUTH__API_KEYS, valueFrom: {secretKeyRef: {name: docmux, key: keys}}}
          livenessProbe: {httpGet: {path: /health, port: http}, initialDelaySeconds: 5, timeoutSeconds: 5}
          readinessProbe: {httpGet: {path: /ready, port: http}, timeoutSeconds: 5}
          volumeMounts:
            - {name: docs, mountPath: /docs, readOnly: true}
            - {name: cache, mountPath: /cache}
      volumes:
        - {name: docs, persistentVolumeClaim: {claimName: docs, readOnly: true}}
        - {name: cache, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata: {name: docmux}
spec:
  selector: {app: docmux}
  ports: [{port: 80, targetPort: http}]

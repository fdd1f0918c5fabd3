apiVersion: apps/v1
kind: Deployment
metadata:
  name: fewtone
spec:
  # No `replicas`: applying it again would override the autoscaler.
  selector:
    matchLabels: {app: fewtone}
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  template:
    metadata:
      labels: {app: fewtone}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8000"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # they would add FEWTONE_* variables, which are the settings' names
      terminationGracePeriodSeconds: 40 # above the preStop pause plus FEWTONE_SHUTDOWN_SECONDS
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: fewtone
          image: fewtone # replace with the name that you pushed it under
          ports:
            - {name: http, containerPort: 8000}
          envFrom:
            - secretRef: {name: fewtone, optional: true}
          resources:
            # The CPU limit sets the number of workers. The memory fits the default limits and up to four of them.
            requests: {cpu: "2", memory: 4Gi}
            limits: {cpu: "2", memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 1
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            preStop: # requests still arrive until every node has dropped the endpoint
              exec: {command: [sleep, "5"]}
---
apiVersion: v1
kind: Service
metadata:
  name: fewtone
spec:
  selector: {app: fewtone}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: fewtone
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: fewtone}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 70}

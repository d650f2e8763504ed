apiVersion: apps/v1
kind: Deployment
metadata:
  name: metier
spec:
  # The autoscaler sets the number of replicas.
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    spec:
      automountServiceAccountToken: false
      # Service links would set METIER_PORT and its like.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 75
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: metier}
      containers:
        - name: metier
          image: metier
          args: [serve]
          ports:
            - {name: http, containerPort: 7700}
          env:
            - {name: METIER_LISTEN, value: "0.0.0.0:7700"}
            - {name: METIER_HOME, value: /var/lib/metier}
            - {name: METIER_ALLOW_HOSTS, value: "metier,*.svc,*.svc.cluster.local"}
            - {name: METIER_DRAIN, value: 60s}
            # Together these stay within the memory limit below.
            - {name: METIER_MAX_RUNS, value: "6"}
            - {name: METIER_MAX_MEMORY, value: "512"}
            - name: METIER_TOKEN
              valueFrom:
                secretKeyRef: {name: metier, key: token}
            # Without it, each replica keeps a journal of its own, which ends with the pod.
            - name: METIER_JOURNAL
              valueFrom:
                secretKeyRef: {name: metier, key: journal, optional: true}
            - name: METIER_API_KEY
              valueFrom:
                secretKeyRef: {name: metier, key: api-key, optional: true}
          workingDir: /srv/metier
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          resources:
            requests: {cpu: 500m, memory: 1Gi, ephemeral-storage: 1Gi}
            limits: {cpu: "2", memory: 4Gi, ephemeral-storage: 8Gi}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 180
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          lifecycle:
            # Lets the Service forget the pod before it stops listening.
            preStop:
              sleep: {seconds: 10}
          volumeMounts:
            # The project's usual folder, so that the bundled skills stay. A subPath would never be updated.
            - {name: skills, mountPath: /srv/metier/.agents/skills, readOnly: true}
            - {name: state, mountPath: /var/lib/metier}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: skills
          configMap: {name: metier-skills, optional: true}
        - name: state
          emptyDir: {}
        - name: tmp
          emptyDir: {}

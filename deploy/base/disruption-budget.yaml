apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: metier
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: metier}

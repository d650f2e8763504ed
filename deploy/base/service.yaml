apiVersion: v1
kind: Service
metadata:
  name: metier
spec:
  ports:
    - {name: http, port: 80, targetPort: http}

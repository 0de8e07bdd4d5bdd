# Turns compose.yaml into several nodes with one store, behind HAProxy at https://HOST.
services:
  node:
    ports: !reset []
    environment:
      FARFRAME_DRAIN_DELAY: "3"
    deploy:
      replicas: ${NODES:-3}
  proxy:
    extends: {file: tls.yaml, service: proxy}
    depends_on:
      node: {condition: service_healthy}
secrets:
  site.pem:
    file: secrets/site.pem

# Turns compose.yaml into several nodes on one bucket, behind HAProxy at https://HOST.
services:
  node:
    ports: !reset []
    environment:
      FARFRAME_DRAIN_DELAY: "3"
      FARFRAME_STORE: ${FARFRAME_STORE:?name a bucket, as s3://BUCKET/PREFIX}
      AWS_ACCESS_KEY_ID:
      AWS_SECRET_ACCESS_KEY:
      AWS_SESSION_TOKEN:
      AWS_REGION:
      AWS_ENDPOINT_URL:
    # Each node's cache is a volume of its own.
    volumes: !override [/var/lib/farframe]
    deploy:
      replicas: ${NODES:-3}
  proxy:
    extends: {file: tls.yaml, service: proxy}
    depends_on:
      node: {condition: service_healthy}
secrets:
  site.pem:
    file: secrets/site.pem

# Turns compose.yaml into several nodes with one store, behind HAProxy at https://HOST.
services:
  node:
    ports: !reset []
    environment:
      FARFRAME_DRAIN_DELAY: "3"
    deploy:
      replicas: ${NODES:-3}
  proxy:
    image: haproxy:2.6
    command: [haproxy, -f, /etc/haproxy/haproxy.cfg, -f, /etc/haproxy/nodes.cfg]
    environment:
      PROXY_NODES: node
      PROXY_CERTIFICATE: /run/secrets/site.pem
    ports: ["${HTTPS_PORT:-443}:8443"]
    volumes: ["../haproxy:/etc/haproxy:ro"]
    secrets: [site.pem]
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
    depends_on:
      node: {condition: service_healthy}
secrets:
  site.pem:
    file: secrets/site.pem

# Puts HAProxy with TLS in front of compose.yaml, so that other machines can use https://HOST.
services:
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
secrets:
  site.pem:
    file: secrets/site.pem

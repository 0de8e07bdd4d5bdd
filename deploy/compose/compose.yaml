# One node at http://127.0.0.1:7373. Add nvidia.yaml or dri.yaml for a GPU, tls.yaml to serve other
# machines, or cluster.yaml to serve them from several nodes.
name: farframe
services:
  node:
    image: farframe
    pull_policy: build
    build: ../..
    environment:
      FARFRAME_TOKEN: ${FARFRAME_TOKEN:?make one with openssl rand -hex 32}
    ports: ["127.0.0.1:7373:7373"]
    volumes: ["store:/var/lib/farframe"]
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
    stop_grace_period: 30s
volumes:
  store:

# Adds the host's NVIDIA GPUs to compose.yaml. It needs NVIDIA's container toolkit.
services:
  node:
    environment:
      FARFRAME_REQUIRE_GPU: "1"
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: all
              capabilities: [gpu, graphics, utility, compute, video]

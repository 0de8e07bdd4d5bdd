# Adds the host's AMD and Intel GPUs to compose.yaml.
services:
  node:
    environment:
      FARFRAME_REQUIRE_GPU: "1"
    devices: ["/dev/dri:/dev/dri"]
    group_add: ["${RENDER_GROUP:?set it to what stat -c %g /dev/dri/renderD128 prints}"]

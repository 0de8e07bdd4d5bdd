# One image for NVIDIA GPUs, /dev/dri and software rendering. See docs/deployment.md.
ARG BASE=debian:bookworm-slim

FROM ${BASE} AS build
WORKDIR /src
# The lists come first, so that a change to the code installs nothing again.
COPY scripts/set-up.sh scripts/packages.txt scripts/packages-dist.txt scripts/
RUN bash -c 'source scripts/set-up.sh && install_packages scripts/packages.txt scripts/packages-dist.txt'
COPY . .
RUN scripts/package deb

FROM ${BASE}
LABEL org.opencontainers.image.title=farframe \
      org.opencontainers.image.description="A remote render service" \
      org.opencontainers.image.licenses=MIT
COPY --from=build /src/build/packages/ /tmp/packages/
# Mesa comes from the backports, as Debian 12's own cannot drive recent AMD and Intel cards. The package
# brings glvnd. NVIDIA's runtime mounts its driver, but not always its vendor file.
RUN . /etc/os-release \
    && mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $VERSION_CODENAME" | head -1) \
    && echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $VERSION_CODENAME-backports main" \
        > /etc/apt/sources.list.d/backports.list \
    && apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        -t "$VERSION_CODENAME-backports" libegl-mesa0 libgl1-mesa-dri \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        /tmp/packages/farframe_*.deb ca-certificates curl \
    && apt-get clean && rm -r /tmp/packages /var/lib/apt/lists/* \
    && echo '{"file_format_version": "1.0.0", "ICD": {"library_path": "libEGL_nvidia.so.0"}}' \
        > /usr/share/glvnd/egl_vendor.d/10_nvidia.json \
    && groupadd --gid 7373 farframe \
    && useradd --uid 7373 --gid 7373 --no-log-init --home-dir /tmp --shell /usr/sbin/nologin farframe \
    && install -d -o farframe -g farframe -m 0770 /var/lib/farframe

# Without `graphics` the runtime leaves out EGL. Some Kubernetes hosts mount the driver in /usr/local/nvidia.
ENV NVIDIA_DRIVER_CAPABILITIES=graphics,utility,compute,video \
    LD_LIBRARY_PATH=/usr/local/nvidia/lib64 \
    FARFRAME_LISTEN=0.0.0.0:7373 \
    FARFRAME_DATA_DIR=/var/lib/farframe
USER 7373:7373
WORKDIR /tmp
VOLUME /var/lib/farframe
EXPOSE 7373
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
    CMD curl --fail --silent --show-error --noproxy '*' "http://127.0.0.1:${FARFRAME_LISTEN##*:}/readyz"
CMD ["farframed"]

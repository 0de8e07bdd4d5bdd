#!/bin/sh
# A model's thumbnail, with nothing but curl.
#
#     examples/thumbnail.sh chair.glb chair.png
set -eu

model=${1:?usage: thumbnail.sh MODEL [PICTURE.png]}
picture=${2:-thumbnail.png}
server=${FARFRAME_SERVER:-http://127.0.0.1:7373}

# The token is no argument of curl's, since other users can read those.
call() {
    curl --silent --show-error --fail-with-body --header @/dev/fd/3 "$@" 3<<TOKEN
Authorization: Bearer ${FARFRAME_TOKEN:-}
TOKEN
}

# An asset's id is the SHA-256 of its bytes.
id=$(sha256sum <"$model" | cut -c -64)
reply=$(call "$server/v1/assets" --data-binary @- <"$model") || {
    echo "$reply" >&2
    exit 1
}

call "$server/v1/render" --output "$picture" --data-binary @- <<JSON
{
  "scene": {"nodes": {"model": {"asset": "$id"}}},
  "camera": {"width": 512, "height": 512, "orbit": {"azimuth": 35, "elevation": 20}},
  "effects": {"antialias": "high", "ground_shadow": true}
}
JSON
echo "$picture"

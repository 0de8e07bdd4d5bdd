// What one request or upload may ask for. Each limit is a daemon flag and a field of /v1/info.
#pragma once

#include <stdint.h>

// Name, default, meaning. A value equal to its limit is allowed.
#define FF_LIMITS(X)                                                                               \
    X(json_bytes, 64ULL << 20, "bytes in a JSON body")                                             \
    X(json_depth, 64, "levels of nesting in a JSON body")                                          \
    X(json_values, 8000000, "values in a JSON body")                                               \
    X(asset_bytes, 1ULL << 30, "bytes in an upload")                                               \
    X(unpacked_bytes, 4ULL << 30, "bytes in an upload once unpacked and decoded")                  \
    X(image_side, 16384, "pixels along a picture's or a texture's side")                           \
    X(image_pixels, 64ULL << 20, "pixels in a picture or a texture")                               \
    X(views, 100000, "views in a request")                                                         \
    X(scene_bytes, 1ULL << 30, "bytes of JSON to which patches may grow a scene")                  \
    X(nodes, 200000, "nodes in a scene or a model")                                                \
    X(instances, 1000000, "instances in a scene or a model")                                       \
    X(lights, 4096, "lights in a scene or a model")                                                \
    X(triangles, 100000000, "triangles in a model")

typedef struct {
#define FF_LIMIT_FIELD(name, fallback, meaning) uint64_t name;
    FF_LIMITS(FF_LIMIT_FIELD)
#undef FF_LIMIT_FIELD
} ff_limits;

#define FF_LIMIT_DEFAULT(name, fallback, meaning) .name = (fallback),
#define FF_DEFAULT_LIMITS ((ff_limits){FF_LIMITS(FF_LIMIT_DEFAULT)})

// Numbers as a glTF file or Draco lays them out. Also included from C++.
#pragma once

#include <stddef.h>
#include <stdint.h>

// OpenGL's names for the types of components.
enum {
    FF_GLTF_BYTE = 5120,
    FF_GLTF_UNSIGNED_BYTE,
    FF_GLTF_SHORT,
    FF_GLTF_UNSIGNED_SHORT,
    FF_GLTF_INT,
    FF_GLTF_UNSIGNED_INT,
    FF_GLTF_FLOAT
};

// It has no padding, so it can be a key.
typedef struct {
    const uint8_t *data; // not aligned
    size_t stride;
    uint32_t count;
    uint32_t components;
    uint32_t type;
    uint32_t normalized;
} ff_gltf_array;

static inline size_t ff_gltf_component_size(uint32_t type) {
    return type <= FF_GLTF_UNSIGNED_BYTE ? 1 : type <= FF_GLTF_UNSIGNED_SHORT ? 2 : 4;
}

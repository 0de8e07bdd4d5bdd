// Draco's C++ decoder, for C.
#pragma once

#include <stdbool.h>

#include "server/importer/gltf/array.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ff_draco ff_draco;

// The larger of the counts of triangles and of points that the header declares, which is what
// decoding reserves memory for. 0 if the header cannot be read.
uint32_t ff_draco_declared_count(const uint8_t *data, size_t size);

// NULL on failure, with the reason in `reason`.
ff_draco *ff_draco_create(const uint8_t *data, size_t size, char *reason, size_t reason_size);
void ff_draco_destroy(ff_draco **draco);

// 0 for a point cloud.
uint32_t ff_draco_triangle_count(const ff_draco *draco);
void ff_draco_copy_indices(const ff_draco *draco, uint32_t *indices);

// Sets all of `array` but its data and `normalized`. False if there is no such attribute.
bool ff_draco_describe_attribute(const ff_draco *draco, uint32_t id, ff_gltf_array *array);
// `data` has room for the described count times the described stride.
void ff_draco_copy_attribute(const ff_draco *draco, uint32_t id, uint8_t *data);

#ifdef __cplusplus
}
#endif

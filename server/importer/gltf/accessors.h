// glTF's typed arrays, checked and converted. Results last as long as the import, and the same
// array converted twice gives the same address.
#pragma once

#include "server/importer/gltf/array.h"
#include "server/importer/gltf/document.h"

// The accessor that `index` refers to, with its sparse values in place. NULL if `index` is NULL
// or on failure, as when it has fewer components than `least` or more than `most`.
const ff_gltf_array *ff_gltf_accessor(ff_gltf *gltf, const cJSON *index, uint32_t least,
                                      uint32_t most);

// `width` floats an element; those that the array lacks are 1. NULL if `array` is, or on failure.
const float *ff_gltf_floats(ff_gltf *gltf, const ff_gltf_array *array, uint32_t width);
// Each component of an array of integers. NULL if `array` is, or on failure.
const uint32_t *ff_gltf_integers(ff_gltf *gltf, const ff_gltf_array *array);

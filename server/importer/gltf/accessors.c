#include "server/importer/gltf/accessors.h"

#include "server/importer/gltf/buffers.h"

// An accessor without data is all zeros, and costs the file nothing. It may be as long as one
// that has data, as a sparse morph target is; those that are longer share this many elements.
enum { MOST_UNBACKED_ELEMENTS = 1 << 20 };

static uint32_t load_integer(const uint8_t *at, size_t size) {
    uint16_t half;
    uint32_t whole;
    if (size == 1) {
        return *at;
    }
    if (size == 2) {
        memcpy(&half, at, sizeof half);
        return half;
    }
    memcpy(&whole, at, sizeof whole);
    return whole;
}

static float load_float(const uint8_t *at, uint32_t type, bool normalized) {
    uint32_t bits = load_integer(at, ff_gltf_component_size(type));
    float value;
    switch (type) {
    case FF_GLTF_BYTE:
        return normalized ? fmaxf((int8_t)bits / (float)INT8_MAX, -1) : (float)(int8_t)bits;
    case FF_GLTF_UNSIGNED_BYTE:
        return (float)bits / (normalized ? UINT8_MAX : 1);
    case FF_GLTF_SHORT:
        return normalized ? fmaxf((int16_t)bits / (float)INT16_MAX, -1) : (float)(int16_t)bits;
    case FF_GLTF_UNSIGNED_SHORT:
        return (float)bits / (normalized ? UINT16_MAX : 1);
    case FF_GLTF_INT:
        return (float)(int32_t)bits / (normalized ? (float)INT32_MAX : 1);
    case FF_GLTF_UNSIGNED_INT:
        return (float)bits / (normalized ? (float)UINT32_MAX : 1);
    default:
        memcpy(&value, &bits, sizeof value);
        return value;
    }
}

static uint32_t read_component_type(ff_gltf *gltf, const cJSON *object) {
    uint32_t type = ff_gltf_required_integer(gltf, object, "componentType");
    if (type < FF_GLTF_BYTE || type > FF_GLTF_FLOAT) {
        ff_gltf_fail(gltf, object, "has the unknown componentType %u", type);
    }
    return type;
}

// Sets the data and the stride from the object's "bufferView" and "byteOffset".
static bool locate(ff_gltf *gltf, const cJSON *object, ff_gltf_array *array) {
    size_t offset = ff_gltf_integer(gltf, object, "byteOffset", 0);
    const ff_gltf_view *view = ff_gltf_view_of(gltf, object);
    if (!view) {
        return false;
    }
    size_t size = array->components * ff_gltf_component_size(array->type);
    array->stride = view->stride ? view->stride : size;
    if (array->stride < size) {
        return ff_gltf_fail(gltf, object, "has elements of %zu bytes but a byteStride of %zu", size,
                            array->stride);
    }
    size_t end = offset + (array->count ? array->stride * (array->count - 1) + size : 0);
    if (end > view->bytes.size) {
        return ff_gltf_fail(gltf, object,
                            "has a count of %u, which needs %zu bytes of a view of %zu",
                            array->count, end, view->bytes.size);
    }
    array->data = view->bytes.data + offset;
    gltf->longest_array = FF_MAX(gltf->longest_array, array->count);
    return true;
}

// Replaces the array's data, if it has any, by a packed copy with the sparse values in it.
static void make_dense(ff_gltf *gltf, const cJSON *accessor, ff_gltf_array *array) {
    const cJSON *sparse = ff_gltf_object(gltf, accessor, "sparse");
    ff_gltf_array places = {.components = 1};
    ff_gltf_array values = *array;
    if (sparse) {
        const cJSON *indices = ff_gltf_require(gltf, sparse, "indices");
        places.count = values.count = ff_gltf_required_integer(gltf, sparse, "count");
        places.type = read_component_type(gltf, indices);
        if (places.type == FF_GLTF_FLOAT) {
            ff_gltf_fail(gltf, indices, "needs a componentType of integers");
        }
        locate(gltf, indices, &places);
        locate(gltf, ff_gltf_require(gltf, sparse, "values"), &values);
    }
    gltf->unbacked_elements += array->count > gltf->longest_array ? array->count : 0;
    if (gltf->unbacked_elements > MOST_UNBACKED_ELEMENTS) {
        ff_gltf_fail(gltf, accessor, "has a count of %u but no bufferView", array->count);
    }
    size_t size = array->components * ff_gltf_component_size(array->type);
    uint8_t *dense = ff_gltf_allocate(gltf, array->count, size, true);
    for (size_t at = 0; dense && array->data && at < array->count; at++) {
        memcpy(dense + at * size, array->data + at * array->stride, size);
    }
    for (size_t at = 0; dense && at < places.count; at++) {
        size_t place =
            load_integer(places.data + at * places.stride, ff_gltf_component_size(places.type));
        if (place >= array->count) {
            ff_gltf_fail(gltf, sparse, "replaces element %zu of only %u", place, array->count);
            return;
        }
        memcpy(dense + place * size, values.data + at * values.stride, size);
    }
    array->data = dense;
    array->stride = size;
}

static ff_gltf_array *read_accessor(ff_gltf *gltf, const cJSON *accessor) {
    static const char *const types[] = {"SCALAR", "VEC2", "VEC3", "VEC4", "MAT4", NULL};
    static const uint32_t components[] = {1, 2, 3, 4, 16};
    ff_gltf_array *array = FF_GLTF_RECORDS(gltf, ff_gltf_array, 1);
    if (!array) {
        return NULL;
    }
    ff_gltf_require(gltf, accessor, "type");
    array->components = components[ff_gltf_choice(gltf, accessor, "type", types)];
    array->count = ff_gltf_required_integer(gltf, accessor, "count");
    array->type = read_component_type(gltf, accessor);
    array->normalized = ff_gltf_flag(gltf, accessor, "normalized");
    if (ff_json_member(accessor, "bufferView")) {
        locate(gltf, accessor, array);
    }
    if (!array->data || ff_json_member(accessor, "sparse")) {
        make_dense(gltf, accessor, array);
    }
    return array;
}

const ff_gltf_array *ff_gltf_accessor(ff_gltf *gltf, const cJSON *index, uint32_t least,
                                      uint32_t most) {
    ff_gltf_item *item = ff_gltf_follow(gltf, index, &gltf->accessors);
    if (item && !item->made) {
        item->made = read_accessor(gltf, item->json);
    }
    const ff_gltf_array *array = item ? item->made : NULL;
    if (array && (array->components < least || array->components > most)) {
        ff_gltf_fail(gltf, index, "needs an accessor of %u components, not %u", most,
                     array->components);
    }
    return gltf->failed ? NULL : array;
}

static void convert(const ff_gltf_array *array, uint32_t type, uint32_t width, void *out) {
    size_t size = ff_gltf_component_size(array->type);
    for (size_t element = 0; element < array->count; element++) {
        const uint8_t *from = array->data + element * array->stride;
        for (size_t at = 0; at < width; at++, from += size) {
            if (type == FF_GLTF_FLOAT) {
                ((float *)out)[element * width + at] =
                    at < array->components ? load_float(from, array->type, array->normalized) : 1;
            } else {
                ((uint32_t *)out)[element * width + at] = load_integer(from, size);
            }
        }
    }
}

// To floats or to unsigned ints. What the file already holds in that form is not copied.
static const void *converted(ff_gltf *gltf, const ff_gltf_array *array, uint32_t type,
                             uint32_t width) {
    const struct {
        ff_gltf_array array;
        uint32_t type, width;
    } key = {*array, type, width};
    void *values = ff_map_get(&gltf->conversions, &key, sizeof key);
    if (values) {
        return values;
    }
    size_t count = (size_t)array->count * width;
    if (array->type == type && array->components == width &&
        array->stride == width * sizeof(float) && (uintptr_t)array->data % sizeof(float) == 0) {
        values = ff_gltf_check(gltf, ff_import_spend(gltf->import, count, sizeof(float)))
                     ? (void *)array->data
                     : NULL;
    } else {
        values = ff_gltf_allocate(gltf, count, sizeof(float), true);
        if (values) {
            convert(array, type, width, values);
        }
    }
    return values && ff_gltf_check(gltf, ff_map_put(&gltf->conversions, &key, sizeof key, values) ||
                                             ff_fail_memory(gltf->import->error))
               ? values
               : NULL;
}

const float *ff_gltf_floats(ff_gltf *gltf, const ff_gltf_array *array, uint32_t width) {
    return array && !gltf->failed ? converted(gltf, array, FF_GLTF_FLOAT, width) : NULL;
}

const uint32_t *ff_gltf_integers(ff_gltf *gltf, const ff_gltf_array *array) {
    return array && !gltf->failed ? converted(gltf, array, FF_GLTF_UNSIGNED_INT, array->components)
                                  : NULL;
}

// A glTF file while it is read, and checked access to its JSON. Private to ff_gltf.
//
// Failure is sticky: the first one is kept, and from then on getters give their fallbacks. So a
// reader takes all the values that it needs, and looks at `failed` before it relies on them.
// Objects may be NULL, which is like an empty one.
#pragma once

#include "protocol/json/parse.h"
#include "server/importer/context/import.h"

typedef struct {
    const cJSON *json;
    void *made; // what its reader made of it, so that it is read once
} ff_gltf_item;

// One of the file's arrays of objects, indexed.
typedef struct {
    const char *name;
    ff_gltf_item *items;
    size_t count;
} ff_gltf_table;

typedef struct {
    ff_import *import;
    bool failed;
    const cJSON *root;
    ff_bytes binary_chunk;
    ff_gltf_table accessors, animations, buffers, buffer_views, cameras, images, lights, materials,
        meshes, nodes, samplers, scenes, skins, textures, variants;

    ff_map conversions;     // accessors' values as floats or as indices
    uint64_t longest_array; // of those that have data in the file
    uint64_t unbacked_elements;
    void *default_material;
    uint32_t *node_places; // each node's index in the pack
} ff_gltf;

// Says "glTF /path/to/value <message>". Always false.
bool ff_gltf_fail(ff_gltf *gltf, const cJSON *value, const char *format, ...) FF_PRINTF(3);
// The same as a warning.
void ff_gltf_warn(ff_gltf *gltf, const cJSON *value, const char *message);
// Takes over the result of a call that has filled the import's error if it failed.
bool ff_gltf_check(ff_gltf *gltf, bool succeeded);

// Zeroed; NULL once the file has failed. Arrays of data count against the limits, records do not.
#define FF_GLTF_ARRAY(gltf, type, count) ((type *)ff_gltf_allocate(gltf, count, sizeof(type), true))
#define FF_GLTF_RECORDS(gltf, type, count)                                                         \
    ((type *)ff_gltf_allocate(gltf, count, sizeof(type), false))
void *ff_gltf_allocate(ff_gltf *gltf, size_t count, size_t item_size, bool is_data);

// Each gives NULL, or the fallback, if the member is absent, and fails if it has another type.
const cJSON *ff_gltf_object(ff_gltf *gltf, const cJSON *object, const char *key);
const cJSON *ff_gltf_list(ff_gltf *gltf, const cJSON *object, const char *key);
const cJSON *ff_gltf_extension(ff_gltf *gltf, const cJSON *object, const char *name);
const char *ff_gltf_text(ff_gltf *gltf, const cJSON *object, const char *key, const char *fallback);
bool ff_gltf_flag(ff_gltf *gltf, const cJSON *object, const char *key);
double ff_gltf_number(ff_gltf *gltf, const cJSON *object, const char *key, double fallback);
uint32_t ff_gltf_integer(ff_gltf *gltf, const cJSON *object, const char *key, uint32_t fallback);
// Whether it is there; `values` stay as they are if not.
bool ff_gltf_numbers(ff_gltf *gltf, const cJSON *object, const char *key, double *values,
                     size_t count);
// The place of the member's text among `names`, which end with NULL; absent, it is the first.
int ff_gltf_choice(ff_gltf *gltf, const cJSON *object, const char *key, const char *const *names);

// The member; fails if it is absent.
const cJSON *ff_gltf_require(ff_gltf *gltf, const cJSON *object, const char *key);
uint32_t ff_gltf_required_integer(ff_gltf *gltf, const cJSON *object, const char *key);

// The item that `index` refers to; NULL if `index` is NULL or the file has failed.
ff_gltf_item *ff_gltf_follow(ff_gltf *gltf, const cJSON *index, const ff_gltf_table *table);
// The same for an optional member.
ff_gltf_item *ff_gltf_member(ff_gltf *gltf, const cJSON *object, const char *key,
                             const ff_gltf_table *table);

void ff_gltf_index(ff_gltf *gltf, const cJSON *object, const char *key, ff_gltf_table *table);

// Its name, or "": a name of the wrong type does no harm. It lasts as long as the JSON.
const char *ff_gltf_name(const cJSON *object);
// The nearest finite float.
float ff_gltf_float(double value);

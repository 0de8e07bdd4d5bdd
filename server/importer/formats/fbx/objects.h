// The objects of an FBX file, their properties, and the connections between them. An object may be
// NULL, which is like one with none of these. A function that returns false has filled the error.
#pragma once

#include "server/importer/formats/builder/builder.h"
#include "server/importer/formats/fbx/records.h"

typedef struct {
    const ff_fbx_record *record;
    const ff_fbx_record *properties, *defaults; // lists of "P"
    const char *name;
    ff_bytes variety; // such as "Mesh" or "Skin"
    struct ff_fbx_link *sources, *last_source, *owners;
    void *made; // what its reader made of it, so that it is read once
} ff_fbx_object;

// `source` belongs to `owner`, or to one of its properties.
typedef struct ff_fbx_link {
    ff_fbx_object *source, *owner;
    ff_bytes property;
    struct ff_fbx_link *next_source, *next_owner;
} ff_fbx_link;

// A node whose meshes have blend shapes.
typedef struct {
    uint32_t node;
    ff_fbx_object *const *channels; // one a weight
} ff_fbx_morphing;

typedef struct {
    ff_import *import;
    ff_builder builder;
    ff_arena scratch;
    const ff_fbx_record *root;
    bool from_blender; // whose exporter gives some properties a meaning of its own
    double unit;       // metres
    ff_vec3 up;
    ff_fbx_object scene;
    ff_fbx_object *objects;
    size_t object_count;
    ff_map videos; // from the name of an image's file to the object that holds its bytes
    FF_ARRAY(struct ff_fbx_model *) models; // parents first
    FF_ARRAY(ff_fbx_morphing) morphings;
} ff_fbx;

bool ff_fbx_read_objects(ff_fbx *file);

// Zeroed memory that counts against the limits, and lasts while the file is read.
#define FF_FBX_NEW(file, type, count) ((type *)ff_fbx_allocate(file, count, sizeof(type)))
void *ff_fbx_allocate(ff_fbx *file, size_t count, size_t item_size);
// A copy that lasts as long.
const char *ff_fbx_keep(ff_fbx *file, ff_bytes text);

// `kind` is its record's name, such as "Model". A NULL `variety` stands for any.
bool ff_fbx_is(const ff_fbx_object *object, const char *kind, const char *variety);

#define FF_FBX_SOURCES(link, object)                                                               \
    for (const ff_fbx_link *link = (object) ? (object)->sources : NULL; link;                      \
         link = link->next_source)

// The first of that kind, or NULL.
ff_fbx_object *ff_fbx_source(const ff_fbx_object *object, const char *kind, const char *variety);
size_t ff_fbx_count_sources(const ff_fbx_object *object, const char *kind, const char *variety);
// What is connected to a property, or NULL.
ff_fbx_object *ff_fbx_source_at(const ff_fbx_object *object, const char *property);

enum { FF_FBX_FIRST_VALUE = 4 }; // of a "P", after its name, two types and its flags

// The object's own "P", else the default for its kind, else NULL.
const ff_fbx_record *ff_fbx_property(const ff_fbx_object *object, const char *name);
double ff_fbx_scalar(const ff_fbx_object *object, const char *name, double fallback);
// `fallback` is that of each component.
ff_vec3 ff_fbx_vector(const ff_fbx_object *object, const char *name, double fallback);

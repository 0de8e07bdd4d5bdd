#include "server/importer/formats/fbx/objects.h"

void *ff_fbx_allocate(ff_fbx *file, size_t count, size_t item_size) {
    if (!ff_import_spend(file->import, count, item_size)) {
        return NULL;
    }
    void *items = ff_arena_array(&file->scratch, count, item_size);
    return items || ff_fail_memory(file->import->error) ? items : NULL;
}

const char *ff_fbx_keep(ff_fbx *file, ff_bytes text) {
    char *copy = FF_FBX_NEW(file, char, text.size + 1);
    return copy ? memcpy(copy, text.data, text.size) : NULL;
}

// A text file has "Model::door", and a binary one "door", two bytes 0 and 1, and "Model".
static ff_bytes name_of(const ff_fbx_record *record) {
    ff_bytes name = ff_fbx_text(record, 1);
    const uint8_t *colons = memmem(name.data, name.size, "::", 2);
    return colons && !memchr(name.data, '\0', name.size)
               ? ff_scan_skip(name, (size_t)(colons - name.data) + 2)
               : name;
}

static bool list_defaults(const ff_fbx *file, ff_map *defaults) {
    bool done = true;
    FF_FBX_EACH(type, ff_fbx_child(file->root, "Definitions"), "ObjectType") {
        ff_bytes kind = ff_fbx_text(type, 0);
        const ff_fbx_record *list =
            ff_fbx_child(ff_fbx_child(type, "PropertyTemplate"), "Properties70");
        done = done && (!list || ff_map_put(defaults, kind.data, kind.size, (void *)list));
    }
    return done || ff_fail_memory(file->import->error);
}

static bool list_objects(ff_fbx *file, const ff_map *defaults, ff_map *by_id) {
    const ff_fbx_record *list = ff_fbx_child(file->root, "Objects");
    if (!list) {
        return ff_import_refuse(file->import, "the FBX file has no objects");
    }
    size_t count = 0;
    for (const ff_fbx_record *record = list->child; record; record = record->next) {
        count++;
    }
    file->objects = FF_FBX_NEW(file, ff_fbx_object, count);
    bool done = file->objects != NULL;
    for (const ff_fbx_record *record = list->child; done && record; record = record->next) {
        ff_fbx_object *object = &file->objects[file->object_count++];
        *object = (ff_fbx_object){record, ff_fbx_child(record, "Properties70"),
                                  ff_map_get(defaults, record->name.data, record->name.size),
                                  ff_fbx_keep(file, name_of(record)), ff_fbx_text(record, 2)};
        int64_t id = ff_fbx_integer(record, 0);
        done = object->name && (id == 0 || ff_map_put(by_id, &id, sizeof id, object) ||
                                ff_fail_memory(file->import->error));
    }
    return done;
}

static ff_fbx_object *find_object(ff_fbx *file, const ff_map *by_id, int64_t id) {
    return id == 0 ? &file->scene : ff_map_get(by_id, &id, sizeof id);
}

static bool connect_objects(ff_fbx *file, const ff_map *by_id) {
    FF_FBX_EACH(record, ff_fbx_child(file->root, "Connections"), "C") {
        ff_fbx_object *source = find_object(file, by_id, ff_fbx_integer(record, 1));
        ff_fbx_object *owner = find_object(file, by_id, ff_fbx_integer(record, 2));
        if (!source || !owner || !ff_scan_is_among(ff_fbx_text(record, 0), "OO OP")) {
            continue;
        }
        ff_fbx_link *link = FF_FBX_NEW(file, ff_fbx_link, 1);
        if (!link) {
            return false;
        }
        *link = (ff_fbx_link){source, owner, ff_fbx_text(record, 3), .next_owner = source->owners};
        source->owners = link;
        *(owner->last_source ? &owner->last_source->next_source : &owner->sources) = link;
        owner->last_source = link;
    }
    return true;
}

bool ff_fbx_read_objects(ff_fbx *file) {
    ff_map defaults = {0};
    ff_map by_id = {0};
    bool done = list_defaults(file, &defaults) && list_objects(file, &defaults, &by_id) &&
                connect_objects(file, &by_id);
    ff_map_free(&defaults);
    ff_map_free(&by_id);
    return done;
}

bool ff_fbx_is(const ff_fbx_object *object, const char *kind, const char *variety) {
    return object && object->record && ff_scan_equals(object->record->name, kind) &&
           (!variety || ff_scan_equals(object->variety, variety));
}

ff_fbx_object *ff_fbx_source(const ff_fbx_object *object, const char *kind, const char *variety) {
    FF_FBX_SOURCES(link, object) {
        if (ff_fbx_is(link->source, kind, variety)) {
            return link->source;
        }
    }
    return NULL;
}

size_t ff_fbx_count_sources(const ff_fbx_object *object, const char *kind, const char *variety) {
    size_t count = 0;
    FF_FBX_SOURCES(link, object) {
        count += ff_fbx_is(link->source, kind, variety);
    }
    return count;
}

ff_fbx_object *ff_fbx_source_at(const ff_fbx_object *object, const char *property) {
    FF_FBX_SOURCES(link, object) {
        if (ff_scan_equals(link->property, property)) {
            return link->source;
        }
    }
    return NULL;
}

const ff_fbx_record *ff_fbx_property(const ff_fbx_object *object, const char *name) {
    for (int by_default = 0; object && by_default < 2; by_default++) {
        FF_FBX_EACH(property, by_default ? object->defaults : object->properties, "P") {
            if (ff_scan_equals(ff_fbx_text(property, 0), name)) {
                return property;
            }
        }
    }
    return NULL;
}

double ff_fbx_scalar(const ff_fbx_object *object, const char *name, double fallback) {
    return ff_fbx_number(ff_fbx_property(object, name), FF_FBX_FIRST_VALUE, fallback);
}

ff_vec3 ff_fbx_vector(const ff_fbx_object *object, const char *name, double fallback) {
    const ff_fbx_record *property = ff_fbx_property(object, name);
    ff_vec3 vector;
    for (int axis = 0; axis < 3; axis++) {
        vector.at[axis] = ff_fbx_number(property, FF_FBX_FIRST_VALUE + axis, fallback);
    }
    return vector;
}

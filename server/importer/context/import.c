#include "server/importer/context/import.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "protocol/base/utf8.h"
#include "protocol/paths/paths.h"
#include "server/importer/context/archive.h"
#include "server/importer/context/stages.h"

void ff_import_init(ff_import *import, const ff_import_job *job, ff_bytes upload, ff_error *error) {
    *import = (ff_import){.job = job, .error = error};
    import->file = (ff_file){ff_import_name(import, job->name), upload};
}

void ff_import_release(ff_import *import) {
    ff_import_release_textures(import);
    ff_archive_close(import->archive);
    for (size_t at = 0; at < import->mesh_arena_count; at++) {
        ff_arena_free(&import->mesh_arenas[at]);
    }
    for (size_t at = 0; at < import->adopted.count; at++) {
        free(import->adopted.items[at]);
    }
    free(import->adopted.items);
    free(import->meshes.items);
    free(import->materials.items);
    free(import->nodes.items);
    free(import->warnings.items);
    ff_arena_free(&import->arena);
}

bool ff_import_check_limit(ff_import *import, const char *name, uint64_t count, uint64_t limit) {
    return count <= limit ||
           ff_fail(import->error, FF_ERR_OVER_LIMIT,
                   "the file is past the limit %s of %" PRIu64 ": it needs at least %" PRIu64, name,
                   limit, count);
}

bool ff_import_spend(ff_import *import, uint64_t count, uint64_t item_size) {
    uint64_t total;
    if (__builtin_mul_overflow(count, item_size, &total) ||
        __builtin_add_overflow(total, import->decoded_bytes, &total)) {
        total = UINT64_MAX;
    }
    import->decoded_bytes = total;
    return ff_import_limit(import, unpacked_bytes, total);
}

void *ff_import_array(ff_import *import, size_t count, size_t item_size) {
    if (!ff_import_spend(import, count, item_size)) {
        return NULL;
    }
    void *items = ff_arena_array(&import->arena, count, item_size);
    return items || ff_fail_memory(import->error) ? items : NULL;
}

bool ff_import_adopt(ff_import *import, void *memory) {
    void **place = ff_array_push(&import->adopted);
    if (!place) {
        free(memory);
        return ff_fail_memory(import->error);
    }
    *place = memory;
    return true;
}

const char *ff_import_name(ff_import *import, const char *text) {
    char *copy = text ? ff_arena_text(&import->arena, text) : NULL;
    if (copy) {
        ff_utf8_repair(copy);
    }
    return copy ? copy : "";
}

void ff_import_set_name(ff_import *import, const char *text, const char **name,
                        const char **former_name) {
    *name = ff_import_name(import, text);
    const char *recoded =
        text && strcmp(*name, text) != 0 ? ff_path_recode(&import->arena, text) : NULL;
    if (recoded) {
        *former_name = *name;
        *name = recoded;
        ff_import_warn(import, "some names are not UTF-8, so they are read as Windows-1252");
    }
}

void ff_import_warn(ff_import *import, const char *format, ...) {
    if (import->warnings.count >= FF_MOST_WARNINGS) {
        return;
    }
    char text[FF_DETAIL_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    ff_utf8_repair(text);
    for (size_t at = 0; at < import->warnings.count; at++) {
        if (strcmp(import->warnings.items[at], text) == 0) {
            return;
        }
    }
    const char **added = ff_array_push(&import->warnings);
    if (added) {
        *added = ff_import_name(import, text);
    }
}

bool ff_import_excuse(ff_import *import) {
    if (!import->earlier.is_stored || import->error->code != FF_ERR_BAD_ASSET) {
        return false;
    }
    ff_import_warn(import, "%s; the model goes without that", import->error->detail);
    *import->error = (ff_error){0};
    return true;
}

ff_mesh *ff_import_add_mesh(ff_import *import) {
    ff_mesh *mesh = ff_array_push(&import->meshes);
    if (!mesh && !ff_fail_memory(import->error)) {
        return NULL;
    }
    *mesh = (ff_mesh){.material = FF_NO_INDEX};
    return mesh;
}

ff_material *ff_import_add_material(ff_import *import, const char *name) {
    ff_material *material = ff_array_push(&import->materials);
    if (!material && !ff_fail_memory(import->error)) {
        return NULL;
    }
    *material = (ff_material){ff_import_name(import, name), FF_DEFAULT_SURFACE};
    for (int slot = 0; slot < FF_MAP_COUNT; slot++) {
        material->maps[slot].sampling = FF_DEFAULT_SAMPLING;
    }
    return material;
}

ff_model_node *ff_import_add_node(ff_import *import, const char *name, uint32_t parent) {
    if (!ff_import_limit(import, nodes, import->nodes.count + 1)) {
        return NULL;
    }
    ff_model_node *node = ff_array_push(&import->nodes);
    if (!node && !ff_fail_memory(import->error)) {
        return NULL;
    }
    *node = (ff_model_node){.parent = parent,
                            .matrix = FF_IDENTITY,
                            .rotation = {0, 0, 0, 1},
                            .scale = FF_VEC3(1, 1, 1),
                            .skin = FF_NO_INDEX,
                            .light = FF_NO_INDEX,
                            .camera = FF_NO_INDEX};
    ff_import_set_name(import, name, &node->name, &node->former_name);
    return node;
}

// Shepperd's method: start from the quaternion's largest component.
static void rotation_of(const ff_vec3 axes[3], double rotation[4]) {
    const ff_vec3 x = axes[0];
    const ff_vec3 y = axes[1];
    const ff_vec3 z = axes[2];
    const double candidates[4][4] = {{1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y},
                                     {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
                                     {z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x},
                                     {y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z}};
    int best = 3;
    for (int at = 0; at < 3; at++) {
        best = candidates[at][at] > candidates[best][best] ? at : best;
    }
    const double *q = candidates[best];
    double length = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    for (int at = 0; at < 4; at++) {
        rotation[at] = q[at] / length;
    }
}

void ff_import_set_matrix(ff_model_node *node, const ff_affine *matrix) {
    node->has_matrix = true;
    node->matrix = *matrix;
    node->position = ff_affine_column(matrix, 3);
    ff_vec3 axes[3];
    for (int axis = 0; axis < 3; axis++) {
        ff_vec3 column = ff_affine_column(matrix, axis);
        double sign = axis == 0 && ff_affine_determinant(matrix) < 0 ? -1 : 1;
        node->scale.at[axis] = sign * ff_length(column);
        axes[axis] = ff_scale(ff_normalize(column), sign);
    }
    rotation_of(axes, node->rotation);
}

float ff_animation_duration(const ff_animation *animation) {
    float duration = 0;
    for (size_t at = 0; at < animation->channels.count; at++) {
        const ff_floats *times = &animation->channels.items[at].times;
        duration = FF_MAX(duration, times->items[times->count - 1]);
    }
    for (size_t at = 0; at < animation->properties.count; at++) {
        const ff_floats *times = &animation->properties.items[at].keys.times;
        duration = FF_MAX(duration, times->items[times->count - 1]);
    }
    return duration;
}

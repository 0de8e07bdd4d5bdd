#include "server/importer/describe.h"

#include "protocol/base/map.h"
#include "protocol/json/writer.h"
#include "server/importer/bounds.h"
#include "server/importer/context/import.h"

static void write_once(ff_json_writer *json, ff_map *seen, const char *name) {
    if (name && *name && !ff_map_get(seen, FF_KEY(name))) {
        json->buffer->failed |= !ff_map_put(seen, FF_KEY(name), seen);
        ff_json_string(json, NULL, name);
    }
}

static void write_parts(ff_json_writer *json, const char *key, const ff_pack *pack, bool cameras) {
    ff_map seen = {0};
    ff_json_begin_array(json, key);
    for (size_t at = 0; at < pack->nodes.count; at++) {
        const ff_model_node *node = &pack->nodes.items[at];
        if (!node->hidden && (!cameras || node->camera != FF_NO_INDEX)) {
            write_once(json, &seen, node->name);
        }
    }
    ff_json_end_array(json);
    ff_map_free(&seen);
}

static void write_materials(ff_json_writer *json, const ff_pack *pack) {
    ff_map seen = {0};
    ff_json_begin_array(json, "materials");
    for (size_t at = 0; at < pack->materials.count; at++) {
        write_once(json, &seen, pack->materials.items[at].name);
    }
    ff_json_end_array(json);
    ff_map_free(&seen);
}

static void write_animations(ff_json_writer *json, const ff_pack *pack) {
    ff_json_begin_array(json, "animations");
    for (size_t at = 0; at < pack->animations.count; at++) {
        const ff_animation *animation = &pack->animations.items[at];
        ff_json_begin_object(json, NULL);
        ff_json_string(json, "name", animation->name);
        ff_json_float(json, "duration", ff_animation_duration(animation));
        ff_json_end_object(json);
    }
    ff_json_end_array(json);
}

static void write_joints(ff_json_writer *json, const ff_pack *pack) {
    static const char *const types[] = {"revolute", "continuous", "prismatic"};
    ff_json_begin_array(json, "joints");
    for (size_t at = 0; at < pack->joints.count; at++) {
        const ff_model_joint *joint = &pack->joints.items[at];
        ff_json_begin_object(json, NULL);
        ff_json_string(json, "name", joint->name);
        ff_json_string(json, "type", types[joint->type]);
        if (joint->type == FF_JOINT_CONTINUOUS) {
            ff_json_null(json, "limits");
        } else {
            ff_json_numbers(json, "limits", (const double[]){joint->lower, joint->upper}, 2);
        }
        ff_json_string(json, "part", pack->nodes.items[joint->node].name);
        if (joint->leader != FF_NO_INDEX) {
            ff_json_begin_object(json, "mimic");
            ff_json_string(json, "joint", pack->joints.items[joint->leader].name);
            ff_json_number(json, "multiplier", joint->multiplier);
            ff_json_number(json, "offset", joint->offset);
            ff_json_end_object(json);
        }
        ff_json_end_object(json);
    }
    ff_json_end_array(json);
}

// Automatic ids pass over these. They seldom grow past 16 bits, which keeps the list short.
static void write_ids(ff_json_writer *json, const ff_pack *pack) {
    bool given[UINT16_MAX + 1] = {0};
    for (size_t at = 0; at < pack->meshes.count; at++) {
        const ff_mesh *mesh = &pack->meshes.items[at];
        const uint32_t *ids = mesh->element_ids ? mesh->element_ids : mesh->ids;
        size_t count = mesh->element_ids ? mesh->index_count / ff_topology_corners(mesh->topology)
                                         : mesh->vertex_count;
        for (size_t index = 0; ids && index < count; index++) {
            given[ids[index] <= UINT16_MAX ? ids[index] : 0] = true;
        }
    }
    ff_json_begin_array(json, "ids");
    for (int64_t id = 1; id <= UINT16_MAX; id++) {
        if (given[id]) {
            ff_json_integer(json, NULL, id);
        }
    }
    ff_json_end_array(json);
}

static void write_counts(ff_json_writer *json, const ff_pack *pack) {
    size_t triangles = 0;
    size_t splats = 0;
    for (size_t at = 0; at < pack->nodes.count; at++) {
        const ff_model_node *node = &pack->nodes.items[at];
        for (size_t index = 0; index < node->mesh_count; index++) {
            const ff_mesh *mesh = &pack->meshes.items[node->first_mesh + index];
            size_t indices = mesh->index_count * FF_MAX(1, node->instances.count);
            triangles += mesh->topology == FF_TRIANGLES ? indices / 3 : 0;
            splats += mesh->splats ? indices : 0;
        }
    }
    ff_json_integer(json, "triangles", (int64_t)triangles);
    if (splats) {
        ff_json_integer(json, "splats", (int64_t)splats);
    }
}

bool ff_describe_asset(const ff_pack *pack, bool is_z_up, ff_buffer *out, ff_error *error) {
    static const char *const kinds[] = {"model", "image", "environment", "font"};
    ff_box bounds;
    if (!ff_measure_bounds(pack, &bounds, error)) {
        return false;
    }
    ff_json_writer json = {out};
    ff_json_begin_object(&json, NULL);
    ff_json_string(&json, "kind", kinds[pack->kind]);
    if (ff_box_is_empty(&bounds)) {
        ff_json_null(&json, "bounds");
    } else if (!isfinite(ff_length(ff_subtract(bounds.max, bounds.min)))) {
        return ff_fail(error, FF_ERR_BAD_ASSET, "the model's transforms make it infinitely large");
    } else {
        ff_json_begin_array(&json, "bounds");
        ff_json_numbers(&json, NULL, bounds.min.at, 3);
        ff_json_numbers(&json, NULL, bounds.max.at, 3);
        ff_json_end_array(&json);
    }
    if (pack->kind == FF_ASSET_IMAGE || pack->kind == FF_ASSET_ENVIRONMENT) {
        int picture = pack->kind == FF_ASSET_IMAGE ? FF_IMAGE_SRGB : FF_ENVIRONMENT_PANORAMA;
        ff_json_integer(&json, "width", pack->textures.items[picture].width);
        ff_json_integer(&json, "height", pack->textures.items[picture].height);
    }
    if (is_z_up) {
        ff_json_string(&json, "up", "z");
    }
    write_counts(&json, pack);
    write_parts(&json, "parts", pack, false);
    write_joints(&json, pack);
    write_animations(&json, pack);
    ff_json_strings(&json, "variants", pack->variants.items, pack->variants.count);
    write_materials(&json, pack);
    write_parts(&json, "cameras", pack, true);
    write_ids(&json, pack);
    ff_json_strings(&json, "warnings", pack->warnings.items, pack->warnings.count);
    ff_json_end_object(&json);
    return !out->failed || ff_fail_memory(error);
}

// Meshes: each primitive becomes one of the pack's meshes.
#include <stdio.h>

#include "server/importer/gltf/accessors.h"
#include "server/importer/gltf/buffers.h"
#include "server/importer/gltf/draco.h"
#include "server/importer/gltf/readers.h"

enum { POINTS, LINES, LINE_LOOP, LINE_STRIP, TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN };
enum { MOST_JOINT_SETS = 8, JOINTS_A_SET = 4 };

typedef struct {
    ff_gltf *gltf;
    const cJSON *json, *attributes;
    ff_draco *draco;
    const cJSON *draco_attributes;
    ff_mesh mesh;
} primitive;

// The decoder reserves memory for what the header declares before it looks at the data.
static bool check_draco_header(ff_gltf *gltf, const cJSON *extension, ff_bytes data) {
    enum { MOST_ELEMENTS_A_BYTE = 1000 };
    uint32_t count = ff_draco_declared_count(data.data, data.size);
    if (!count) {
        return ff_gltf_fail(gltf, extension,
                            "has data that is no Draco mesh of version 2.2 or later");
    }
    if (count / MOST_ELEMENTS_A_BYTE > data.size) {
        return ff_gltf_fail(gltf, extension, "declares %u triangles or points in only %zu bytes",
                            count, data.size);
    }
    // Unwelded triangles have three points each.
    return ff_gltf_check(gltf, ff_import_limit(gltf->import, triangles, count / 3));
}

static void open_draco(primitive *part) {
    ff_gltf *gltf = part->gltf;
    const cJSON *extension = ff_gltf_extension(gltf, part->json, "KHR_draco_mesh_compression");
    const ff_gltf_view *view = extension ? ff_gltf_view_of(gltf, extension) : NULL;
    if (view && check_draco_header(gltf, extension, view->bytes)) {
        char reason[128];
        part->draco_attributes = ff_gltf_object(gltf, extension, "attributes");
        part->draco = ff_draco_create(view->bytes.data, view->bytes.size, reason, sizeof reason);
        if (!part->draco) {
            ff_gltf_fail(gltf, extension, "has data that cannot be decompressed: %s", reason);
        }
    }
}

static const ff_gltf_array *draco_attribute(primitive *part, const cJSON *index, uint32_t least,
                                            uint32_t most) {
    ff_gltf *gltf = part->gltf;
    uint32_t id = ff_gltf_integer(gltf, part->draco_attributes, index->string, 0);
    const ff_gltf_item *accessor = ff_gltf_follow(gltf, index, &gltf->accessors);
    ff_gltf_array *array = FF_GLTF_RECORDS(gltf, ff_gltf_array, 1);
    if (!accessor || !array) {
        return NULL;
    }
    if (!ff_draco_describe_attribute(part->draco, id, array) || array->components < least ||
        array->components > most) {
        ff_gltf_fail(gltf, index, "is not in the Draco data, or has the wrong type there");
    }
    array->normalized = ff_gltf_flag(gltf, accessor->json, "normalized");
    uint8_t *data = ff_gltf_allocate(gltf, array->count, array->stride, true);
    if (!data) {
        return NULL;
    }
    ff_draco_copy_attribute(part->draco, id, data);
    array->data = data;
    gltf->longest_array = FF_MAX(gltf->longest_array, array->count);
    return array;
}

// One of `attributes`, or of a morph target. NULL if it is absent.
static const ff_gltf_array *attribute(primitive *part, const cJSON *owner, const char *name,
                                      uint32_t least, uint32_t most) {
    const cJSON *index = ff_json_member(owner, name);
    bool compressed = index && part->draco && owner == part->attributes &&
                      ff_json_member(part->draco_attributes, name);
    const ff_gltf_array *array = compressed ? draco_attribute(part, index, least, most)
                                            : ff_gltf_accessor(part->gltf, index, least, most);
    if (array && array->count < part->mesh.vertex_count) {
        ff_gltf_fail(part->gltf, index, "has %u values for %u vertices", array->count,
                     part->mesh.vertex_count);
        return NULL;
    }
    return array;
}

static const ff_gltf_array *numbered(primitive *part, const char *kind, uint32_t number,
                                     uint32_t least, uint32_t most) {
    char name[32];
    snprintf(name, sizeof name, "%s_%u", kind, number);
    return attribute(part, part->attributes, name, least, most);
}

static const float *floats(primitive *part, const cJSON *owner, const char *name, uint32_t width) {
    return ff_gltf_floats(part->gltf, attribute(part, owner, name, width, 4), width);
}

// Colours and weights lie between 0 and 1, even where the file forgets to say "normalized".
static const float *fractions(ff_gltf *gltf, const ff_gltf_array *array) {
    if (!array) {
        return NULL;
    }
    ff_gltf_array normalized = *array;
    normalized.normalized = true;
    return ff_gltf_floats(gltf, &normalized, 4);
}

static void read_draco_triangles(primitive *part) {
    ff_gltf *gltf = part->gltf;
    size_t count = ff_draco_triangle_count(part->draco);
    ff_gltf_check(gltf, !gltf->failed && ff_import_limit(gltf->import, triangles, count));
    uint32_t *indices = FF_GLTF_ARRAY(gltf, uint32_t, 3 * count);
    if (indices) {
        ff_draco_copy_indices(part->draco, indices);
        part->mesh.indices = indices;
        part->mesh.index_count = (uint32_t)(3 * count);
    }
}

// Where a corner of an element of a loop, strip or fan is among its `count` vertices.
static size_t place_of(uint32_t mode, size_t element, size_t corner, size_t count) {
    switch (mode) {
    case TRIANGLE_STRIP:
        return element + (element % 2 && corner ? 3 - corner : corner);
    case TRIANGLE_FAN:
        return corner == 2 ? 0 : element + corner + 1;
    default:
        return (element + corner) % count;
    }
}

static void read_elements(primitive *part) {
    ff_gltf *gltf = part->gltf;
    ff_mesh *mesh = &part->mesh;
    uint32_t mode = ff_gltf_integer(gltf, part->json, "mode", TRIANGLES);
    if (mode > TRIANGLE_FAN) {
        ff_gltf_fail(gltf, part->json, "has the unknown mode %u", mode);
    }
    const cJSON *index = ff_json_member(part->json, "indices");
    const ff_gltf_array *array = ff_gltf_accessor(gltf, index, 1, 1);
    if (array && array->type == FF_GLTF_FLOAT) {
        ff_gltf_fail(gltf, index, "needs an accessor of integers");
    }
    mesh->topology = mode == POINTS ? FF_POINTS : mode < TRIANGLES ? FF_LINES : FF_TRIANGLES;
    size_t corners = ff_topology_corners(mesh->topology);
    size_t count = array ? array->count : mesh->vertex_count;
    bool is_list = mode == POINTS || mode == LINES || mode == TRIANGLES || count < corners;
    size_t elements = is_list ? count / corners : mode == LINE_LOOP ? count : count - corners + 1;
    ff_gltf_check(gltf, !gltf->failed && ff_import_limit(gltf->import, triangles, elements));
    const uint32_t *listed = ff_gltf_integers(gltf, array);
    uint32_t *unrolled = is_list ? NULL : FF_GLTF_ARRAY(gltf, uint32_t, elements * corners);
    for (size_t at = 0; unrolled && at < elements * corners; at++) {
        size_t place = place_of(mode, at / corners, at % corners, count);
        unrolled[at] = listed ? listed[place] : (uint32_t)place;
    }
    mesh->indices = is_list ? listed : unrolled;
    mesh->index_count = (uint32_t)(elements * corners);
}

// Makes one vertex's weights sum to 1, and returns its highest joint. A joint without weight may
// be anything in the file, so it becomes 0.
static uint32_t balance(uint16_t *joints, float *weights, size_t count) {
    double sum = 0;
    for (size_t at = 0; at < count; at++) {
        weights[at] = weights[at] > 0 && isfinite(weights[at]) ? weights[at] : 0;
        sum += weights[at];
    }
    uint32_t highest = 0;
    for (size_t at = 0; at < count; at++) {
        weights[at] = sum > 0 ? (float)(weights[at] / sum) : (float)(at == 0);
        joints[at] = sum > 0 && weights[at] > 0 ? joints[at] : 0;
        highest = FF_MAX(highest, joints[at]);
    }
    return highest;
}

// Returns how many joints a skin must have.
static uint32_t read_influences(primitive *part) {
    ff_gltf *gltf = part->gltf;
    const float *joint_sets[MOST_JOINT_SETS];
    const float *weight_sets[MOST_JOINT_SETS];
    uint32_t sets = 0;
    for (; sets < MOST_JOINT_SETS; sets++) {
        joint_sets[sets] = ff_gltf_floats(gltf, numbered(part, "JOINTS", sets, 4, 4), 4);
        weight_sets[sets] = fractions(gltf, numbered(part, "WEIGHTS", sets, 4, 4));
        if (!joint_sets[sets] || !weight_sets[sets]) {
            break;
        }
    }
    size_t width = JOINTS_A_SET * sets;
    uint16_t *joints = sets ? FF_GLTF_ARRAY(gltf, uint16_t, width * part->mesh.vertex_count) : NULL;
    float *weights = joints ? FF_GLTF_ARRAY(gltf, float, width * part->mesh.vertex_count) : NULL;
    if (!weights) {
        return 0;
    }
    uint32_t highest = 0;
    for (size_t vertex = 0; vertex < part->mesh.vertex_count; vertex++) {
        for (size_t at = 0; at < width; at++) {
            size_t from = JOINTS_A_SET * vertex + at % JOINTS_A_SET;
            float joint = joint_sets[at / JOINTS_A_SET][from];
            joints[width * vertex + at] =
                joint >= 0 && joint < UINT16_MAX ? (uint16_t)joint : UINT16_MAX;
            weights[width * vertex + at] = weight_sets[at / JOINTS_A_SET][from];
        }
        uint32_t joint = balance(joints + width * vertex, weights + width * vertex, width);
        highest = FF_MAX(highest, joint);
    }
    part->mesh.influences = (uint32_t)width;
    part->mesh.joints = joints;
    part->mesh.weights = weights;
    return highest + 1;
}

// Offsets of three channels leave alpha alone.
static const float *color_offsets(primitive *part, const cJSON *target) {
    const ff_gltf_array *array = attribute(part, target, "COLOR_0", 3, 4);
    const float *given = fractions(part->gltf, array);
    if (!given || array->components == 4) {
        return given;
    }
    size_t count = 4 * (size_t)part->mesh.vertex_count;
    float *offsets = FF_GLTF_ARRAY(part->gltf, float, count);
    for (size_t at = 0; offsets && at < count; at++) {
        offsets[at] = at % 4 == 3 ? 0 : given[at];
    }
    return offsets;
}

static void read_targets(primitive *part, const ff_gltf_material *material) {
    ff_mesh *mesh = &part->mesh;
    const cJSON *list = ff_gltf_list(part->gltf, part->json, "targets");
    ff_morph_target *targets =
        FF_GLTF_RECORDS(part->gltf, ff_morph_target, (size_t)cJSON_GetArraySize(list));
    mesh->targets.items = targets;
    FF_JSON_EACH(json, targets ? list : NULL) {
        ff_morph_target *target = &targets[mesh->targets.count++];
        target->positions = floats(part, json, "POSITION", 3);
        target->normals = mesh->normals ? floats(part, json, "NORMAL", 3) : NULL;
        target->tangents = mesh->tangents ? floats(part, json, "TANGENT", 3) : NULL;
        for (int set = 0; set < 2; set++) {
            char name[32];
            snprintf(name, sizeof name, "TEXCOORD_%u", material->uv_sets[set]);
            target->uvs[set] = mesh->uvs[set] ? floats(part, json, name, 2) : NULL;
        }
        target->colors = mesh->colors ? color_offsets(part, json) : NULL;
    }
}

static void read_variants(primitive *part) {
    ff_gltf *gltf = part->gltf;
    const cJSON *extension = ff_gltf_extension(gltf, part->json, "KHR_materials_variants");
    const cJSON *list = ff_gltf_list(gltf, extension, "mappings");
    size_t count = 0;
    FF_JSON_EACH(mapping, list) {
        count += (size_t)cJSON_GetArraySize(ff_gltf_list(gltf, mapping, "variants"));
    }
    ff_variant_mapping *mappings = FF_GLTF_RECORDS(gltf, ff_variant_mapping, count);
    part->mesh.variants.items = mappings;
    FF_JSON_EACH(mapping, mappings ? list : NULL) {
        const ff_gltf_material *material = ff_gltf_read_material(
            gltf,
            ff_gltf_follow(gltf, ff_gltf_require(gltf, mapping, "material"), &gltf->materials));
        const cJSON *indices = ff_gltf_list(gltf, mapping, "variants");
        FF_JSON_EACH(index, indices) {
            const ff_gltf_item *variant = ff_gltf_follow(gltf, index, &gltf->variants);
            if (variant && material) {
                mappings[part->mesh.variants.count++] = (ff_variant_mapping){
                    (uint32_t)(variant - gltf->variants.items), material->index};
            }
        }
    }
}

// False if there is nothing to draw, or on failure.
static bool read_primitive(primitive *part, ff_gltf_mesh *whole) {
    ff_gltf *gltf = part->gltf;
    ff_mesh *mesh = &part->mesh;
    open_draco(part);
    const ff_gltf_array *positions = attribute(part, part->attributes, "POSITION", 3, 3);
    if (!positions) {
        ff_gltf_warn(gltf, part->json, "has no POSITION, so it is left out");
        return false;
    }
    mesh->vertex_count = positions->count;
    if (part->draco && ff_draco_triangle_count(part->draco)) {
        read_draco_triangles(part);
    } else {
        read_elements(part);
    }
    const ff_gltf_material *material =
        ff_gltf_read_material(gltf, ff_gltf_member(gltf, part->json, "material", &gltf->materials));
    if (!material || !mesh->index_count) {
        return false;
    }
    mesh->material = material->index;
    mesh->positions = ff_gltf_floats(gltf, positions, 3);
    mesh->normals = floats(part, part->attributes, "NORMAL", 3);
    if (mesh->normals) {
        mesh->tangents =
            ff_gltf_floats(gltf, attribute(part, part->attributes, "TANGENT", 3, 4), 4);
    }
    for (int set = 0; set < 2; set++) {
        mesh->uvs[set] =
            ff_gltf_floats(gltf, numbered(part, "TEXCOORD", material->uv_sets[set], 2, 3), 2);
    }
    if (!gltf->import->job->unpainted) {
        mesh->colors = fractions(gltf, numbered(part, "COLOR", 0, 3, 4));
    }
    uint32_t joints_needed = read_influences(part);
    read_targets(part, material);
    read_variants(part);
    whole->joints_needed = FF_MAX(whole->joints_needed, joints_needed);
    whole->target_count = FF_MAX(whole->target_count, mesh->targets.count);
    return !gltf->failed;
}

// Elements are numbered through the whole glTF mesh, so that a part and a number name just one.
static void number_elements(primitive *part, uint32_t *next) {
    size_t count = part->mesh.index_count / ff_topology_corners(part->mesh.topology);
    uint32_t *numbers = *next ? FF_GLTF_ARRAY(part->gltf, uint32_t, count) : NULL;
    for (uint32_t at = 0; numbers && at < count; at++) {
        numbers[at] = *next + at;
    }
    part->mesh.source_elements = numbers;
    *next += (uint32_t)count;
}

const ff_gltf_mesh *ff_gltf_read_mesh(ff_gltf *gltf, ff_gltf_item *item) {
    ff_gltf_mesh *whole = item && !item->made ? FF_GLTF_RECORDS(gltf, ff_gltf_mesh, 1) : NULL;
    const cJSON *primitives = whole ? ff_gltf_list(gltf, item->json, "primitives") : NULL;
    if (whole) {
        whole->first = (uint32_t)gltf->import->meshes.count;
        item->made = whole;
    }
    uint32_t next_element = 0;
    FF_JSON_EACH(json, primitives) {
        primitive part = {gltf, json, ff_gltf_object(gltf, json, "attributes")};
        if (!gltf->failed && read_primitive(&part, whole)) {
            number_elements(&part, &next_element);
            ff_mesh *added = gltf->failed ? NULL : ff_import_add_mesh(gltf->import);
            if (added) {
                *added = part.mesh;
                whole->count++;
            }
            ff_gltf_check(gltf, added != NULL);
        }
        ff_draco_destroy(&part.draco);
    }
    return item && !gltf->failed ? item->made : NULL;
}

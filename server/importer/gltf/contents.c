// What nodes carry: meshes with their weights, skins and instances; lights; cameras.
#include "server/importer/gltf/accessors.h"
#include "server/importer/gltf/readers.h"

// These have room for all of the file's, and fill in the order of first use.
typedef struct {
    ff_gltf *gltf;
    ff_skin *skins;
    ff_model_light *lights;
    ff_model_camera *cameras;
} contents;

static const float *finite_floats(ff_gltf *gltf, const cJSON *index, uint32_t width, size_t count) {
    const ff_gltf_array *array = ff_gltf_accessor(gltf, index, width, width);
    if (array && array->count < count) {
        ff_gltf_fail(gltf, index, "has %u values instead of %zu", array->count, count);
    }
    const float *values = ff_gltf_floats(gltf, array, width);
    if (values && !ff_floats_are_finite(values, count * width)) {
        ff_gltf_fail(gltf, index, "has a value that is infinite or not a number");
    }
    return gltf->failed ? NULL : values;
}

static void read_skin(ff_gltf *gltf, const cJSON *json, ff_skin *skin) {
    const cJSON *list = ff_gltf_list(gltf, json, "joints");
    size_t count = (size_t)cJSON_GetArraySize(list);
    const float *matrices =
        finite_floats(gltf, ff_json_member(json, "inverseBindMatrices"), 16, count);
    uint32_t *joints = FF_GLTF_RECORDS(gltf, uint32_t, count);
    ff_affine *inverse_bind = FF_GLTF_RECORDS(gltf, ff_affine, count);
    size_t at = 0;
    FF_JSON_EACH(index, list) {
        const ff_gltf_item *node = ff_gltf_follow(gltf, index, &gltf->nodes);
        if (!node) {
            return;
        }
        double columns[16];
        for (size_t part = 0; part < 16 && matrices; part++) {
            columns[part] = matrices[16 * at + part];
        }
        joints[at] = gltf->node_places[node - gltf->nodes.items];
        inverse_bind[at++] = matrices ? ff_gltf_affine(columns) : FF_IDENTITY;
    }
    *skin = (ff_skin){{joints, count}, {inverse_bind, count}};
}

static void attach_skin(contents *all, const cJSON *json, uint32_t joints_needed,
                        ff_model_node *node) {
    ff_gltf *gltf = all->gltf;
    ff_gltf_item *item = ff_gltf_member(gltf, json, "skin", &gltf->skins);
    if (!item || !joints_needed) {
        return;
    }
    if (!item->made) {
        item->made = &all->skins[gltf->import->pack.skins.count++];
        read_skin(gltf, item->json, item->made);
    }
    const ff_skin *skin = item->made;
    if (skin->joints.count < joints_needed) {
        ff_gltf_fail(gltf, json, "has a mesh that uses joint %u, but its skin has %zu joints",
                     joints_needed - 1, skin->joints.count);
    }
    node->skin = (uint32_t)(skin - all->skins);
}

static ff_floats read_weights(ff_gltf *gltf, const cJSON *node, const cJSON *mesh, size_t count) {
    const cJSON *list = ff_gltf_list(gltf, node, "weights");
    list = list ? list : ff_gltf_list(gltf, mesh, "weights");
    float *weights = count ? FF_GLTF_ARRAY(gltf, float, count) : NULL;
    const cJSON *weight = list && weights ? list->child : NULL;
    for (size_t at = 0; at < count && weight; at++, weight = weight->next) {
        weights[at] = ff_gltf_float(weight->valuedouble);
    }
    return (ff_floats){weights, count};
}

static void read_instances(ff_gltf *gltf, const cJSON *json, ff_model_node *node) {
    const cJSON *extension = ff_gltf_extension(gltf, json, "EXT_mesh_gpu_instancing");
    const cJSON *attributes = ff_gltf_object(gltf, extension, "attributes");
    const ff_gltf_array *first =
        ff_gltf_accessor(gltf, attributes ? attributes->child : NULL, 1, 16);
    if (!first || !ff_gltf_check(gltf, ff_import_limit(gltf->import, instances, first->count))) {
        return;
    }
    size_t count = first->count;
    const float *positions =
        finite_floats(gltf, ff_json_member(attributes, "TRANSLATION"), 3, count);
    const float *rotations = finite_floats(gltf, ff_json_member(attributes, "ROTATION"), 4, count);
    const float *scales = finite_floats(gltf, ff_json_member(attributes, "SCALE"), 3, count);
    ff_affine *instances = FF_GLTF_ARRAY(gltf, ff_affine, count);
    for (size_t at = 0; instances && at < count; at++) {
        double rotation[4] = {0, 0, 0, 1};
        for (size_t part = 0; part < 4 && rotations; part++) {
            rotation[part] = rotations[4 * at + part];
        }
        instances[at] =
            ff_affine_compose(positions ? ff_vec3_of(positions + 3 * at) : FF_VEC3(0, 0, 0),
                              rotation, scales ? ff_vec3_of(scales + 3 * at) : FF_VEC3(1, 1, 1));
    }
    node->instances.items = instances;
    node->instances.count = count;
    node->mesh_count = count ? node->mesh_count : 0;
}

static void attach_mesh(contents *all, const cJSON *json, ff_model_node *node) {
    ff_gltf *gltf = all->gltf;
    ff_gltf_item *item = ff_gltf_member(gltf, json, "mesh", &gltf->meshes);
    const ff_gltf_mesh *mesh = ff_gltf_read_mesh(gltf, item);
    if (mesh) {
        node->first_mesh = mesh->first;
        node->mesh_count = mesh->count;
        node->weights = read_weights(gltf, json, item->json, mesh->target_count);
        attach_skin(all, json, mesh->joints_needed, node);
        read_instances(gltf, json, node);
    }
}

static ff_model_light read_light(ff_gltf *gltf, const cJSON *json) {
    static const char *const types[] = {"directional", "point", "spot", NULL};
    ff_gltf_require(gltf, json, "type");
    ff_model_light light = {(ff_light_type)ff_gltf_choice(gltf, json, "type", types)};
    double color[3] = {1, 1, 1};
    ff_gltf_numbers(gltf, json, "color", color, 3);
    for (int channel = 0; channel < 3; channel++) {
        light.color[channel] = ff_gltf_float(fmax(color[channel], 0));
    }
    light.intensity = ff_gltf_float(fmax(ff_gltf_number(gltf, json, "intensity", 1), 0));
    light.range = ff_gltf_float(fmax(ff_gltf_number(gltf, json, "range", 0), 0));
    const cJSON *spot = ff_gltf_object(gltf, json, "spot");
    double outer = fmin(fmax(ff_gltf_number(gltf, spot, "outerConeAngle", M_PI_4), 0), M_PI_2);
    double inner = fmin(fmax(ff_gltf_number(gltf, spot, "innerConeAngle", 0), 0), outer);
    light.outer_angle = (float)(outer / ff_radians(1));
    light.inner_angle = (float)(inner / ff_radians(1));
    return light;
}

static void attach_light(contents *all, const cJSON *json, ff_model_node *node) {
    ff_gltf *gltf = all->gltf;
    const cJSON *extension = ff_gltf_extension(gltf, json, "KHR_lights_punctual");
    ff_gltf_item *item = ff_gltf_member(gltf, extension, "light", &gltf->lights);
    if (item && !item->made) {
        ff_model_light *light = &all->lights[gltf->import->pack.lights.count++];
        *light = read_light(gltf, item->json);
        item->made = light;
    }
    node->light = item ? (uint32_t)((ff_model_light *)item->made - all->lights) : FF_NO_INDEX;
}

// False if no picture could be taken with it.
static bool read_camera(ff_gltf *gltf, const cJSON *json, ff_model_camera *camera) {
    static const char *const types[] = {"perspective", "orthographic", NULL};
    int type = ff_gltf_choice(gltf, json, "type", types);
    const cJSON *lens = ff_gltf_object(gltf, json, types[type]);
    *camera = (ff_model_camera){.orthographic = type == 1,
                                .fov_y = ff_gltf_number(gltf, lens, "yfov", 0) / ff_radians(1),
                                .view_height = 2 * fabs(ff_gltf_number(gltf, lens, "ymag", 0)),
                                .near = fmax(ff_gltf_number(gltf, lens, "znear", 0), 0),
                                .far = fmax(ff_gltf_number(gltf, lens, "zfar", 0), 0)};
    bool sees =
        camera->orthographic ? camera->view_height > 0 : camera->fov_y > 0 && camera->fov_y < 180;
    return sees && isfinite(camera->fov_y + camera->view_height) &&
           (camera->far == 0 || camera->far > camera->near);
}

static void attach_camera(contents *all, const cJSON *json, ff_model_node *node) {
    ff_gltf *gltf = all->gltf;
    ff_gltf_item *item = ff_gltf_member(gltf, json, "camera", &gltf->cameras);
    if (item && !item->made) {
        ff_model_camera *camera = &all->cameras[gltf->import->pack.cameras.count];
        if (!read_camera(gltf, item->json, camera)) {
            ff_gltf_warn(gltf, item->json, "has an impossible lens, so it is left out");
            return;
        }
        gltf->import->pack.cameras.count++;
        item->made = camera;
    }
    node->camera = item ? (uint32_t)((ff_model_camera *)item->made - all->cameras) : FF_NO_INDEX;
}

void ff_gltf_read_contents(ff_gltf *gltf) {
    ff_import *import = gltf->import;
    contents all = {gltf, FF_GLTF_RECORDS(gltf, ff_skin, gltf->skins.count),
                    FF_GLTF_RECORDS(gltf, ff_model_light, gltf->lights.count),
                    FF_GLTF_RECORDS(gltf, ff_model_camera, gltf->cameras.count)};
    import->pack.skins.items = all.skins;
    import->pack.lights.items = all.lights;
    import->pack.cameras.items = all.cameras;
    uint64_t instances = 0;
    for (size_t at = 0; at < gltf->nodes.count && !gltf->failed; at++) {
        const cJSON *json = gltf->nodes.items[at].json;
        ff_model_node *node = &import->nodes.items[gltf->node_places[at]];
        if (!node->hidden) {
            attach_mesh(&all, json, node);
            attach_light(&all, json, node);
            attach_camera(&all, json, node);
            instances += node->instances.count;
            ff_gltf_check(gltf, !gltf->failed && ff_import_limit(import, instances, instances));
        }
    }
    if (!gltf->nodes.count && gltf->meshes.count) {
        ff_import_warn(import, "the file has meshes but no node that places them");
    }
}

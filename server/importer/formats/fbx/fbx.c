// FBX 2011 and later: the scene and its nodes.
#include <stdlib.h>

#include "server/importer/formats/builder/sides.h"
#include "server/importer/formats/fbx/readers.h"
#include "server/importer/formats/formats.h"

enum { HEAD_SIZE = 4096, FIRST_VERSION = 7000 };

static bool recognises(ff_bytes content) {
    ff_bytes head =
        ff_scan_trim(ff_scan_skip_bom((ff_bytes){content.data, FF_MIN(content.size, HEAD_SIZE)}));
    return ff_fbx_is_binary(content) ||
           ((ff_scan_holds(head, 1, ";") || ff_scan_holds(head, strlen("FBX"), "FBX")) &&
            ff_scan_holds(head, HEAD_SIZE, "FBXHeaderExtension"));
}

static bool read_header(ff_fbx *file) {
    const ff_fbx_record *header = ff_fbx_child(file->root, "FBXHeaderExtension");
    double version = ff_fbx_number(ff_fbx_child(header, "FBXVersion"), 0, FIRST_VERSION);
    file->from_blender =
        ff_scan_holds(ff_fbx_child_text(header, "Creator"), strlen("Blender"), "Blender");
    return version >= FIRST_VERSION ||
           ff_fail(file->import->error, FF_ERR_UNSUPPORTED,
                   "the FBX file has version %.0f: export it as FBX 2011 or later", version);
}

// From the file's unit and axes to metres with Y up.
static ff_affine read_convention(ff_fbx *file) {
    static const char *const keys[3][2] = {
        {"CoordAxis", "CoordAxisSign"}, {"UpAxis", "UpAxisSign"}, {"FrontAxis", "FrontAxisSign"}};
    const ff_fbx_object settings = {
        .properties = ff_fbx_child(ff_fbx_child(file->root, "GlobalSettings"), "Properties70")};
    double centimetres = ff_fbx_scalar(&settings, "UnitScaleFactor", 1);
    file->unit = (centimetres > 0 && isfinite(centimetres) ? centimetres : 1) / 100;
    ff_affine matrix = {0};
    for (int at = 0; at < 9; at++) {
        int row = at / 3;
        if (ff_fbx_scalar(&settings, keys[row][0], row) == at % 3) {
            matrix.rows[row][at % 3] = copysign(1, ff_fbx_scalar(&settings, keys[row][1], 1));
        }
    }
    matrix = ff_affine_determinant(&matrix) != 0 ? matrix : FF_IDENTITY;
    file->up = FF_VEC3(matrix.rows[1][0], matrix.rows[1][1], matrix.rows[1][2]);
    ff_affine_append(&matrix, ff_affine_stretch(FF_VEC3(file->unit, file->unit, file->unit)));
    return matrix;
}

// A name that is taken gets a number, as in "Cube001". `taken` leads to each one's last number.
static const char *unique_name(ff_fbx *file, ff_map *taken, const char *name) {
    unsigned *last = ff_map_get(taken, FF_KEY(name));
    const char *unique = name;
    while (unique && last && ff_map_get(taken, FF_KEY(unique))) {
        unique = ff_arena_printf(&file->scratch, "%s%03u", name, ++*last);
    }
    last = unique ? FF_NEW(&file->scratch, unsigned, 1) : NULL;
    return (last && ff_map_put(taken, FF_KEY(unique), last)) || ff_fail_memory(file->import->error)
               ? unique
               : NULL;
}

// One with no name is called after its parent.
static const ff_fbx_model *add_model(ff_fbx *file, ff_map *names, ff_fbx_object *object,
                                     const ff_fbx_model *parent) {
    const char *name = unique_name(file, names,
                                   *object->name ? object->name
                                   : parent      ? parent->name
                                                 : "RootNode");
    ff_fbx_model *model = name && ff_import_limit(file->import, nodes, file->models.count + 1)
                              ? FF_FBX_NEW(file, ff_fbx_model, 1)
                              : NULL;
    ff_fbx_model **place = model ? ff_array_push(&file->models) : NULL;
    if (!place) {
        (void)(model && ff_fail_memory(file->import->error));
        return NULL;
    }
    *model = (ff_fbx_model){object, parent, .name = name, .depth = parent ? parent->depth + 1 : 1};
    object->made = *place = model;
    ff_fbx_model_read(model);
    ff_fbx_model_settle(model);
    return model;
}

// A model with several parents belongs to the first.
// NOLINTNEXTLINE(misc-no-recursion): FF_MOST_NODE_DEPTH deep
static bool add_models(ff_fbx *file, ff_map *names, const ff_fbx_model *parent) {
    const ff_fbx_object *owner = parent ? parent->object : &file->scene;
    FF_FBX_SOURCES(link, owner) {
        if (link->property.size || !ff_fbx_is(link->source, "Model", NULL) || link->source->made) {
            continue;
        }
        if (parent && parent->depth == FF_MOST_NODE_DEPTH) {
            return ff_import_refuse(file->import, "the FBX file's nodes lie over %d deep",
                                    FF_MOST_NODE_DEPTH);
        }
        const ff_fbx_model *model = add_model(file, names, link->source, parent);
        if (!model || !add_models(file, names, model)) {
            return false;
        }
    }
    return true;
}

// Of a group of levels of detail, only the first shows.
static bool is_invisible(const ff_fbx_model *model) {
    const ff_fbx_object *owner = model->parent ? model->parent->object : NULL;
    return ff_fbx_scalar(model->object, "Visibility", 1) == 0 ||
           ff_fbx_scalar(model->object, "Show", 1) == 0 ||
           (ff_fbx_is(owner, "Model", "LodGroup") &&
            ff_fbx_source(owner, "Model", NULL) != model->object);
}

static bool add_node(ff_fbx *file, ff_fbx_model *model, uint32_t top) {
    const ff_fbx_object *target = ff_fbx_source_at(model->object, "LookAtProperty");
    if (ff_fbx_is(target, "Model", NULL) && !ff_affine_equals(&model->facing, &FF_IDENTITY)) {
        model->target = target->made;
    }
    ff_affine matrix = ff_fbx_model_transform(model, file->up, 0);
    model->node = ff_builder_add_node(&file->builder, model->name,
                                      model->parent ? model->parent->node : top, &matrix);
    if (model->node == FF_NO_INDEX) {
        return false;
    }
    ff_model_node *nodes = file->import->nodes.items;
    nodes[model->node].invisible = is_invisible(model);
    if (model->parent && nodes[model->parent->node].invisible && !nodes[model->node].invisible &&
        ff_fbx_scalar(model->object, "Visibility Inheritance", 1) == 0) {
        ff_import_warn(file->import,
                       "\"%s\" is hidden with its parent, though the file says otherwise",
                       model->name);
    }
    return true;
}

static bool add_content(ff_fbx *file, const ff_fbx_model *model) {
    const ff_fbx_object *camera = ff_fbx_source(model->object, "NodeAttribute", "Camera");
    const ff_fbx_object *light = ff_fbx_source(model->object, "NodeAttribute", "Light");
    bool done = camera ? ff_fbx_add_camera(file, model, camera)
                       : !light || ff_fbx_add_light(file, model, light);
    FF_FBX_SOURCES(link, model->object) {
        done = done && (!ff_fbx_is(link->source, "Geometry", NULL) ||
                        ff_fbx_add_meshes(file, model, link->source));
    }
    return done;
}

static bool add_scene(ff_fbx *file) {
    ff_affine convention = read_convention(file);
    uint32_t top = ff_builder_add_node(&file->builder, "", FF_NO_INDEX, &convention);
    ff_map names = {0};
    bool done = top != FF_NO_INDEX && unique_name(file, &names, "RootNode") &&
                add_models(file, &names, NULL);
    ff_map_free(&names);
    for (size_t at = 0; done && at < file->models.count; at++) {
        done = add_node(file, file->models.items[at], top);
    }
    for (size_t at = 0; done && at < file->models.count; at++) {
        done = add_content(file, file->models.items[at]) || ff_import_excuse(file->import);
    }
    return done;
}

static bool read_fbx(ff_import *import) {
    ff_fbx file = {import, FF_BUILDER(import)};
    file.root = ff_fbx_parse(import, &file.scratch);
    bool done = file.root && read_header(&file) && ff_fbx_read_objects(&file) &&
                ff_fbx_list_videos(&file) && add_scene(&file) &&
                ff_builder_separate_sides(&file.builder) &&
                (ff_fbx_add_animations(&file) || ff_import_excuse(import));
    free(file.models.items);
    free(file.morphings.items);
    ff_map_free(&file.videos);
    ff_arena_free(&file.scratch);
    return ff_builder_finish(&file.builder, done);
}

const ff_file_format ff_format_fbx = {.name = "FBX",
                                      .extensions = "fbx",
                                      .is_model = true,
                                      .recognises = recognises,
                                      .read = read_fbx};

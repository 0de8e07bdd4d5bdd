// The shapes and the mesh files that a robot's visuals show.
#include <strings.h>

#include "protocol/pack/shapes.h"
#include "protocol/paths/paths.h"
#include "server/importer/formats/scan.h"
#include "server/importer/urdf/robot.h"

// The rest of `text` if it begins with `start`; else NULL.
static const char *after(const char *text, const char *start) {
    return strncasecmp(text, start, strlen(start)) == 0 ? text + strlen(start) : NULL;
}

// From the robot's folder and then from each above it.
static bool find_upwards(ff_import *import, const char *path, ff_file *file) {
    ff_buffer route = {0};
    bool sound = true;
    for (const char *folders = import->file.path; sound && folders && !file->path;
         folders = strchr(folders + (*folders != '\0'), '/')) {
        size_t steps = route.size;
        ff_buffer_append(&route, path, strlen(path) + 1);
        sound = route.failed ? ff_fail_memory(import->error)
                             : ff_import_find_exactly(import, (const char *)route.data, file);
        ff_buffer_truncate(&route, steps);
        ff_buffer_append_text(&route, "../");
    }
    ff_buffer_free(&route);
    return sound;
}

// A package's folder has its name, or else is one that holds the robot.
bool ff_robot_find(ff_robot *robot, const char *reference, ff_file *file) {
    ff_import *import = robot->import;
    const char *package = after(reference, "package://");
    package = package ? package : after(reference, "model://");
    package = package ? package + strspn(package, "/") : NULL;
    const char *within = package ? strchr(package, '/') : NULL;
    *file = (ff_file){0};
    if (within && !(find_upwards(import, package, file) && find_upwards(import, within, file))) {
        return false;
    }
    const char *path = package ? package : after(reference, "file://");
    return file->path || ff_import_find(import, path ? path : reference, file);
}

static const ff_visual_content *make_shape(ff_import *import, ff_urdf_geometry geometry) {
    static const ff_shape shapes[] = {[FF_URDF_BOX] = FF_SHAPE_BOX,
                                      [FF_URDF_SPHERE] = FF_SHAPE_SPHERE,
                                      [FF_URDF_CYLINDER] = FF_SHAPE_CYLINDER};
    static const ff_model_node node = {.mesh_count = 1};
    // Round shapes are built along Y, and a URDF's lie along Z.
    static const ff_placed_meshes placed = {{{{1, 0, 0, 0}, {0, 0, -1, 0}, {0, 1, 0, 0}}}, &node};
    ff_visual_content *content = FF_IMPORT_NEW(import, ff_visual_content, 1);
    ff_mesh *mesh = content ? FF_IMPORT_NEW(import, ff_mesh, 1) : NULL;
    ff_mesh built;
    if (!mesh || !ff_shape_build(shapes[geometry], &import->arena, &built, import->error)) {
        return NULL;
    }
    *mesh = (ff_mesh){.vertex_count = built.vertex_count,
                      .index_count = built.index_count,
                      .material = FF_NO_INDEX,
                      .indices = built.indices,
                      .positions = built.positions,
                      .normals = built.normals,
                      .uvs = {built.uvs[0]}};
    *content = (ff_visual_content){{&placed, 1}, mesh};
    return content;
}

// A Collada file's reader turns it so that Y is up. ROS takes its coordinates as they are.
static ff_affine undo_up_axis(ff_bytes file) {
    static const char tag[] = "<up_axis>";
    const uint8_t *found = ff_scan_holds(ff_skip_xml_prolog(file), strlen("<COLLADA"), "<COLLADA")
                               ? memmem(file.data, file.size, tag, strlen(tag))
                               : NULL;
    ff_bytes axis =
        found ? ff_scan_trim(ff_scan_skip(file, (size_t)(found - file.data) + strlen(tag)))
              : (ff_bytes){0};
    if (axis.size && *axis.data == 'Z') {
        return (ff_affine){{{1, 0, 0, 0}, {0, 0, -1, 0}, {0, 1, 0, 0}}};
    }
    return axis.size && *axis.data == 'X' ? (ff_affine){{{0, 1, 0, 0}, {-1, 0, 0, 0}, {0, 0, 1, 0}}}
                                          : FF_IDENTITY;
}

// Of the model that the import holds for now, in its rest pose.
static const ff_visual_content *flatten(ff_import *import) {
    if (!import->nodes.count) {
        ff_model_node *only = ff_import_add_node(import, "", FF_NO_INDEX);
        if (!only) {
            return NULL;
        }
        only->mesh_count = (uint32_t)import->meshes.count;
    }
    ff_visual_content *content = FF_IMPORT_NEW(import, ff_visual_content, 1);
    ff_placed_meshes *placed = FF_IMPORT_NEW(import, ff_placed_meshes, import->nodes.count);
    if (!content || !placed) {
        return NULL;
    }
    ff_affine root = undo_up_axis(import->file.bytes);
    for (size_t at = 0; at < import->nodes.count; at++) {
        ff_model_node *node = &import->nodes.items[at];
        bool is_root = node->parent == FF_NO_INDEX;
        ff_affine own = node->has_matrix
                            ? node->matrix
                            : ff_affine_compose(node->position, node->rotation, node->scale);
        node->invisible |= !is_root && import->nodes.items[node->parent].invisible;
        node->mesh_count = node->hidden || node->invisible ? 0 : node->mesh_count;
        placed[at] = (ff_placed_meshes){
            ff_affine_multiply(is_root ? &root : &placed[node->parent].to_visual, &own), node};
    }
    *content = (ff_visual_content){
        {placed, import->nodes.count}, import->meshes.items, import->materials.items};
    return content;
}

static bool check_kind(const ff_import *import) {
    return import->kind == FF_ASSET_MODEL || ff_import_refuse(import, "it is not a model");
}

// Its reader finds the import empty, as if the file were the upload.
static const ff_visual_content *read_file(ff_robot *robot, ff_file file) {
    ff_import *import = robot->import;
    if (ff_urdf_recognises(file.bytes) || ff_path_has_extension(file.path, FF_URDF_EXTENSIONS)) {
        ff_error_set(import->error, FF_ERR_BAD_ASSET, "it is a robot itself");
        return NULL;
    }
    const ff_import outer = *import;
    import->file = file;
    memset(&import->meshes, 0, sizeof import->meshes);
    memset(&import->materials, 0, sizeof import->materials);
    memset(&import->nodes, 0, sizeof import->nodes);
    const ff_visual_content *content =
        robot->read_mesh(import) && check_kind(import) ? flatten(import) : NULL;
    bool kept = ff_import_adopt(import, import->meshes.items);
    kept &= ff_import_adopt(import, import->materials.items);
    kept &= ff_import_adopt(import, import->nodes.items);
    import->file = outer.file;
    import->meshes = outer.meshes;
    import->materials = outer.materials;
    import->nodes = outer.nodes;
    import->pack = outer.pack;
    return kept ? content : NULL;
}

static bool find_mesh(ff_robot *robot, const char *link, const char *reference, ff_file *file) {
    return ff_robot_find(robot, reference, file) &&
           (file->path ||
            ff_import_refuse(robot->import,
                             "the mesh %.200s of the link \"%.120s\" is missing; zip the URDF file "
                             "with its meshes",
                             reference, link));
}

const ff_visual_content *ff_robot_content(ff_robot *robot, const char *link,
                                          const ff_urdf_visual *visual) {
    ff_import *import = robot->import;
    ff_file file = {0};
    if (visual->geometry == FF_URDF_MESH && !find_mesh(robot, link, visual->filename, &file)) {
        return NULL;
    }
    const uintptr_t key[] = {visual->geometry, (uintptr_t)file.path};
    const ff_visual_content *content = ff_map_get(&robot->contents, key, sizeof key);
    if (content) {
        return content;
    }
    content = file.path ? read_file(robot, file) : make_shape(import, visual->geometry);
    if (!content && file.path) {
        ff_error cause = *import->error;
        ff_error_set(import->error, cause.code, "the mesh %.200s of the link \"%.120s\": %s",
                     file.path, link, cause.detail);
    }
    return content && (ff_map_put(&robot->contents, key, sizeof key, (void *)content) ||
                       ff_fail_memory(import->error))
               ? content
               : NULL;
}

// A link's visuals as nodes, meshes and materials of the import.
#include "server/importer/formats/geometry.h"
#include "server/importer/urdf/robot.h"

// Leaves `key` in the robot's map for the material that was added last.
static bool remember(ff_robot *robot, const void *key, size_t size, uint32_t *index) {
    uintptr_t count = robot->import->materials.count;
    *index = (uint32_t)count - 1;
    return ff_map_put(&robot->materials, key, size, (void *)count) ||
           ff_fail_memory(robot->import->error);
}

static bool recall(const ff_robot *robot, const void *key, size_t size, uint32_t *index) {
    *index = (uint32_t)(uintptr_t)ff_map_get(&robot->materials, key, size) - 1;
    return *index != FF_NO_INDEX;
}

static bool add_texture(ff_robot *robot, ff_material *material, const char *reference) {
    ff_file image;
    if (!ff_robot_find(robot, reference, &image)) {
        return false;
    }
    if (!image.path) {
        ff_import_warn(robot->import, "the texture %s is missing from the upload", reference);
    }
    return !image.path || ff_import_map_bytes(robot->import, material, FF_MAP_COLOR, image);
}

// `from` may be NULL. Files repeat a definition for each link, and that is one material.
static bool use_robots_material(ff_robot *robot, const ff_urdf_material *from, uint32_t *index) {
    ff_import *import = robot->import;
    const char *key = !from ? ""
                            : ff_arena_printf(&import->arena, "%a %a %a %a %s\n%s", from->color[0],
                                              from->color[1], from->color[2], from->color[3],
                                              from->name, from->texture ? from->texture : "");
    if (!key) {
        return ff_fail_memory(import->error);
    }
    if (recall(robot, FF_KEY(key), index)) {
        return true;
    }
    ff_material *material = ff_add_plain_material(import, false);
    if (material && from) {
        material->name = from->name;
        memcpy(material->surface.color, from->color, sizeof from->color);
        material->surface.alpha_mode = from->color[3] < 1 ? FF_ALPHA_BLEND : FF_ALPHA_OPAQUE;
    }
    return material && (!from || !from->texture || add_texture(robot, material, from->texture)) &&
           remember(robot, FF_KEY(key), index);
}

static bool use_meshs_material(ff_robot *robot, const ff_material *from, uint32_t *index) {
    uintptr_t key = (uintptr_t)from;
    if (recall(robot, &key, sizeof key, index)) {
        return true;
    }
    ff_material *material = ff_import_add_material(robot->import, "");
    if (material) {
        *material = *from;
    }
    return material && remember(robot, &key, sizeof key, index);
}

// Whether it is what a reader gives a surface for which its file has no material.
static bool is_plain(ff_import *import, const ff_material *material) {
    const ff_material *plain = ff_add_plain_material(import, false);
    import->materials.count -= plain != NULL;
    return plain && !material->maps[FF_MAP_COLOR].texture &&
           memcmp((const void *)&plain->surface, (const void *)&material->surface,
                  sizeof plain->surface) == 0;
}

// As in RViz, a mesh file's own materials win over the visual's.
static bool add_mesh(ff_robot *robot, const ff_visual_content *content, const ff_mesh *from,
                     const ff_urdf_material *material) {
    ff_import *import = robot->import;
    const ff_material *own =
        from->material == FF_NO_INDEX ? NULL : &content->materials[from->material];
    uint32_t index;
    if (!(own && !is_plain(import, own) ? use_meshs_material(robot, own, &index)
                                        : use_robots_material(robot, material, &index))) {
        return false;
    }
    ff_mesh *mesh = ff_import_spend(import, 1, sizeof *mesh) ? ff_import_add_mesh(import) : NULL;
    if (!mesh) {
        return false;
    }
    *mesh = *from;
    mesh->material = index;
    mesh->influences = 0;
    mesh->joints = NULL;
    mesh->weights = NULL;
    memset(&mesh->targets, 0, sizeof mesh->targets);
    memset(&mesh->variants, 0, sizeof mesh->variants);
    return true;
}

static const ff_urdf_material *resolve_material(ff_robot *robot, const ff_outlined_visual *visual) {
    const ff_urdf_material *material = visual->material;
    if (!material || material->has_color || material->texture) {
        return material;
    }
    const ff_urdf_material *named =
        *material->name ? ff_map_get(&robot->outline.materials, FF_KEY(material->name)) : NULL;
    if (!named && *material->name) {
        ff_import_warn(robot->import, "the material \"%.120s\" is not defined in the URDF file",
                       material->name);
    }
    return named;
}

static bool add_visual(ff_robot *robot, const ff_outlined_link *link, size_t index,
                       uint32_t link_node) {
    ff_import *import = robot->import;
    const ff_outlined_visual *outlined = &robot->outline.visuals.items[link->first_visual + index];
    ff_urdf_visual visual;
    if (!ff_urdfdom_visual(robot->parsed, link->name, index, &visual)) {
        return ff_import_refuse(import, "the visual on line %zu of the URDF file cannot be read",
                                outlined->line);
    }
    const ff_visual_content *content = ff_robot_content(robot, link->name, &visual);
    const ff_urdf_material *material = resolve_material(robot, outlined);
    ff_affine to_link = ff_urdf_origin_matrix(
        &visual.origin, FF_VEC3(visual.size[0], visual.size[1], visual.size[2]));
    for (size_t at = 0; content && at < content->placed.count; at++) {
        const ff_model_node *from = content->placed.items[at].node;
        ff_affine matrix = ff_affine_multiply(&to_link, &content->placed.items[at].to_visual);
        if (!from->mesh_count) {
            continue;
        }
        if (!ff_urdf_matrix_in_range(&matrix)) {
            return ff_import_refuse(import, "the visual on line %zu of the URDF file is too large",
                                    outlined->line);
        }
        ff_model_node *node = ff_import_add_node(import, "", link_node);
        if (!node) {
            return false;
        }
        ff_import_set_matrix(node, &matrix);
        node->instances = from->instances;
        node->first_mesh = (uint32_t)import->meshes.count;
        node->mesh_count = from->mesh_count;
        for (size_t mesh = 0; mesh < from->mesh_count; mesh++) {
            if (!add_mesh(robot, content, &content->meshes[from->first_mesh + mesh], material)) {
                return false;
            }
        }
    }
    return content != NULL;
}

bool ff_robot_add_visuals(ff_robot *robot, const ff_outlined_link *link, uint32_t node) {
    for (size_t index = 0; index < link->visual_count; index++) {
        if (!add_visual(robot, link, index, node)) {
            return false;
        }
    }
    return true;
}

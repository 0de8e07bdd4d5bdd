// Where the pointers are in each struct. A new pointer in scene.h, view.h or report.h needs a line
// here; other new members need nothing.
#include "protocol/record/record.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/record/flat.h"

#define TEXT(type, member)                                                                         \
    { FF_LINK_TEXT, offsetof(type, member), NULL, 0 }
#define ONE(type, member, layout)                                                                  \
    { FF_LINK_ONE, offsetof(type, member), layout, 0 }
#define LIST(type, member, layout)                                                                 \
    { FF_LINK_LIST, offsetof(type, member), layout, 0 }
#define HELD(type, member, layout, count)                                                          \
    { FF_LINK_HELD, offsetof(type, member), layout, count }
#define PLAIN(type) (&(const ff_layout){sizeof(type), NULL, 0})
#define LAYOUT(name, type, ...)                                                                    \
    static const ff_link name##_links[] = {__VA_ARGS__};                                           \
    static const ff_layout name##_layout = {sizeof(type), name##_links, FF_COUNT(name##_links)}

// clang-format off
LAYOUT(text, char *, {FF_LINK_TEXT, 0, NULL, 0});
LAYOUT(material, ff_material_desc,
       HELD(ff_material_desc, textures, &text_layout, FF_MAP_COUNT));
LAYOUT(material_ref, ff_material_ref,
       TEXT(ff_material_ref, name),
       ONE(ff_material_ref, desc, &material_layout));
LAYOUT(material_patch, ff_material_patch,
       TEXT(ff_material_patch, name),
       HELD(ff_material_patch, patch, &material_layout, 1));
LAYOUT(part, ff_part,
       TEXT(ff_part, name),
       ONE(ff_part, placement.matrix, PLAIN(ff_affine)),
       HELD(ff_part, material, &material_ref_layout, 1),
       LIST(ff_part, weights, PLAIN(float)));
LAYOUT(material_label, ff_material_label,
       TEXT(ff_material_label, name));
LAYOUT(joint_value, ff_joint_value,
       TEXT(ff_joint_value, name));
LAYOUT(mesh, ff_mesh_desc,
       LIST(ff_mesh_desc, positions, PLAIN(double)),
       LIST(ff_mesh_desc, indices, PLAIN(uint32_t)),
       LIST(ff_mesh_desc, normals, PLAIN(float)),
       LIST(ff_mesh_desc, uvs, PLAIN(float)),
       LIST(ff_mesh_desc, colors, PLAIN(float)),
       LIST(ff_mesh_desc, ids, PLAIN(uint32_t)));
LAYOUT(animation, ff_animation_desc,
       TEXT(ff_animation_desc, name));
LAYOUT(node, ff_node,
       TEXT(ff_node, asset),
       ONE(ff_node, mesh, &mesh_layout),
       TEXT(ff_node, text),
       TEXT(ff_node, font),
       TEXT(ff_node, image),
       LIST(ff_node, parts, &part_layout),
       LIST(ff_node, material_patch, &material_patch_layout),
       LIST(ff_node, material_labels, &material_label_layout),
       LIST(ff_node, joints, &joint_value_layout),
       ONE(ff_node, animation, &animation_layout),
       TEXT(ff_node, variant),
       ONE(ff_node, ptex, PLAIN(ff_ptex_desc)),
       ONE(ff_node, placement.matrix, PLAIN(ff_affine)),
       TEXT(ff_node, parent),
       TEXT(ff_node, part),
       LIST(ff_node, instances, PLAIN(ff_instance)),
       HELD(ff_node, material, &material_ref_layout, 1),
       TEXT(ff_node, light_setup),
       TEXT(ff_node, group),
       ONE(ff_node, visualize, PLAIN(ff_visualize)));
LAYOUT(group, ff_group,
       TEXT(ff_group, light_setup),
       ONE(ff_group, visualize, PLAIN(ff_visualize)));
LAYOUT(light, ff_light,
       TEXT(ff_light, setup));
LAYOUT(environment, ff_environment_desc,
       TEXT(ff_environment_desc, asset),
       TEXT(ff_environment_desc, atlas));
LAYOUT(settings, ff_settings,
       ONE(ff_settings, environment, &environment_layout));

// An entry travels with a pointer for each kind, of which one is set.
typedef struct {
    ff_entry entry;
    const void *values[FF_ENTRY_KIND_COUNT];
} travelling_entry;

LAYOUT(entry, travelling_entry,
       TEXT(travelling_entry, entry.name),
       ONE(travelling_entry, values[FF_ENTRY_SETTINGS], &settings_layout),
       ONE(travelling_entry, values[FF_ENTRY_NODE], &node_layout),
       ONE(travelling_entry, values[FF_ENTRY_MATERIAL], &material_layout),
       ONE(travelling_entry, values[FF_ENTRY_LIGHT], &light_layout),
       ONE(travelling_entry, values[FF_ENTRY_GROUP], &group_layout));

LAYOUT(camera, ff_camera,
       LIST(ff_camera, elevations, PLAIN(double)),
       TEXT(ff_camera, node),
       TEXT(ff_camera, part));
LAYOUT(view, ff_view,
       HELD(ff_view, camera, &camera_layout, 1),
       LIST(ff_view, insets, &camera_layout),
       LIST(ff_view, query.origins, PLAIN(double)),
       LIST(ff_view, query.directions, PLAIN(double)),
       TEXT(ff_view, effects.background.image),
       LIST(ff_view, groups, &text_layout),
       LIST(ff_view, picks, PLAIN(ff_pixel)));

LAYOUT(move, ff_node_move,
       TEXT(ff_node_move, node),
       ONE(ff_node_move, placement.matrix, PLAIN(ff_affine)));
LAYOUT(moves, ff_node_moves,
       LIST(ff_node_moves, items, &move_layout));
LAYOUT(joint_columns, ff_joint_columns,
       TEXT(ff_joint_columns, node),
       LIST(ff_joint_columns, names, &text_layout));
LAYOUT(table, ff_pose_table,
       LIST(ff_pose_table, nodes, &text_layout),
       LIST(ff_pose_table, joints, &joint_columns_layout),
       LIST(ff_pose_table, numbers, PLAIN(double)));

LAYOUT(object, ff_object_report,
       TEXT(ff_object_report, node),
       TEXT(ff_object_report, part),
       LIST(ff_object_report, positions, PLAIN(uint8_t)),
       LIST(ff_object_report, colors, PLAIN(uint8_t)),
       LIST(ff_object_report, indices, PLAIN(uint8_t)),
       LIST(ff_object_report, mask, PLAIN(uint32_t)),
       LIST(ff_object_report, full_mask, PLAIN(uint32_t)));
LAYOUT(pick, ff_pick_report,
       TEXT(ff_pick_report, node),
       TEXT(ff_pick_report, part));
LAYOUT(material_report, ff_material_report,
       TEXT(ff_material_report, name),
       TEXT(ff_material_report, node));
LAYOUT(report, ff_report,
       LIST(ff_report, objects, &object_layout),
       LIST(ff_report, picks, &pick_layout),
       LIST(ff_report, materials, &material_report_layout),
       LIST(ff_report, warnings, &text_layout));

LAYOUT(recipe, ff_recipe,
       TEXT(ff_recipe, asset),
       TEXT(ff_recipe, text));
LAYOUT(recipes, ff_recipes,
       LIST(ff_recipes, items, &recipe_layout));
// clang-format on

void ff_record_write_entry(ff_buffer *buffer, const ff_entry *entry) {
    travelling_entry travelling;
    memset(&travelling, 0, sizeof travelling); // padding too: equal entries give equal records
    travelling.entry.kind = entry->kind;
    travelling.entry.name = entry->name;
    travelling.values[entry->kind] = entry->node;
    ff_flat_write(buffer, &entry_layout, &travelling);
}

ff_entry *ff_record_read_entry(ff_bytes record, ff_error *error) {
    travelling_entry *travelling = ff_flat_read(record, &entry_layout, error);
    if (!travelling) {
        return NULL;
    }
    ff_entry *entry = &travelling->entry;
    if (entry->kind >= FF_ENTRY_KIND_COUNT || !entry->name || !travelling->values[entry->kind]) {
        free(travelling);
        ff_error_set(error, FF_ERR_INTERNAL, "an entry's record is damaged");
        return NULL;
    }
    entry->node = travelling->values[entry->kind];
    return entry;
}

void ff_record_write_view(ff_buffer *buffer, const ff_view *view) {
    ff_flat_write(buffer, &view_layout, view);
}

ff_view *ff_record_read_view(ff_bytes record, ff_error *error) {
    return ff_flat_read(record, &view_layout, error);
}

ff_view *ff_record_copy_view(const ff_view *view, ff_error *error) {
    ff_buffer record = {0};
    ff_record_write_view(&record, view);
    ff_view *copy = !record.failed || ff_fail_memory(error)
                        ? ff_record_read_view(ff_buffer_bytes(&record), error)
                        : NULL;
    ff_buffer_free(&record);
    return copy;
}

void ff_record_write_moves(ff_buffer *buffer, const ff_node_moves *moves) {
    ff_flat_write(buffer, &moves_layout, moves);
}

ff_node_moves *ff_record_read_moves(ff_bytes record, ff_error *error) {
    return ff_flat_read(record, &moves_layout, error);
}

void ff_record_write_table(ff_buffer *buffer, const ff_pose_table *table) {
    ff_flat_write(buffer, &table_layout, table);
}

ff_pose_table *ff_record_read_table(ff_bytes record, ff_error *error) {
    return ff_flat_read(record, &table_layout, error);
}

void ff_record_write_report(ff_buffer *buffer, const ff_report *report) {
    ff_flat_write(buffer, &report_layout, report);
}

ff_report *ff_record_read_report(ff_bytes record, ff_error *error) {
    return ff_flat_read(record, &report_layout, error);
}

void ff_record_write_recipes(ff_buffer *buffer, const ff_recipe *recipes, size_t count) {
    ff_flat_write(buffer, &recipes_layout, &(ff_recipes){recipes, count});
}

ff_recipes *ff_record_read_recipes(ff_bytes record, ff_error *error) {
    return ff_flat_read(record, &recipes_layout, error);
}

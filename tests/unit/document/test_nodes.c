// The fields of nodes and groups.
#include "tests/unit/document/documents.h"

#define WITH_MODEL "{'asset':'" MODEL_ID "',"
#define TRIANGLE "'positions':[0,0,0,1,0,0,0,1,0]"

START_TEST(an_empty_node_has_the_defaults) {
    ff_entry *entry = only_entry(FF_ENTRY_NODE, "{'position':null}");
    const ff_node *node = entry->node;
    ck_assert(node->content == FF_CONTENT_NONE && node->space == FF_SPACE_INHERITED);
    ck_assert(node->visible && node->asset_lights && node->cast_shadows == FF_UNSET);
    ck_assert(node->unit == 1 && node->point_size == 1 && node->line_width == 1);
    ck_assert(!node->id.given && !node->class_id.given && !node->pixels_per_unit.given);
    ck_assert(!node->parent && !node->group && !node->light_setup && !node->instances.items);
    ck_assert(!node->placement.matrix && !node->placement.has_position);
    assert_floats(node->placement.position.at, 0, 0, 0);
    assert_floats(node->placement.rotation, 0, 0, 0, 1);
    assert_floats(node->placement.scale.at, 1, 1, 1);
    free(entry);
}
END_TEST

START_TEST(common_fields_arrive) {
    ff_entry *entry = only_entry(
        FF_ENTRY_NODE,
        "{'text':'Grüße','font':'" FONT_ID "','position':[5000000.123456789,0,-1],'scale':2,"
        "'id':4294967295,'class':3.0,'visible':false,'cast_shadows':false,'light_setup':'warm',"
        "'group':'hud','pixels_per_unit':100,'order':-2.5,'point_size':3,'line_width':4,"
        "'visualize':{'wireframe':'#ffffff','fill':[0,1,0,0.5],'normals':0.25}}");
    const ff_node *node = entry->node;
    ck_assert_int_eq(node->content, FF_CONTENT_TEXT);
    ck_assert_str_eq(node->text, "Grüße");
    ck_assert_str_eq(node->font, FONT_ID);
    ck_assert_double_eq(node->placement.position.x, 5000000.123456789);
    assert_floats(node->placement.scale.at, 2, 2, 2);
    ck_assert(node->id.given && node->id.value == UINT32_MAX && node->class_id.value == 3);
    ck_assert(!node->visible && node->cast_shadows == FF_NO);
    ck_assert_str_eq(node->light_setup, "warm");
    ck_assert_str_eq(node->group, "hud");
    ck_assert(node->pixels_per_unit.value == 100 && node->order == -2.5);
    ck_assert(node->point_size == 3 && node->line_width == 4);
    ck_assert(node->visualize->wireframe.given && node->visualize->width == 1);
    ck_assert_float_eq(node->visualize->normals, 0.25F);
    assert_floats(node->visualize->fill.value, 0, 1, 0, 0.5);
    free(entry);
}
END_TEST

START_TEST(shapes_and_spaces_go_by_their_names) {
    static const struct {
        const char *text;
        ff_shape shape;
        ff_space space;
    } rows[] = {
        {"{'shape':'quad','space':'world'}", FF_SHAPE_QUAD, FF_SPACE_WORLD},
        {"{'shape':'box','space':'view'}", FF_SHAPE_BOX, FF_SPACE_VIEW},
        {"{'shape':'sphere','space':'projection'}", FF_SHAPE_SPHERE, FF_SPACE_PROJECTION},
        {"{'shape':'cylinder','space':'viewport'}", FF_SHAPE_CYLINDER, FF_SPACE_VIEWPORT},
        {"{'shape':'cone','space':'render_target'}", FF_SHAPE_CONE, FF_SPACE_RENDER_TARGET},
        {"{'shape':'capsule','space':'pixel'}", FF_SHAPE_CAPSULE, FF_SPACE_PIXEL},
        {"{'space':'normalized_projection'}", .space = FF_SPACE_NORMALIZED_PROJECTION},
        {"{'space':'window_pixel'}", .space = FF_SPACE_WINDOW_PIXEL},
        {"{'space':'desktop_pixel'}", .space = FF_SPACE_DESKTOP_PIXEL},
        {"{'space':'one_sided'}", .space = FF_SPACE_ONE_SIDED},
        {"{'space':'billboard'}", .space = FF_SPACE_BILLBOARD},
        {"{'space':'billboard_fixed'}", .space = FF_SPACE_BILLBOARD_FIXED},
    };
    for (size_t at = 0; at < FF_COUNT(rows); at++) {
        ff_entry *entry = only_entry(FF_ENTRY_NODE, rows[at].text);
        ck_assert(entry->node->shape == rows[at].shape && entry->node->space == rows[at].space);
        free(entry);
    }
}
END_TEST

static ff_vec3 turn(ff_vec3 point, int axis, double degrees) {
    int first = (axis + 1) % 3;
    int second = (axis + 2) % 3;
    double angle = degrees * M_PI / 180;
    ff_vec3 turned = point;
    turned.at[first] = cos(angle) * point.at[first] - sin(angle) * point.at[second];
    turned.at[second] = sin(angle) * point.at[first] + cos(angle) * point.at[second];
    return turned;
}

START_TEST(a_placement_scales_then_turns_about_fixed_x_y_z_then_moves) {
    ff_entry *entry = only_entry(
        FF_ENTRY_NODE, "{'instances':[{'position':[10,0,0],'angles':[20,-70,115],'scale':[2,3,4]},"
                       "{'matrix':[[0,-1,0,5],[1,0,0,6],[0,0,1,7],[0,0,0,1]],'id':9,"
                       "'color':[1,0,0]},{'rotation':[0,0,2,2]}]}");
    const ff_instance *instances = entry->node->instances.items;
    ff_vec3 point = FF_VEC3(1, 1, 1);
    ff_vec3 turned = turn(turn(turn(FF_VEC3(2, 3, 4), 0, 20), 1, -70), 2, 115);
    ff_vec3 placed[3];
    for (size_t at = 0; at < FF_COUNT(placed); at++) {
        placed[at] = ff_affine_point(&instances[at].transform, point);
    }
    assert_floats(placed[0].at, turned.x + 10, turned.y, turned.z);
    assert_floats(placed[1].at, 4, 7, 8);
    assert_floats(placed[2].at, -1, 1, 1);
    ck_assert(!instances[0].id.given && instances[1].id.given && instances[1].id.value == 9);
    assert_floats(instances[0].color, 1, 1, 1, 1);
    assert_floats(instances[1].color, 1, 0, 0, 1);
    free(entry);
}
END_TEST

START_TEST(a_model_takes_overrides) {
    ff_entry *entry = only_entry(
        FF_ENTRY_NODE, WITH_MODEL
        "'parts':{'leg':{'visible':false,'id':5,'class':6,'weights':[0.5,1],"
        "'material':{'metallic':1}},'arm':{'angles':[0,0,180]}},'variant':'night','unit':0.001,"
        "'animation':{'name':'wave','time':1.5},'asset_lights':false,'ptex':{'gamma':2},"
        "'material_patch':{'steel':{'roughness':0},'*':{'color':[1,0,0]}}}");
    const ff_node *node = entry->node;
    ck_assert(node->content == FF_CONTENT_ASSET && node->unit == 0.001 && !node->asset_lights);
    ck_assert_str_eq(node->variant, "night");
    ck_assert_str_eq(node->animation->name, "wave");
    ck_assert_double_eq(node->animation->time, 1.5);
    ck_assert(node->ptex->gamma.value == 2 && !node->ptex->exposure.given);

    const ff_part *arm = &node->parts.items[0];
    const ff_part *leg = &node->parts.items[1];
    ck_assert_str_eq(arm->name, "arm");
    ck_assert(arm->placement.has_rotation && !arm->placement.has_position);
    ck_assert(arm->visible == FF_UNSET && leg->visible == FF_NO);
    ck_assert(leg->id.value == 5 && leg->class_id.value == 6 && leg->weights.count == 2);
    ck_assert_float_eq(leg->material.desc->surface.metallic, 1);

    const ff_material_patch *patches = node->material_patch.items;
    ck_assert_str_eq(patches[0].name, "*");
    ck_assert(isnan(patches[0].patch.given.color[3]) && patches[0].patch.given.roughness == 0);
    ck_assert(isnan(patches[1].patch.given.roughness) && patches[1].patch.given.color[0] == 0);
    free(entry);
}
END_TEST

START_TEST(a_mesh_arrives_whole) {
    ff_entry *entry = only_entry(
        FF_ENTRY_NODE, "{'mesh':{'positions':[0,0,0,5000000.001,2,3],'indices':[1,0],'ids':[7,8],"
                       "'normals':[0,0,1,0,1,0],'uvs':[0,0,1,0.5],'colors':[1,0,0,1,0,1,0,0.5],"
                       "'mode':'lines'}}");
    const ff_mesh_desc *mesh = entry->node->mesh;
    ck_assert(entry->node->content == FF_CONTENT_MESH && mesh->mode == FF_LINES);
    assert_floats(mesh->positions.items, 0, 0, 0, 5000000.001, 2, 3);
    assert_floats(mesh->indices.items, 1, 0);
    assert_floats(mesh->ids.items, 7, 8);
    assert_floats(mesh->normals.items, 0, 0, 1, 0, 1, 0);
    assert_floats(mesh->uvs.items, 0, 0, 1, 0.5);
    assert_floats(mesh->colors.items, 1, 0, 0, 1, 0, 1, 0, 0.5);
    free(entry);
}
END_TEST

START_TEST(a_group_holds_shared_parameters) {
    ff_entry *entry = only_entry(FF_ENTRY_GROUP, "{}");
    ck_assert(entry->group->visible && entry->group->cast_shadows == FF_UNSET);
    free(entry);
    entry = only_entry(FF_ENTRY_GROUP, "{'visible':false,'cast_shadows':true,'light_setup':'x',"
                                       "'visualize':{'width':2}}");
    ck_assert(!entry->group->visible && entry->group->cast_shadows == FF_YES);
    ck_assert(entry->group->visualize->width == 2 && *entry->group->light_setup == 'x');
    free(entry);
}
END_TEST

START_TEST(a_wrong_node_is_refused) {
    static const refusal rows[] = {
        {"5", FF_ERR_INVALID_VALUE, "", "'a' must be an object, not 5"},
        {"{'postion':[0,0,0]}", FF_ERR_UNKNOWN_FIELD, "/postion", "'position'"},
        {"{'castShadows':true}", FF_ERR_UNKNOWN_FIELD, "/castShadows", "'cast_shadows'"},
        {"{'shape':'blob'}", FF_ERR_INVALID_VALUE, "/shape", "'capsule', not 'blob'"},
        {"{'shape':'box','text':''}", FF_ERR_INVALID_VALUE, "/text", "alternatives"},
        {"{'rotation':[0,0,0,1],'angles':[0,0,0]}", FF_ERR_INVALID_VALUE, "/angles", "'rotation'"},
        {"{'scale':1,'matrix':" IDENTITY "}", FF_ERR_INVALID_VALUE, "/matrix", "'scale'"},
        {"{'position':[0,0]}", FF_ERR_INVALID_VALUE, "/position", "3 numbers, not a list of 2"},
        {"{'position':[0,'1',0]}", FF_ERR_INVALID_VALUE, "/position/1", "each item of 'position'"},
        {"{'position':[0,0,1e16]}", FF_ERR_INVALID_VALUE, "/position/2", "1e+15"},
        {"{'rotation':[0,0,0,0]}", FF_ERR_INVALID_VALUE, "/rotation", "zero"},
        {"{'matrix':[[1,0,0,0],[0,1,0,0],[0,0,1,0],[4,5,6,1]]}", FF_ERR_INVALID_VALUE, "/matrix/3",
         "transposed"},
        {"{'id':4294967296}", FF_ERR_INVALID_VALUE, "/id", "4294967295"},
        {"{'id':-1}", FF_ERR_INVALID_VALUE, "/id", "-1"},
        {"{'class':1.5}", FF_ERR_INVALID_VALUE, "/class", "whole"},
        {"{'visible':1}", FF_ERR_INVALID_VALUE, "/visible", "true or false"},
        {"{'point_size':0}", FF_ERR_INVALID_VALUE, "/point_size", "above 0"},
        {"{'line_width':1e-60}", FF_ERR_INVALID_VALUE, "/line_width", "too small"},
        {"{'instances':[{},{'colour':1}]}", FF_ERR_UNKNOWN_FIELD, "/instances/1/colour", "'color'"},
        {"{'unit':2}", FF_ERR_INVALID_VALUE, "/unit", "with 'asset'"},
        {"{'asset':'chair.glb'}", FF_ERR_INVALID_VALUE, "/asset", "64 lower-case hex"},
        {"{'asset':'" UNKNOWN_ID "'}", FF_ERR_UNKNOWN_REFERENCE, "/asset", UNKNOWN_ID},
        {"{'asset':'" IMAGE_ID "'}", FF_ERR_INVALID_VALUE, "/asset", "needs a model"},
        {"{'image':'" FONT_ID "'}", FF_ERR_INVALID_VALUE, "/image", "is a font"},
        {"{'material':'red'}", FF_ERR_UNKNOWN_REFERENCE, "/material", "material named 'red'"},
        {"{'parent':'b'}", FF_ERR_UNKNOWN_REFERENCE, "/parent", "node named 'b'"},
        {"{'parent':'a'}", FF_ERR_INVALID_VALUE, "/parent", "cycle"},
        {WITH_MODEL "'parts':{'Arm':{}}}", FF_ERR_UNKNOWN_REFERENCE, "/parts/Arm", "is 'arm'"},
        {WITH_MODEL "'variant':'day'}", FF_ERR_UNKNOWN_REFERENCE, "/variant", "'night'"},
        {WITH_MODEL "'material_patch':{'steal':{}}}", FF_ERR_UNKNOWN_REFERENCE,
         "/material_patch/steal", "'steel'"},
        {WITH_MODEL "'animation':{'name':'waves'}}", FF_ERR_UNKNOWN_REFERENCE, "/animation/name",
         "is 'wave'"},
        {WITH_MODEL "'animation':{'index':2}}", FF_ERR_UNKNOWN_REFERENCE, "/animation/index",
         "2 animations"},
        {"{'mesh':{}}", FF_ERR_MISSING_FIELD, "/mesh/positions", "required"},
        {"{'mesh':{'positions':[0,0]}}", FF_ERR_INVALID_VALUE, "/mesh/positions", "three a vertex"},
        {"{'mesh':{'positions':[[0,0,0]]}}", FF_ERR_INVALID_VALUE, "/mesh/positions/0", "number"},
        {"{'mesh':{" TRIANGLE ",'mode':'lines'}}", FF_ERR_INVALID_VALUE, "/mesh/positions",
         "multiple of 2"},
        {"{'mesh':{" TRIANGLE ",'indices':[0,1,3]}}", FF_ERR_INVALID_VALUE, "/mesh/indices/2",
         "only 3 vertices"},
        {"{'mesh':{" TRIANGLE ",'normals':[]}}", FF_ERR_INVALID_VALUE, "/mesh/normals", "need 9"},
        {"{'mesh':{" TRIANGLE ",'uvs':[0]}}", FF_ERR_INVALID_VALUE, "/mesh/uvs", "need 6"},
        {"{'mesh':{" TRIANGLE ",'colors':[0]}}", FF_ERR_INVALID_VALUE, "/mesh/colors", "need 9"},
        {"{'mesh':{" TRIANGLE ",'ids':[0]}}", FF_ERR_INVALID_VALUE, "/mesh/ids", "need 3"},
    };
    for (size_t at = 0; at < FF_COUNT(rows); at++) {
        assert_scene_refused("{'nodes':{'a':%s}}", "/nodes/a", &rows[at]);
    }
}
END_TEST

void ff_test_nodes(TCase *tests) {
    tcase_add_checked_fixture(tests, reset_limits, NULL);
    tcase_add_test(tests, an_empty_node_has_the_defaults);
    tcase_add_test(tests, common_fields_arrive);
    tcase_add_test(tests, shapes_and_spaces_go_by_their_names);
    tcase_add_test(tests, a_placement_scales_then_turns_about_fixed_x_y_z_then_moves);
    tcase_add_test(tests, a_model_takes_overrides);
    tcase_add_test(tests, a_mesh_arrives_whole);
    tcase_add_test(tests, a_group_holds_shared_parameters);
    tcase_add_test(tests, a_wrong_node_is_refused);
}

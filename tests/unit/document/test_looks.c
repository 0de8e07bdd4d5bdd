// The fields of materials, lights and a scene's top level.
#include "tests/unit/document/documents.h"

START_TEST(an_empty_material_has_the_defaults) {
    ff_entry *entry = only_entry(FF_ENTRY_MATERIAL, "{}");
    const ff_surface *surface = &entry->material->surface;
    ck_assert(surface->model == FF_MODEL_PBR && surface->alpha_mode == FF_ALPHA_OPAQUE);
    ck_assert(surface->metallic == 0 && surface->roughness == 0.5F && surface->specular == 1);
    ck_assert(!surface->double_sided && surface->alpha_cutoff == 0.5F);
    ck_assert(!entry->material->has_texture_matrix && !entry->material->textures[FF_MAP_COLOR]);
    assert_floats(surface->color, 1, 1, 1, 1);
    assert_floats(surface->emissive, 0, 0, 0);
    free(entry);
}
END_TEST

START_TEST(a_colour_is_linear_numbers_or_an_srgb_string_and_its_alpha_blends) {
    static const struct {
        const char *text;
        double color[4];
        ff_alpha_mode mode;
    } rows[] = {
        {"{'color':[0.5,2,0]}", {0.5, 2, 0, 1}, FF_ALPHA_OPAQUE},
        {"{'color':[0,0,0,0.25]}", {0, 0, 0, 0.25}, FF_ALPHA_BLEND},
        {"{'color':'#80Ff05'}", {0.2158605, 1, 5 / 255.0 / 12.92, 1}, FF_ALPHA_OPAQUE},
        {"{'color':'#00800033'}", {0, 0.2158605, 0, 0.2}, FF_ALPHA_BLEND},
        {"{'color':[1,1,1,0],'alpha_mode':'opaque'}", {1, 1, 1, 0}, FF_ALPHA_OPAQUE},
        {"{'color':[1,1,1,0],'alpha_mode':'mask'}", {1, 1, 1, 0}, FF_ALPHA_MASK},
    };
    for (size_t at = 0; at < FF_COUNT(rows); at++) {
        ff_entry *entry = only_entry(FF_ENTRY_MATERIAL, rows[at].text);
        const double *color = rows[at].color;
        assert_floats(entry->material->surface.color, color[0], color[1], color[2], color[3]);
        ck_assert_int_eq(entry->material->surface.alpha_mode, rows[at].mode);
        free(entry);
    }
}
END_TEST

START_TEST(a_phong_material_has_colours_and_their_textures) {
    ff_entry *entry = only_entry(
        FF_ENTRY_MATERIAL,
        "{'specular':0.5,'model':'phong','ambient':[1,0,0],'diffuse':[0,1,0],'shininess':9,"
        "'highlight':'blinn','diffuse_texture':'" IMAGE_ID "','specular_texture':'" IMAGE_ID "',"
        "'double_sided':true,'texture_matrix':[[1,2,3],[4,5,6],[0,0,1]]}");
    const ff_material_desc *material = entry->material;
    const ff_surface *surface = &material->surface;
    ck_assert(surface->model == FF_MODEL_PHONG && surface->highlight == FF_HIGHLIGHT_BLINN);
    ck_assert(surface->shininess == 9 && surface->double_sided && material->has_texture_matrix);
    assert_floats(surface->phong_ambient, 1, 0, 0);
    assert_floats(surface->phong_diffuse, 0, 1, 0);
    assert_floats(surface->phong_specular, 0.5, 0.5, 0.5);
    assert_floats(material->texture_matrix[1], 4, 5, 6);
    ck_assert(material->textures[FF_MAP_COLOR] && material->textures[FF_MAP_SPECULAR_COLOR]);
    ck_assert_ptr_null(material->textures[FF_MAP_SPECULAR]);
    free(entry);
}
END_TEST

START_TEST(each_pbr_texture_has_its_own_slot) {
    static const char *const keys[] = {[FF_MAP_COLOR] = "texture",
                                       [FF_MAP_METALLIC_ROUGHNESS] = "metallic_roughness_texture",
                                       [FF_MAP_NORMAL] = "normal_texture",
                                       [FF_MAP_OCCLUSION] = "occlusion_texture",
                                       [FF_MAP_EMISSIVE] = "emissive_texture",
                                       [FF_MAP_SPECULAR] = "specular_texture",
                                       [FF_MAP_SPECULAR_COLOR] = "specular_color_texture",
                                       [FF_MAP_CLEARCOAT] = "clearcoat_texture",
                                       [FF_MAP_CLEARCOAT_ROUGHNESS] = "clearcoat_roughness_texture",
                                       [FF_MAP_CLEARCOAT_NORMAL] = "clearcoat_normal_texture",
                                       [FF_MAP_SHEEN_COLOR] = "sheen_color_texture",
                                       [FF_MAP_SHEEN_ROUGHNESS] = "sheen_roughness_texture",
                                       [FF_MAP_TRANSMISSION] = "transmission_texture",
                                       [FF_MAP_THICKNESS] = "thickness_texture",
                                       [FF_MAP_IRIDESCENCE] = "iridescence_texture",
                                       [FF_MAP_IRIDESCENCE_THICKNESS] =
                                           "iridescence_thickness_texture",
                                       [FF_MAP_ANISOTROPY] = "anisotropy_texture"};
    ff_arena arena = {0};
    for (size_t slot = 0; slot < FF_COUNT(keys); slot++) {
        const char *text = ff_arena_printf(&arena, "{'%s':'" IMAGE_ID "'}", keys[slot]);
        ff_entry *entry = only_entry(FF_ENTRY_MATERIAL, text);
        for (size_t other = 0; other < FF_MAP_COUNT; other++) {
            ck_assert_pstr_eq(entry->material->textures[other], other == slot ? IMAGE_ID : NULL);
        }
        free(entry);
    }
    ff_arena_free(&arena);
}
END_TEST

START_TEST(a_wrong_material_is_refused) {
    static const refusal rows[] = {
        {"{'base_color':[1,1,1]}", FF_ERR_UNKNOWN_FIELD, "/base_color", "is 'color'"},
        {"{'metalness':1}", FF_ERR_UNKNOWN_FIELD, "/metalness", "'metallic'"},
        {"{'color':'red'}", FF_ERR_INVALID_VALUE, "/color", "#rrggbb"},
        {"{'color':'#fff'}", FF_ERR_INVALID_VALUE, "/color", "#rrggbb"},
        {"{'color':'#ffffff '}", FF_ERR_INVALID_VALUE, "/color", "#rrggbb"},
        {"{'color':[1,1]}", FF_ERR_INVALID_VALUE, "/color", "a list of 2"},
        {"{'color':[1,-1,1]}", FF_ERR_INVALID_VALUE, "/color/1", "at least 0"},
        {"{'color':[1,1,1e39]}", FF_ERR_INVALID_VALUE, "/color/2", "too large"},
        {"{'color':[1,1,1,255]}", FF_ERR_INVALID_VALUE, "/color/3", "from 0 to 1"},
        {"{'roughness':1.01}", FF_ERR_INVALID_VALUE, "/roughness", "from 0 to 1"},
        {"{'shininess':3}", FF_ERR_INVALID_VALUE, "/shininess", "'phong'"},
        {"{'specular':[1,1,1]}", FF_ERR_INVALID_VALUE, "/specular", "'specular_color'"},
        {"{'texture':'" MODEL_ID "'}", FF_ERR_INVALID_VALUE, "/texture", "needs an image"},
        {"{'texture_matrix':[[1,0,0],[0,1,0],[1,0,1]]}", FF_ERR_INVALID_VALUE, "/texture_matrix/2",
         "[0,0,1]"},
    };
    for (size_t at = 0; at < FF_COUNT(rows); at++) {
        assert_scene_refused("{'materials':{'a':%s}}", "/materials/a", &rows[at]);
    }
}
END_TEST

START_TEST(a_light_has_the_defaults_of_its_type) {
    ff_entry *entry = only_entry(FF_ENTRY_LIGHT, "{'type':'spot'}");
    const ff_light *light = entry->light;
    ck_assert(light->type == FF_LIGHT_SPOT && light->intensity == 1 && !light->shadows.enabled);
    ck_assert(light->inner_angle == 0 && light->outer_angle == 45 && light->cone == FF_CONE_GLTF);
    ck_assert(light->relative_to == FF_RELATIVE_WORLD && !light->attenuation.given);
    ck_assert_str_eq(light->setup, "default");
    assert_floats(light->color, 1, 1, 1);
    assert_floats(light->direction.at, 0, -1, 0);
    free(entry);

    entry = only_entry(FF_ENTRY_LIGHT, "{'type':'box_corners'}");
    ck_assert(entry->light->intensity == (float)M_PI && !entry->light->box.given);
    assert_floats(entry->light->color, 0.4, 0.4, 0.4);
    free(entry);

    entry = only_entry(FF_ENTRY_LIGHT, "{'type':'directional','relative_to':'camera'}");
    assert_floats(entry->light->direction.at, 0, 0, -1);
    free(entry);
}
END_TEST

START_TEST(a_lights_fields_arrive) {
    ff_entry *entry = only_entry(
        FF_ENTRY_LIGHT,
        "{'type':'spot','color':[1,0,0],'intensity':7,'setup':'warm','position':[1,2,3],"
        "'direction':[0,0,-2],'range':9,'attenuation':[1,0.5,0],'inner_angle':10,'outer_angle':20,"
        "'cone':'linear','shadows':{'box':[[0,0,0],[1,2,3]],'resolution':512,'bias':0}}");
    const ff_light *light = entry->light;
    ck_assert(light->intensity == 7 && light->range == 9 && light->cone == FF_CONE_LINEAR);
    ck_assert(light->inner_angle == 10 && light->outer_angle == 20);
    ck_assert(light->shadows.enabled && light->shadows.resolution == 512);
    ck_assert(light->shadows.bias.given && light->shadows.box.given && light->attenuation.given);
    ck_assert_str_eq(light->setup, "warm");
    assert_floats(light->position.at, 1, 2, 3);
    assert_floats(light->attenuation.value.at, 1, 0.5, 0);
    assert_floats(light->shadows.box.value.max.at, 1, 2, 3);
    free(entry);
}
END_TEST

START_TEST(a_wrong_light_is_refused) {
    static const refusal rows[] = {
        {"'type':null", FF_ERR_MISSING_FIELD, "/type", "required"},
        {"'type':'sun'", FF_ERR_INVALID_VALUE, "/type", "'directional'"},
        {"'type':'spot','intensity':-1", FF_ERR_INVALID_VALUE, "/intensity", "at least 0"},
        {"'type':'spot','direction':[0,0,0]", FF_ERR_INVALID_VALUE, "/direction", "zero"},
        {"'type':'spot','attenuation':[0,0,0]", FF_ERR_INVALID_VALUE, "/attenuation", "zero"},
        {"'type':'spot','range':0", FF_ERR_INVALID_VALUE, "/range", "above 0"},
        {"'type':'spot','inner_angle':50", FF_ERR_INVALID_VALUE, "/inner_angle", "45"},
        {"'type':'spot','outer_angle':91", FF_ERR_INVALID_VALUE, "/outer_angle", "at most 90"},
        {"'type':'spot','shadows':{'bais':1}", FF_ERR_UNKNOWN_FIELD, "/shadows/bais", "'bias'"},
        {"'type':'point','relative_to':'object','shadows':true", FF_ERR_INVALID_VALUE, "/shadows",
         "cannot cast"},
        {"'type':'box_corners','box':[[0,0,1],[1,1,0]]", FF_ERR_INVALID_VALUE, "/box", "min, max"},
    };
    for (size_t at = 0; at < FF_COUNT(rows); at++) {
        assert_scene_refused("{'lights':{'a':{%s}}}", "/lights/a", &rows[at]);
    }
}
END_TEST

START_TEST(the_top_level_says_what_lights_the_scene) {
    ff_entry *entry = only_entry(FF_ENTRY_SETTINGS, "{}");
    const ff_settings *settings = entry->settings;
    ck_assert(!settings->z_up && !settings->has_lights);
    ck_assert(!settings->ambient.given && !settings->environment);
    free(entry);

    entry = only_entry(FF_ENTRY_SETTINGS, "{'up':'z','lights':{},'ambient':[0,0,0],"
                                          "'environment':{'preset':'studio'}}");
    settings = entry->settings;
    ck_assert(settings->z_up && settings->has_lights && settings->ambient.given);
    ck_assert(!settings->environment->asset && !settings->environment->atlas);
    ck_assert(settings->environment->intensity == 1 && settings->environment->rotation == 0);
    free(entry);

    entry = only_entry(FF_ENTRY_SETTINGS, "{'environment':{'asset':'" ENVIRONMENT_ID
                                          "','intensity':2,'rotation':90}}");
    const ff_environment_desc *environment = entry->settings->environment;
    ck_assert_str_eq(environment->asset, ENVIRONMENT_ID);
    ck_assert(environment->intensity == 2 && environment->rotation == 90);
    free(entry);
}
END_TEST

START_TEST(a_wrong_top_level_is_refused) {
    static const refusal rows[] = {
        {"[]", FF_ERR_INVALID_VALUE, "", "a scene must be an object"},
        {"{'node':{}}", FF_ERR_UNKNOWN_FIELD, "/node", "'nodes'"},
        {"{'nodes':[]}", FF_ERR_INVALID_VALUE, "/nodes", "an object"},
        {"{'up':'x'}", FF_ERR_INVALID_VALUE, "/up", "'y', 'z'"},
        {"{'nodes':{'a/b~':{'id':'1'}}}", FF_ERR_INVALID_VALUE, "/nodes/a~1b~0/id", "whole"},
        {"{'environment':{'asset':'" MODEL_ID "'}}", FF_ERR_INVALID_VALUE, "/environment/asset",
         "an environment"},
        {"{'environment':{'atlas':'" IMAGE_ID "','preset':'studio'}}", FF_ERR_INVALID_VALUE,
         "/environment/preset", "alternatives"},
    };
    for (size_t at = 0; at < FF_COUNT(rows); at++) {
        assert_scene_refused("%s", "", &rows[at]);
    }
}
END_TEST

void ff_test_looks(TCase *tests) {
    tcase_add_checked_fixture(tests, reset_limits, NULL);
    tcase_add_test(tests, an_empty_material_has_the_defaults);
    tcase_add_test(tests, a_colour_is_linear_numbers_or_an_srgb_string_and_its_alpha_blends);
    tcase_add_test(tests, a_phong_material_has_colours_and_their_textures);
    tcase_add_test(tests, each_pbr_texture_has_its_own_slot);
    tcase_add_test(tests, a_wrong_material_is_refused);
    tcase_add_test(tests, a_light_has_the_defaults_of_its_type);
    tcase_add_test(tests, a_lights_fields_arrive);
    tcase_add_test(tests, a_wrong_light_is_refused);
    tcase_add_test(tests, the_top_level_says_what_lights_the_scene);
    tcase_add_test(tests, a_wrong_top_level_is_refused);
}

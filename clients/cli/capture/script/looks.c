// Random lights and materials, as patches on the scene.
#include <string.h>

#include "clients/cli/capture/script/parts.h"

static const ff_span any_azimuth = {0, 360};
// In sRGB, so that they are even to the eye; real surfaces are neither black nor white.
static const ff_span any_level = {0.1, 0.95};

static const cJSON *draw_light(ff_trees *trees, const ff_sequence *sequence, ff_chance *chance,
                               double intensity) {
    const ff_random_lights *lights = &sequence->script->randomize.lights;
    double azimuth = ff_draw(chance, any_azimuth);
    ff_vec3 source =
        ff_heading(sequence->scene, azimuth, ff_draw_elevation(chance, lights->elevation));
    double color[3];
    for (size_t channel = 0; channel < FF_COUNT(color); channel++) {
        color[channel] = 1 - ff_draw(chance, (ff_span){0, lights->tint});
    }
    cJSON *light = ff_tree_container(trees, false);
    ff_tree_add(trees, light, "type", ff_tree_text(trees, "directional"));
    ff_tree_add(trees, light, "direction", ff_tree_numbers(trees, ff_scale(source, -1).at, 3));
    ff_tree_add(trees, light, "color", ff_tree_numbers(trees, color, FF_COUNT(color)));
    ff_tree_add_number(trees, light, "intensity", intensity);
    ff_tree_add(trees, light, "shadows", ff_tree_bool(trees, lights->shadows));
    return light;
}

const cJSON *ff_random_lighting(ff_trees *trees, const ff_sequence *sequence, ff_chance chance) {
    const ff_random_lights *lights = &sequence->script->randomize.lights;
    if (!lights->enabled) {
        return NULL;
    }
    double fill = ff_draw(&chance, lights->fill);
    double intensity = ff_draw(&chance, lights->intensity);
    int count = (int)ff_draw_whole(&chance, lights->count);
    cJSON *drawn = ff_tree_container(trees, false);
    for (int i = 0; i < count; i++) {
        const char *name = ff_tree_printf(trees, "random-%d", i);
        ff_tree_add(trees, drawn, name ? name : "",
                    draw_light(trees, sequence, &chance, intensity / count));
    }
    const cJSON *patch = ff_tree_wrap(trees, "/lights", drawn);
    const cJSON *scene = sequence->scene;
    bool is_lit = ff_json_member(scene, "lights") || ff_json_member(scene, "ambient") ||
                  ff_json_member(scene, "environment") ||
                  ff_json_member(sequence->script->randomize.scene, "environment");
    if (!is_lit) {
        patch = ff_tree_set(trees, patch, "/environment/preset", ff_tree_text(trees, "studio"));
        patch = ff_tree_set(trees, patch, "/environment/intensity", ff_tree_number(trees, fill));
    }
    return patch;
}

static const cJSON *draw_material(ff_trees *trees, const ff_random_materials *materials,
                                  ff_chance chance) {
    cJSON *material = ff_tree_container(trees, false);
    ff_tree_add_number(trees, material, "metallic", ff_draw(&chance, materials->metallic));
    ff_tree_add_number(trees, material, "roughness", ff_draw(&chance, materials->roughness));
    const float *chosen = NULL;
    if (materials->colors.count) {
        ff_span indices = {0, (double)materials->colors.count - 1};
        chosen = materials->colors.items[(size_t)ff_draw_whole(&chance, indices)].value;
    }
    double color[4] = {[3] = chosen ? chosen[3] : 1};
    for (int channel = 0; channel < 3; channel++) {
        color[channel] =
            chosen ? chosen[channel] : ff_srgb_to_linear((float)ff_draw(&chance, any_level));
    }
    ff_tree_add(trees, material, "color", ff_tree_numbers(trees, color, FF_COUNT(color)));
    return material;
}

// Whatever else the node's material has, such as a texture, it keeps.
static void dress(ff_trees *trees, const ff_sequence *sequence, ff_chance chance, const cJSON *node,
                  cJSON *patch) {
    const cJSON *drawn = draw_material(trees, &sequence->script->randomize.materials,
                                       ff_chance_named(chance, node->string));
    const cJSON *own = ff_json_member(node, "material");
    if (cJSON_IsString(own)) {
        const cJSON *shared =
            ff_json_member(ff_json_member(sequence->scene, "materials"), own->valuestring);
        drawn = ff_tree_merge(trees, NULL, shared, drawn);
    }
    bool has_model = !own && ff_json_member(node, "asset");
    ff_tree_add(trees, patch, node->string,
                ff_tree_wrap(trees, has_model ? "/material_patch/*" : "/material", drawn));
}

static bool lists(ff_names names, const char *name) {
    bool found = false;
    for (size_t i = 0; names.items && i < names.count; i++) {
        found |= strcmp(names.items[i], name) == 0;
    }
    return found;
}

const cJSON *ff_random_surfaces(ff_trees *trees, const ff_sequence *sequence, const cJSON *pile,
                                ff_chance chance) {
    const ff_script *script = sequence->script;
    if (!script->randomize.materials.enabled) {
        return NULL;
    }
    const cJSON *nodes = ff_json_member(sequence->scene, "nodes");
    ff_names names = script->randomize.materials.nodes;
    if (!names.items && (ff_script_has_models(script) || script->clutter)) {
        static const char *const subjects[] = {FF_MODEL_NODE, FF_CLUTTER_NAME};
        names = (ff_names){&subjects[script->clutter != NULL], 1};
    }
    cJSON *patch = ff_tree_container(trees, false);
    FF_JSON_EACH(node, nodes) {
        if (names.items ? lists(names, node->string)
                        : ff_json_member(node, "asset") || ff_json_member(node, "shape") ||
                              ff_json_member(node, "mesh")) {
            dress(trees, sequence, chance, node, patch);
        }
    }
    const cJSON *dropped = lists(names, FF_CLUTTER_NAME) ? pile : NULL;
    FF_JSON_EACH(node, dropped) {
        dress(trees, sequence, chance, node, patch);
    }
    return ff_tree_wrap(trees, "/nodes", patch);
}

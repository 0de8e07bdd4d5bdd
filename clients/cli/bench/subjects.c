#include "clients/cli/bench/subjects.h"

#include <string.h>

// Shares of the bounds: a lamp's range, of their diagonal; the walk, of their length and height.
static const double lamp_range = 0.05;
static const double walk_length = 0.6;
static const double eye_height = 0.25;
static const double golden_angle = 2.39996;

static const char shapes[] =
    "{\"floor\":{\"shape\":\"box\",\"scale\":[4,0.1,4],\"position\":[0,-0.55,0]},"
    "\"ball\":{\"shape\":\"sphere\",\"position\":[1,0,1],\"material\":{\"color\":\"#d4af37\","
    "\"metallic\":1}},"
    "\"box\":{\"shape\":\"box\",\"position\":[-1,0,1],\"material\":{\"color\":\"#3060c0\"}},"
    "\"cone\":{\"shape\":\"cone\",\"position\":[1,0,-1],\"material\":{\"color\":\"#c04030\"}},"
    "\"drum\":{\"shape\":\"cylinder\",\"position\":[-1,0,-1],\"material\":{\"color\":\"#40a060\"}}"
    "}";

// A room is six slabs, since a box has no inner faces.
static const char hall[] =
    "{\"floor\":{\"shape\":\"box\",\"scale\":[30,0.2,12],\"instances\":[{},{\"position\":[0,40,0]}]"
    "},"
    "\"sides\":{\"shape\":\"box\",\"scale\":[30,8,0.2],\"position\":[0,4,-6],"
    "\"instances\":[{},{\"position\":[0,0,60]}]},"
    "\"ends\":{\"shape\":\"box\",\"scale\":[0.2,8,12],\"position\":[-15,4,0],"
    "\"instances\":[{},{\"position\":[150,0,0]}]},"
    "\"columns\":{\"shape\":\"cylinder\",\"scale\":[0.6,8,0.6],\"position\":[0,4,0]},"
    "\"beads\":{\"shape\":\"sphere\",\"scale\":0.4,\"position\":[0,0.3,0],\"material\":{\"color\":"
    "\"#c08040\"}}}";

// Centred on the node's origin, and in its units.
static const cJSON *make_grid(ff_trees *trees, int columns, int rows, double across, double along) {
    cJSON *instances = ff_tree_container(trees, true);
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column < columns; column++) {
            double place[] = {across * (column - (columns - 1) / 2.0), 0,
                              along * (row - (rows - 1) / 2.0)};
            ff_tree_add(trees, instances, NULL,
                        ff_tree_wrap(trees, "/position", ff_tree_numbers(trees, place, 3)));
        }
    }
    return instances;
}

ff_bench_subject ff_built_in_subject(ff_trees *trees, const char *name) {
    if (strcmp(name, "shapes") == 0) {
        return (ff_bench_subject){
            name, ff_tree_literal(trees, shapes), {{{-2, -0.6, -2}}, {{2, 0.5, 2}}}};
    }
    if (strcmp(name, "crowd") == 0) {
        const cJSON *nodes = ff_tree_literal(trees, "{\"boxes\":{\"shape\":\"box\"}}");
        return (ff_bench_subject){
            name,
            ff_tree_set(trees, nodes, "/boxes/instances", make_grid(trees, 50, 50, 2, 2)),
            {{{-50, -0.5, -50}}, {{50, 0.5, 50}}}};
    }
    const cJSON *nodes = ff_tree_set(trees, ff_tree_literal(trees, hall), "/columns/instances",
                                     make_grid(trees, 12, 2, 4, 10));
    return (ff_bench_subject){
        name,
        ff_tree_set(trees, nodes, "/beads/instances", make_grid(trees, 18, 6, 4, 4)),
        {{{-15, 0, -6}}, {{15, 8, 6}}},
        .is_interior = true};
}

const cJSON *ff_bench_view(ff_trees *trees, const ff_bench_subject *subject, size_t index) {
    double share = ((double)(index % FF_BENCH_POSES) + 0.5) / FF_BENCH_POSES;
    if (!subject->is_interior) {
        return ff_tree_wrap(trees, "/camera/orbit/azimuth", ff_tree_number(trees, 360 * share));
    }
    ff_vec3 size = ff_subtract(subject->bounds.max, subject->bounds.min);
    int axis = size.x >= size.z ? 0 : 2;
    ff_vec3 eye = ff_box_centre(&subject->bounds);
    eye.at[axis] += (share - 0.5) * walk_length * size.at[axis];
    eye.y = subject->bounds.min.y + eye_height * size.y;
    double turn = golden_angle * (double)(index % FF_BENCH_POSES);
    cJSON *camera = ff_tree_container(trees, false);
    ff_tree_add(trees, camera, "eye", ff_tree_numbers(trees, eye.at, 3));
    ff_tree_add(trees, camera, "target",
                ff_tree_numbers(trees, ff_add(eye, FF_VEC3(cos(turn), 0, sin(turn))).at, 3));
    return ff_tree_wrap(trees, "/camera", camera);
}

const cJSON *ff_sunlit_scene(ff_trees *trees, const ff_bench_subject *subject) {
    const cJSON *scene =
        ff_tree_literal(trees, "{\"ambient\":[0.3,0.3,0.3],\"lights\":{\"sun\":{\"type\":"
                               "\"directional\",\"direction\":[-0.3,-1,-0.2],\"intensity\":3}}}");
    return ff_tree_replace(trees, scene, "nodes", subject->nodes);
}

const cJSON *ff_lamplit_scene(ff_trees *trees, const ff_bench_subject *subject, size_t count) {
    // Multiples of these fill a cube evenly, beginning at its centre.
    static const double steps[] = {0.8191725134, 0.6710436067, 0.5497004779};
    ff_vec3 size = ff_subtract(subject->bounds.max, subject->bounds.min);
    double range = lamp_range * ff_length(size);
    cJSON *lights = ff_tree_container(trees, false);
    for (size_t i = 0; i < count; i++) {
        ff_vec3 position = subject->bounds.min;
        for (int axis = 0; axis < 3; axis++) {
            position.at[axis] += size.at[axis] * fmod(0.5 + steps[axis] * (double)i, 1);
        }
        cJSON *light = ff_tree_container(trees, false);
        ff_tree_add(trees, light, "type", ff_tree_text(trees, "point"));
        ff_tree_add(trees, light, "position", ff_tree_numbers(trees, position.at, 3));
        ff_tree_add_number(trees, light, "range", range);
        ff_tree_add_number(trees, light, "intensity", range * range);
        ff_tree_add(trees, lights, ff_tree_printf(trees, "lamp-%zu", i), light);
    }
    return ff_tree_replace(trees, ff_sunlit_scene(trees, subject), "lights", lights);
}

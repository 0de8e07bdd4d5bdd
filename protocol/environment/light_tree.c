#include "protocol/environment/light_tree.h"

#include <float.h>
#include <stdlib.h>

enum { GRID_WIDTH = 512, GRID_HEIGHT = 256, LANES = 4 };

typedef float lanes __attribute__((vector_size(LANES * sizeof(float))));
typedef int32_t lane_mask __attribute__((vector_size(LANES * sizeof(int32_t))));

typedef struct {
    float direction[3]; // towards its centre of brightness
    float radius;       // about its middle, in radians
    float power[3];
    float solid_angle;
    float middle[3];
    uint32_t children; // the first of two, or 0
} light_patch;

struct ff_light_tree {
    float mean_brightness;
    uint32_t count;
    light_patch patches[2 * GRID_WIDTH * GRID_HEIGHT];
};

typedef struct {
    ff_light_tree *tree;
    ff_panorama grid;
    // At every half texel: the direction on the horizon, and the direction at u = 0.5.
    ff_vec3 columns[2 * GRID_WIDTH + 1], rows[2 * GRID_HEIGHT + 1];
} builder;

typedef struct {
    uint32_t left, top, right, bottom;
} cells;

static float brightness(const float rgb[3]) {
    return rgb[0] + rgb[1] + rgb[2];
}

static ff_vec3 middle_of(const builder *build, cells area) {
    ff_vec3 column = build->columns[area.left + area.right];
    ff_vec3 row = build->rows[area.top + area.bottom];
    return FF_VEC3(row.x * column.x, row.y, row.x * column.z);
}

// Returns the sum of directions weighted by brightness, as build_patch does.
static ff_vec3 build_leaf(const builder *build, cells area, light_patch *patch) {
    const double darkest = 1e-20; // so that black has a centre too
    ff_vec3 moment = {0};
    for (uint32_t y = area.top; y < area.bottom; y++) {
        double angle = 2 * M_PI / GRID_WIDTH * (build->rows[2 * y].y - build->rows[2 * y + 2].y);
        for (uint32_t x = area.left; x < area.right; x++) {
            const float *texel = build->grid.texels + 3 * (y * GRID_WIDTH + x);
            ff_vec3 direction = middle_of(build, (cells){x, y, x + 1, y + 1});
            moment = ff_add(moment, ff_scale(direction, angle * (brightness(texel) + darkest)));
            patch->solid_angle += (float)angle;
            for (int channel = 0; channel < 3; channel++) {
                patch->power[channel] += (float)angle * texel[channel];
            }
        }
    }
    return moment;
}

// Halves the longer side, so that patches stay about square even at the poles.
static ff_vec3 build_patch(builder *build, cells area, light_patch *patch) {
    uint32_t widest = FF_CLAMP(GRID_HEIGHT / 2U, area.top, area.bottom);
    double width = (area.right - area.left) * build->rows[2 * widest].x;
    double height = area.bottom - area.top;
    ff_vec3 moment;
    if (width <= 1.01 && height == 1) {
        moment = build_leaf(build, area, patch);
    } else {
        cells first = area;
        cells second = area;
        if (width > height) {
            first.right = second.left = (area.left + area.right) / 2;
        } else {
            first.bottom = second.top = (area.top + area.bottom) / 2;
        }
        patch->children = build->tree->count;
        build->tree->count += 2;
        light_patch *children = build->tree->patches + patch->children;
        moment = build_patch(build, first, children);
        moment = ff_add(moment, build_patch(build, second, children + 1));
        patch->solid_angle = children[0].solid_angle + children[1].solid_angle;
        for (int channel = 0; channel < 3; channel++) {
            patch->power[channel] = children[0].power[channel] + children[1].power[channel];
        }
    }
    patch->radius = (float)(sqrt(width * width + height * height) * M_PI / GRID_HEIGHT / 2);
    ff_vec3_store(middle_of(build, area), patch->middle);
    ff_vec3_store(ff_normalize(moment), patch->direction);
    return moment;
}

ff_light_tree *ff_light_tree_create(const ff_panorama *panorama) {
    ff_error error;
    builder build = {.tree = calloc(1, sizeof(ff_light_tree))};
    if (!build.tree ||
        !ff_panorama_resize(panorama, GRID_WIDTH, GRID_HEIGHT, &build.grid, &error)) {
        free(build.tree);
        return NULL;
    }
    for (int i = 0; i <= 2 * GRID_WIDTH; i++) {
        build.columns[i] = ff_panorama_direction(i / (2.0 * GRID_WIDTH), 0.5);
    }
    for (int i = 0; i <= 2 * GRID_HEIGHT; i++) {
        build.rows[i] = ff_panorama_direction(0.5, i / (2.0 * GRID_HEIGHT));
    }
    light_patch *root = build.tree->patches;
    build.tree->count = 1;
    build_patch(&build, (cells){0, 0, GRID_WIDTH, GRID_HEIGHT}, root);
    build.tree->mean_brightness = fmaxf(brightness(root->power) / root->solid_angle, 1e-20F);
    free(build.grid.texels);
    return build.tree;
}

void ff_light_tree_destroy(ff_light_tree **tree) {
    free(*tree);
    *tree = NULL;
}

typedef struct {
    float gain; // from splitting it
    const light_patch *patch;
} cut_entry;

// The patches that light a cone of directions, as a heap with the greatest gain first.
typedef struct {
    const ff_light_tree *tree;
    float alpha_squared;
    float axis[3];
    float radius;
    cut_entry *entries;
    size_t count;
} cut;

// The error of taking a patch as a point: its weight, times its size squared, times the lobe's
// curvature where they are nearest. Negative if it is below every direction's horizon.
static float gain_of(const cut *chosen, const light_patch *patch) {
    float cosine = patch->middle[0] * chosen->axis[0] + patch->middle[1] * chosen->axis[1] +
                   patch->middle[2] * chosen->axis[2];
    float chord = sqrtf(FF_MAX(2 - 2 * cosine, 0.0F));
    float gap = FF_MAX(chord - patch->radius - chosen->radius, 0.0F);
    if (gap >= (float)M_SQRT2) {
        return -1;
    }
    float spread = chosen->alpha_squared + (1 - chosen->alpha_squared) * gap * gap / 4;
    float weight = brightness(patch->power) / chosen->tree->mean_brightness + patch->solid_angle;
    return patch->children ? weight * patch->radius * patch->radius / (spread * spread * spread)
                           : 0;
}

static void cut_add(cut *chosen, const light_patch *patch) {
    cut_entry entry = {gain_of(chosen, patch), patch};
    if (entry.gain < 0) {
        return;
    }
    size_t place = chosen->count++;
    for (; place > 0 && chosen->entries[(place - 1) / 2].gain < entry.gain;
         place = (place - 1) / 2) {
        chosen->entries[place] = chosen->entries[(place - 1) / 2];
    }
    chosen->entries[place] = entry;
}

static const light_patch *cut_take(cut *chosen) {
    cut_entry *entries = chosen->entries;
    const light_patch *first = entries[0].patch;
    cut_entry last = entries[--chosen->count];
    size_t place = 0;
    for (size_t child = 1; child < chosen->count; place = child, child = 2 * child + 1) {
        child += child + 1 < chosen->count && entries[child + 1].gain > entries[child].gain;
        if (entries[child].gain <= last.gain) {
            break;
        }
        entries[place] = entries[child];
    }
    entries[place] = last;
    return first;
}

static void cut_choose(cut *chosen, const ff_vec3 *directions, size_t count, size_t most) {
    ff_vec3 axis = {0};
    for (size_t i = 0; i < count; i++) {
        axis = ff_add(axis, directions[i]);
    }
    axis = ff_length(axis) > FLT_EPSILON ? ff_normalize(axis) : directions[0];
    ff_vec3_store(axis, chosen->axis);
    for (size_t i = 0; i < count; i++) {
        chosen->radius = fmaxf(chosen->radius, (float)ff_length(ff_subtract(directions[i], axis)));
    }
    cut_add(chosen, chosen->tree->patches);
    while (chosen->count < most && chosen->entries[0].gain > 0) {
        const light_patch *children = chosen->tree->patches + cut_take(chosen)->children;
        cut_add(chosen, children);
        cut_add(chosen, children + 1);
    }
}

// With the view along the normal, the half vector's squared cosine is (1 + c) / 2, where c is the
// light's cosine. Dividing by the summed weight leaves a uniform environment exactly as it is.
static void cut_sum(const cut *chosen, const ff_vec3 *directions, size_t count, float (*rgb)[3]) {
    lanes x = {0};
    lanes y = {0};
    lanes z = {0};
    for (size_t lane = 0; lane < count; lane++) {
        x[lane] = (float)directions[lane].x;
        y[lane] = (float)directions[lane].y;
        z[lane] = (float)directions[lane].z;
    }
    float slope = (chosen->alpha_squared - 1) / 2;
    lanes red = {0};
    lanes green = {0};
    lanes blue = {0};
    lanes total = {0};
    for (size_t i = 0; i < chosen->count; i++) {
        const light_patch *patch = chosen->entries[i].patch;
        lanes cosine = x * patch->direction[0] + y * patch->direction[1] + z * patch->direction[2];
        lanes spread = 1 + slope + slope * cosine;
        lanes weight = (lanes)((lane_mask)cosine & (cosine > 0)) / (spread * spread);
        red += weight * patch->power[0];
        green += weight * patch->power[1];
        blue += weight * patch->power[2];
        total += weight * patch->solid_angle;
    }
    for (size_t lane = 0; lane < count; lane++) {
        float scale = total[lane] > 0 ? 1 / total[lane] : 0;
        rgb[lane][0] = red[lane] * scale;
        rgb[lane][1] = green[lane] * scale;
        rgb[lane][2] = blue[lane] * scale;
    }
}

bool ff_light_tree_blur(const ff_light_tree *tree, ff_lobe lobe, const ff_vec3 *directions,
                        size_t count, float (*rgb)[3]) {
    size_t most = FF_MAX(lobe.samples, (uint32_t)FF_LEAST_SAMPLES);
    cut chosen = {.tree = tree,
                  .alpha_squared = lobe.alpha * lobe.alpha,
                  .entries = calloc(most, sizeof(cut_entry))};
    if (!chosen.entries) {
        return false;
    }
    cut_choose(&chosen, directions, count, most);
    for (size_t first = 0; first < count; first += LANES) {
        cut_sum(&chosen, directions + first, FF_MIN(count - first, (size_t)LANES), rgb + first);
    }
    free(chosen.entries);
    return true;
}

#include "renderer/gl/passes/shadows.h"

#include <stdlib.h>

#include "renderer/gl/resources/bindings.h"

enum {
    SPARE_TEXELS = 16, // past what a view needs of a cascade
    MOST_RECORDS = 1 << 14
};
static const double DEPTH_ROUNDING = 2e-7; // of a parallel map's range
static const uint64_t LARGEST_AREA = (uint64_t)FF_SHADOW_ATLAS_SIDE * FF_SHADOW_ATLAS_SIDE;

// The Shadow of shaders/gl/host/shadows.glsl.
struct ff_gl_shadow {
    ff_shadow_record record;
    float corners[FF_MOST_SHADOW_MAPS][2];
    float scale, offset, nothing, unused;
};

// All that decides a map's texels but the casters.
typedef struct {
    ff_affine to_world;
    double lens[8];
} map_key;

typedef struct {
    uint32_t x, y;
    uint64_t changes_seen;
    uint64_t batch; // that read it last
} held_map;

typedef struct ff_gl_wanted_map {
    ff_frustum frustum;
    uint32_t light, index;
    held_map *held; // NULL if it needs a new place
    ff_rect stale;  // the texels to draw
    uint64_t changes_seen;
} wanted_map;

static map_key key_of(const ff_frustum *map, float solid_alpha) {
    return (map_key){map->camera_to_world,
                     {map->width, map->orthographic, map->fx, map->cx, map->cy, map->near, map->far,
                      solid_alpha}};
}

// A small view needs only a corner of each cascade.
static uint32_t needed_side(const ff_shadow_fit *fit) {
    double span = 0;
    for (uint32_t map = 0; map < fit->count; map++) {
        span = fmax(span, fit->windows[map].span);
    }
    uint32_t side = fit->side;
    while (span > 0 && span + SPARE_TEXELS <= side / 2.0) {
        side /= 2;
    }
    return side;
}

static int compare_sides(const void *left, const void *right) {
    const wanted_map *a = left;
    const wanted_map *b = right;
    return (a->frustum.width < b->frustum.width) - (a->frustum.width > b->frustum.width);
}

// Lists the shot's maps, the largest first.
static void list_maps(ff_gl_shadows *shadows, const ff_shadow_set *set) {
    shadows->wanted.count = 0;
    for (uint32_t light = 0; light < set->fits.count; light++) {
        ff_shadow_fit fit = set->fits.items[light];
        fit.side = needed_side(&fit);
        for (uint32_t index = 0; index < fit.count; index++) {
            shadows->wanted.items[shadows->wanted.count++] =
                (wanted_map){ff_shadow_frustum(&fit, index), light, index};
        }
    }
    qsort(shadows->wanted.items, shadows->wanted.count, sizeof(wanted_map), compare_sides);
}

static void look_up(const ff_gl_shadows *shadows, const ff_change_log *log, float solid_alpha,
                    wanted_map *map) {
    map_key key = key_of(&map->frustum, solid_alpha);
    map->held = ff_map_get(&shadows->maps, &key, sizeof key);
    map->stale = (ff_rect){0, 0, (int32_t)map->frustum.width, (int32_t)map->frustum.height};
    map->changes_seen = map->held ? map->held->changes_seen : 0;
    ff_changes changes = ff_changes_since(log, &map->changes_seen);
    if (!map->held) {
        return;
    }
    ff_rect changed = map->stale;
    if (!changes.everywhere && !ff_changed_texels(&changes, &map->frustum, &changed)) {
        map->stale = (ff_rect){0};
    } else if (map->held->batch == shadows->batch) {
        map->held = NULL; // a waiting shot needs it as it is
    } else {
        map->stale = changed;
    }
}

// Squares of falling size, laid along a Z-order curve, leave no gaps.
static uint64_t take_place(uint64_t *filled, const wanted_map *map) {
    uint64_t area = (uint64_t)map->frustum.width * map->frustum.width;
    uint64_t place = (*filled + area - 1) / area * area;
    *filled = place + area;
    return place;
}

static uint64_t capacity_of(const ff_image *atlas) {
    return (uint64_t)atlas->width * atlas->height;
}

// Looks all maps up, and tells whether there is room for those that are not there.
static bool plan(ff_gl_shadows *shadows, const ff_change_log *log, float solid_alpha) {
    uint64_t filled = shadows->filled;
    for (size_t at = 0; at < shadows->wanted.count; at++) {
        wanted_map *map = &shadows->wanted.items[at];
        look_up(shadows, log, solid_alpha, map);
        if (!map->held) {
            take_place(&filled, map);
        }
    }
    return filled <= capacity_of(&shadows->atlas);
}

void ff_gl_shadows_forget(ff_gl_shadows *shadows) {
    size_t cursor = 0;
    for (held_map *held; (held = ff_map_next(&shadows->maps, &cursor));) {
        free(held);
    }
    ff_map_free(&shadows->maps);
    shadows->filled = 0;
    shadows->records.count = 0;
}

// Empties the atlas, and leaves room for the shot's maps. One that has run full grows: for a longer
// batch, or so that the maps of a moving view do not push out the others each time.
static void start_again(ff_gl_shadows *shadows, ff_gl *gl) {
    uint64_t area = 0;
    for (size_t at = 0; at < shadows->wanted.count; at++) {
        take_place(&area, &shadows->wanted.items[at]);
    }
    uint64_t held = capacity_of(&shadows->atlas);
    area = FF_MAX(area, shadows->cut_short ? 2 * held : FF_MIN(2 * area, 2 * held));
    area = FF_MIN(FF_MAX(area, shadows->filled_later + 1), LARGEST_AREA);
    ff_gl_shadows_forget(shadows);
    ff_image shape = {.format = GL_DEPTH_COMPONENT32F,
                      .width = FF_LEAST_SHADOW_SIDE,
                      .height = FF_LEAST_SHADOW_SIDE};
    while (capacity_of(&shape) < area) {
        *(shape.width == shape.height ? &shape.width : &shape.height) *= 2;
    }
    if (capacity_of(&shape) > held) {
        ff_gl_delete_image(gl, &shadows->atlas);
        shadows->atlas = ff_gl_create_image(gl, shape);
    }
}

static uint32_t even_bits(uint64_t value) {
    uint32_t result = 0;
    for (int bit = 0; value; bit++, value >>= 2) {
        result |= (uint32_t)(value & 1) << bit;
    }
    return result;
}

// It stands for its frustum from now on, in place of any older one.
static held_map *hold(ff_gl_shadows *shadows, const wanted_map *map, float solid_alpha) {
    map_key key = key_of(&map->frustum, solid_alpha);
    held_map *held = ff_map_get(&shadows->maps, &key, sizeof key);
    if (!held) {
        held = malloc(sizeof *held);
        if (!held || !ff_map_put(&shadows->maps, &key, sizeof key, held)) {
            free(held);
            return NULL;
        }
    }
    uint64_t place = take_place(&shadows->filled, map);
    *held = (held_map){even_bits(place), even_bits(place >> 1)};
    return held;
}

static struct ff_gl_shadow record_of(const ff_shadow_fit *fit, const ff_shadow_record *record) {
    struct ff_gl_shadow shadow = {*record, .scale = 1, .nothing = (float)(fit->near / fit->far)};
    shadow.record.side = (float)needed_side(fit);
    if (fit->kind == FF_SHADOW_PARALLEL) {
        shadow.record.bias += (float)(DEPTH_ROUNDING * (fit->far - fit->near));
        shadow.scale = (float)(fit->near - fit->far);
        shadow.offset = (float)-fit->near;
        shadow.nothing = 1;
    }
    return shadow;
}

static void carry_out(ff_gl_shadows *shadows, ff_gl_casters *casters, struct ff_gl_shadow *records,
                      float solid_alpha) {
    for (size_t at = 0; at < shadows->wanted.count; at++) {
        const wanted_map *map = &shadows->wanted.items[at];
        held_map *held = map->held ? map->held : hold(shadows, map, solid_alpha);
        if (!ff_gl_require(casters->gl, held)) {
            return;
        }
        held->changes_seen = map->changes_seen;
        held->batch = shadows->batch;
        records[map->light].corners[map->index][0] = (float)held->x;
        records[map->light].corners[map->index][1] = (float)held->y;
        if (map->stale.width > 0) {
            ff_gl_request_map(casters, &(ff_gl_map){map->frustum, held->x, held->y}, &map->stale,
                              solid_alpha, &shadows->atlas);
        }
    }
}

bool ff_gl_shadows_add(ff_gl_shadows *shadows, ff_gl_casters *casters, const ff_shadow_set *set,
                       ff_view_block *view) {
    const ff_change_log *log = &casters->prepared->changes;
    float solid_alpha = view->record.solid_alpha;
    size_t count = set->fits.count;
    if (!ff_gl_require(casters->gl,
                       ff_array_reserve(&shadows->wanted, count * FF_MOST_SHADOW_MAPS) &&
                           ff_array_reserve(&shadows->records, shadows->records.count + count))) {
        return true;
    }
    list_maps(shadows, set);
    bool fits = plan(shadows, log, solid_alpha);
    if (casters->shot > 0 && (!fits || shadows->records.count > MOST_RECORDS)) {
        shadows->cut_short = !fits;
        return false;
    }
    // A batch is likely to need as much room as the one before it.
    if (casters->shot == 0 &&
        (!fits || shadows->cut_short ||
         shadows->filled + shadows->filled_later > capacity_of(&shadows->atlas))) {
        start_again(shadows, casters->gl);
        plan(shadows, log, solid_alpha);
    }
    view->first_shadow = (int32_t)shadows->records.count;
    struct ff_gl_shadow *records = shadows->records.items + shadows->records.count;
    shadows->records.count += count;
    for (size_t light = 0; light < count; light++) {
        records[light] = record_of(&set->fits.items[light], &set->records.items[light]);
    }
    uint64_t before = shadows->filled;
    carry_out(shadows, casters, records, solid_alpha);
    shadows->filled_later = casters->shot ? shadows->filled_later + shadows->filled - before : 0;
    shadows->cut_short = false;
    return true;
}

void ff_gl_shadows_bind(ff_gl_shadows *shadows, ff_gl *gl) {
    ff_gl_bind_image(FF_UNIT_SHADOW_ATLAS, &shadows->atlas);
    ff_gl_bind_data(gl, GL_SHADER_STORAGE_BUFFER, FF_STORAGE_SHADOWS, &shadows->buffer,
                    shadows->records.items, shadows->records.count * sizeof(struct ff_gl_shadow));
    shadows->records.count = 0;
    shadows->batch++;
}

void ff_gl_shadows_free(ff_gl_shadows *shadows, ff_gl *gl) {
    ff_gl_shadows_forget(shadows);
    ff_gl_delete_image(gl, &shadows->atlas);
    ff_gl_delete_buffer(gl, &shadows->buffer);
    free(shadows->wanted.items);
    free(shadows->records.items);
}

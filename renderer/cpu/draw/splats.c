// Each square searches the clusters for its own splats and sorts those. No list for all squares is
// kept, so memory does not grow with the splats' sizes.
#include "renderer/cpu/draw/splats.h"

#include "renderer/cpu/lanes/compact.h"

enum { CLUSTERS_A_JOB = 128 };

typedef struct {
    ff_splat_picture *picture;
    const ff_shot *shot;
    const ff_lighting *lighting;
    const ff_surfaces *surfaces;
} splat_pass;

static bool lay_out(ff_splat_picture *picture, const ff_shot *shot) {
    void *const *layers = shot->layers;
    const size_t clusters = picture->seen->clusters.count;
    const size_t count = clusters * FF_CLUSTER_SPLATS;
    const size_t spaced = clusters + 2 * (size_t)FF_LANES;
    const size_t floats_each = sizeof(ff_flat_splat) / sizeof(float);
    const size_t numbers = count * (floats_each + (layers[FF_LAYER_NORMAL] ? 6 : 3)) + 2 * spaced;
    picture->memory.size = 0;
    float *at = ff_buffer_extend(&picture->memory, numbers * sizeof *at);
    if (!at) {
        ff_buffer_free(&picture->memory);
        return false;
    }
    ff_flat_splats *flat = &picture->flat;
    *flat = (ff_flat_splats){.cluster_count = clusters,
                             .splats = (ff_flat_splat *)at,
                             .colored = layers[FF_LAYER_COLOR] || layers[FF_LAYER_HDR] ||
                                        layers[FF_LAYER_ALBEDO]};
    at += count * floats_each;
    flat->firsts = (int32_t *)at;
    flat->lasts = flat->firsts + count;
    flat->orders = at + 2 * count;
    at += 3 * count;
    for (int axis = 0; layers[FF_LAYER_NORMAL] && axis < 3; axis++, at += count) {
        flat->normals[axis] = at;
    }
    flat->cluster_firsts = (int32_t *)at;
    flat->cluster_lasts = flat->cluster_firsts + spaced;
    return true;
}

static bool flatten(void *context, size_t job, ff_tools *tools) {
    (void)tools;
    const splat_pass *pass = context;
    const ff_seen_splats *seen = pass->picture->seen;
    const size_t end = FF_MIN((job + 1) * CLUSTERS_A_JOB, seen->clusters.count);
    for (size_t at = job * CLUSTERS_A_JOB; at < end; at++) {
        const ff_splat_cluster cluster = seen->clusters.items[at];
        ff_flatten_cluster(pass->lighting, &seen->clouds.items[cluster.cloud], cluster.first, at,
                           &pass->picture->flat);
    }
    return true;
}

// Which of a vector of boxes reach the square with this first corner. Both halves of a corner are
// compared at once: a top bit that is set survives a subtraction unless that half is less.
FF_INLINE ints reach_square(const int32_t *firsts, const int32_t *lasts, uint32_t corner) {
    const uint32_t tops = 0x80008000;
    const uint32_t last = corner + (FF_SQUARE_CELLS - 1) * 0x10001;
    return (((last | tops) - (words)load_ints(firsts)) &
            (((words)load_ints(lasts) | tops) - corner) & tops) == tops;
}

static bool list_cluster(const ff_flat_splats *flat, size_t cluster, uint32_t corner, float limit,
                         ff_keyed_list *list) {
    if (!ff_array_reserve(list, list->count + FF_CLUSTER_SPLATS)) {
        return false;
    }
    int32_t indices[FF_CLUSTER_SPLATS + FF_LANES];
    uint32_t count = 0;
    FF_UNROLL for (size_t step = 0; step < FF_CLUSTER_SPLATS; step += FF_LANES) {
        const size_t at = cluster * FF_CLUSTER_SPLATS + step;
        const unsigned found = bits_of(reach_square(flat->firsts + at, flat->lasts + at, corner) &
                                       (load(flat->orders + at) <= limit));
        store_compact(indices + count, found, lane_numbers() + (int32_t)at);
        count += count_of(found);
    }
    ff_keyed *added = list->items + list->count;
    for (uint32_t at = 0; at < count; at++) {
        memcpy(&added[at].key, &flat->orders[indices[at]], sizeof added->key);
        added[at].index = (uint32_t)indices[at];
    }
    list->count += count;
    return true;
}

bool ff_blend_square(const ff_splat_picture *picture, ff_tools *tools, float back,
                     ff_splat_square *square) {
    const ff_flat_splats *flat = &picture->flat;
    const uint32_t corner =
        (uint32_t)(square->left >> FF_CELL_BITS | square->top >> FF_CELL_BITS << FF_CORNER_BITS);
    const float limit = picture->seen->clouds.items->record.by_distance ? INFINITY : back;
    ff_keyed_list *list = &tools->order;
    list->count = 0;
    for (size_t at = 0; at < flat->cluster_count; at += FF_LANES) {
        const ints reaching =
            reach_square(flat->cluster_firsts + at, flat->cluster_lasts + at, corner) &
            (lane_numbers() < (int32_t)(flat->cluster_count - at));
        for (unsigned found = bits_of(reaching); found; found &= found - 1) {
            if (!list_cluster(flat, at + (size_t)__builtin_ctz(found), corner, limit, list)) {
                return false;
            }
        }
    }
    if (!ff_sort_keyed(list)) {
        return false;
    }
    ff_blend_splats(flat, (const uint32_t *)list->items, list->count, square);
    return true;
}

static void write_data(const splat_pass *pass, int32_t x, int32_t y, uint32_t index) {
    const ff_flat_splats *flat = &pass->picture->flat;
    const ff_seen_splats *seen = pass->picture->seen;
    const ff_splat_cluster cluster = seen->clusters.items[index / FF_CLUSTER_SPLATS];
    void *const *layers = pass->shot->layers;
    const size_t at = (size_t)y * ff_destination_of(pass->shot, 0).row_pixels + (size_t)x;
    if (layers[FF_LAYER_DEPTH]) {
        ((float *)layers[FF_LAYER_DEPTH])[at] = flat->splats[index].z;
    }
    if (layers[FF_LAYER_ITEM]) {
        ((uint32_t *)layers[FF_LAYER_ITEM])[at] = seen->clouds.items[cluster.cloud].item + 1;
    }
    if (layers[FF_LAYER_ELEMENT]) {
        ((uint32_t *)layers[FF_LAYER_ELEMENT])[at] = cluster.first + index % FF_CLUSTER_SPLATS;
    }
    for (size_t axis = 0; layers[FF_LAYER_NORMAL] && axis < 3; axis++) {
        ((float *)layers[FF_LAYER_NORMAL])[3 * at + axis] = flat->normals[axis][index];
    }
    for (size_t channel = 0; layers[FF_LAYER_ALBEDO] && channel < 3; channel++) {
        ((float *)layers[FF_LAYER_ALBEDO])[3 * at + channel] =
            ff_srgb_to_linear(FF_MIN(flat->splats[index].color[channel], 1));
    }
}

// Returns whether any splat covers the pixel.
static bool write_pixel(const splat_pass *pass, ff_splat_square *square, int32_t x, int32_t y) {
    const ff_splat_picture *picture = pass->picture;
    const ff_splat_cell *cell = ff_cell_of(square, x - square->left, y - square->top);
    const int32_t place = ff_place_in_cell(x, y);
    const int32_t found = cell->found[place];
    const float z = found < 0 ? 0 : picture->flat.splats[found].z;
    *ff_plane_at(&picture->depths, 0, x, y) = z;
    if (picture->flat.colored) {
        FF_UNROLL for (int channel = 0; channel < 3; channel++) {
            *ff_plane_at(&picture->color, channel, x, y) = cell->color[channel][place];
        }
        *ff_plane_at(&picture->color, 3, x, y) = 1 - cell->clear[place];
    }
    if (found >= 0 && pass->surfaces && z < ff_z_of_surface(picture, pass->surfaces, x, y)) {
        write_data(pass, x, y, (uint32_t)found);
    }
    return cell->clear[place] < 1;
}

static bool draw_square(void *context, size_t tile, ff_area area, ff_tools *tools) {
    const splat_pass *pass = context;
    ff_splat_square square = {
        .left = area.left, .top = area.top, .solid_alpha = pass->lighting->view.solid_alpha};
    for (int32_t y = 0; y < area.bottom - area.top; y++) {
        for (int32_t x = 0; x < area.right - area.left; x++) {
            ff_cell_of(&square, x, y)->clear[ff_place_in_cell(x, y)] = 1;
        }
    }
    if (!ff_blend_square(pass->picture, tools, INFINITY, &square)) {
        return false;
    }
    pass->picture->farthest[tile] = square.farthest;
    bool shown = false;
    for (int32_t y = area.top; y < area.bottom; y++) {
        for (int32_t x = area.left; x < area.right; x++) {
            shown |= write_pixel(pass, &square, x, y);
        }
    }
    if (shown) {
        pass->picture->shown = true;
    }
    return true;
}

bool ff_draw_splats(ff_splat_picture *picture, ff_workshop *workshop, const ff_shot *shot,
                    const ff_seen_splats *seen, const ff_lighting *lighting,
                    const ff_surfaces *surfaces) {
    const int32_t width = (int32_t)shot->frustum.width;
    const int32_t height = (int32_t)shot->frustum.height;
    ff_pool *pool = &workshop->pool;
    picture->mesh = shot->stage->items.items[seen->clouds.items->item].mesh;
    picture->seen = seen;
    picture->camera = ff_raster_camera_of(&shot->frustum, 0, 0);
    picture->squares = ff_tiling_of(width, height, FF_SQUARE_BITS, FF_SQUARE_BITS);
    picture->farthest = ff_pool_borrow(pool, (size_t)picture->squares.count * sizeof(float));
    picture->shown = false;
    splat_pass pass = {picture, shot, lighting, surfaces};
    return picture->farthest && lay_out(picture, shot) &&
           ff_borrow_planes(pool, width, height, 1, &picture->depths) &&
           (!picture->flat.colored || ff_borrow_planes(pool, width, height, 4, &picture->color)) &&
           ff_run_each(workshop, (seen->clusters.count + CLUSTERS_A_JOB - 1) / CLUSTERS_A_JOB,
                       flatten, &pass) &&
           ff_run_tiles(workshop, &picture->squares, draw_square, &pass);
}

void ff_splat_picture_forget(ff_splat_picture *picture, const void *mesh_or_texture) {
    if (picture->mesh == mesh_or_texture) {
        ff_buffer_free(&picture->memory);
    }
}

void ff_add_splat_relief(const ff_splat_picture *picture, const ff_planes *relief) {
    for (int32_t y = 0; y < relief->height; y++) {
        for (int32_t x = 0; x < relief->width; x++) {
            const float facing[4] = {0, 0, -1, *ff_plane_at(&picture->depths, 0, x, y)};
            const float z = *ff_plane_at(relief, 3, x, y);
            for (int channel = 0; facing[3] > 0 && (z == 0 || facing[3] < z) && channel < 4;
                 channel++) {
                *ff_plane_at(relief, channel, x, y) = facing[channel];
            }
        }
    }
}

// Of a vector of pixels, which may lie one beyond the picture.
FF_INLINE ints show_mesh(const ff_splat_picture *picture, const ff_surfaces *solids, int32_t x,
                         int32_t y) {
    y = FF_CLAMP(y, 0, picture->camera.height - 1);
    const ints columns = lane_numbers() + x;
    const floats depths = load(solids->depths + (ptrdiff_t)y * solids->stride + x);
    const floats splats = load(ff_plane_at(&picture->depths, 0, x, y));
    return (columns >= 0) & (columns < picture->camera.width) &
           (depths != picture->camera.nothing) &
           ((splats == 0) | (ff_z_of_depth(&picture->camera, depths) <= splats));
}

void ff_keep_splats_sharp(const ff_splat_picture *picture, const ff_surfaces *solids,
                          const ff_planes *rough, ff_area area, const ff_destination *to) {
    for (int32_t y = area.top; y < area.bottom; y++) {
        int32_t *row = (int32_t *)to->pixels + (size_t)y * to->row_pixels;
        for (int32_t x = area.left; x < area.right; x += FF_LANES) {
            const ints meshes =
                show_mesh(picture, solids, x, y) | show_mesh(picture, solids, x - 1, y) |
                show_mesh(picture, solids, x + 1, y) | show_mesh(picture, solids, x, y - 1) |
                show_mesh(picture, solids, x, y + 1);
            const ints kept = ~meshes & (load(ff_plane_at(&picture->color, 3, x, y)) > 0) &
                              (lane_numbers() < area.right - x);
            for (unsigned lanes = bits_of(kept); lanes; lanes &= lanes - 1) {
                const int32_t column = x + __builtin_ctz(lanes);
                memcpy(row + column, ff_plane_at(rough, 0, column, y), sizeof *row);
            }
        }
    }
}

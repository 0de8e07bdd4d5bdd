#include "renderer/cpu/draw/splat_layers.h"

// For each pixel of a canvas's sample, the splats with front <= z < back.
typedef struct {
    float front[FF_TILE_PIXELS], back[FF_TILE_PIXELS];
} gaps;

typedef struct {
    ff_tools *tools;
    const ff_round *round;
    const ff_finish *finish;
    ff_area area;
    ff_canvas *canvas;
} tile;

static size_t index_in(ff_area area, int32_t x, int32_t y) {
    return (size_t)((y - area.top) * FF_TILE_WIDTH + x - area.left);
}

static float farthest_at(const ff_splat_picture *picture, int32_t x, int32_t y) {
    return picture
        ->farthest[(y >> FF_SQUARE_BITS) * picture->squares.across + (x >> FF_SQUARE_BITS)];
}

// Takes from the picture the pixels whose gap holds all that they show. Returns the greatest `back`
// of those whose gap holds a part of it, or 0.
static float copy_whole(const tile *self, ff_area part, const gaps *limits, float *colors) {
    const ff_splat_picture *picture = self->round->splats;
    const float farthest = farthest_at(picture, part.left, part.top);
    floats partial = all(0);
    for (int32_t y = part.top; y < part.bottom; y++) {
        for (int32_t x = part.left; x < part.right; x += FF_LANES) {
            const size_t at = index_in(self->area, x, y);
            const floats front = load(limits->front + at);
            const floats back = load(limits->back + at);
            const ints some = (front < back) & (front <= farthest) &
                              (load(ff_plane_at(&picture->color, 3, x, y)) > 0) &
                              (lane_numbers() < part.right - x);
            const ints whole = (front == 0) & (back > farthest);
            FF_UNROLL for (int channel = 0; channel < 4; channel++) {
                store(colors + (size_t)channel * FF_TILE_PIXELS + at,
                      only(some & whole, load(ff_plane_at(&picture->color, channel, x, y))));
            }
            partial = most(partial, only(some & ~whole, back));
        }
    }
    return -least_lane(-partial);
}

static bool blend_partial(const tile *self, ff_area part, const gaps *limits, float back,
                          float *colors) {
    const ff_splat_picture *picture = self->round->splats;
    float *alphas = colors + 3 * (size_t)FF_TILE_PIXELS;
    const float farthest = farthest_at(picture, part.left, part.top);
    ff_splat_square square = {.left = part.left, .top = part.top, .limited = true};
    bool wanted[FF_TILE_PIXELS];
    for (int32_t y = part.top; y < part.bottom; y++) {
        for (int32_t x = part.left; x < part.right; x++) {
            const size_t at = index_in(self->area, x, y);
            ff_splat_cell *cell = ff_cell_of(&square, x - part.left, y - part.top);
            const int32_t place = ff_place_in_cell(x, y);
            wanted[at] = alphas[at] == 0 && limits->front[at] < limits->back[at] &&
                         limits->front[at] <= farthest &&
                         *ff_plane_at(&picture->color, 3, x, y) > 0;
            cell->clear[place] = wanted[at];
            cell->front[place] = limits->front[at];
            cell->back[place] = limits->back[at];
        }
    }
    if (!ff_blend_square(picture, self->tools, back, &square)) {
        return false;
    }
    for (int32_t y = part.top; y < part.bottom; y++) {
        for (int32_t x = part.left; x < part.right; x++) {
            const size_t at = index_in(self->area, x, y);
            const ff_splat_cell *cell = ff_cell_of(&square, x - part.left, y - part.top);
            const int32_t place = ff_place_in_cell(x, y);
            for (size_t channel = 0; wanted[at] && channel < 4; channel++) {
                colors[channel * FF_TILE_PIXELS + at] =
                    channel < 3 ? cell->color[channel][place] : 1 - cell->clear[place];
            }
        }
    }
    return true;
}

static bool lay(const tile *self, uint32_t sample, const gaps *limits, bool under) {
    _Static_assert(FF_TILE_PIXELS / FF_TILE_WIDTH == FF_SQUARE_SIDE, "a tile is a row of squares");
    float colors[4 * FF_TILE_PIXELS];
    for (ff_area part = self->area; part.left < self->area.right; part.left += FF_SQUARE_SIDE) {
        part.right = FF_MIN(part.left + FF_SQUARE_SIDE, self->area.right);
        const float back = copy_whole(self, part, limits, colors);
        if (back > 0 && !blend_partial(self, part, limits, back, colors)) {
            return false;
        }
    }
    ff_canvas_open(self->canvas);
    ff_lay_splats(self->finish, colors, under, self->area, sample, self->canvas);
    return true;
}

static bool has_splats(const tile *self) {
    const ff_splat_picture *picture = self->round->splats;
    return farthest_at(picture, self->area.left, self->area.top) > 0 ||
           farthest_at(picture, self->area.right - 1, self->area.top) > 0;
}

static void end_at_solids(const tile *self, uint32_t sample, gaps *limits) {
    const ff_raster_camera *camera = &self->round->splats->camera;
    const ff_surfaces *solids = &self->round->solids[sample];
    for (int32_t y = self->area.top; y < self->area.bottom; y++) {
        for (int32_t x = self->area.left; x < self->area.right; x += FF_LANES) {
            const floats depths = load(solids->depths + (ptrdiff_t)y * solids->stride + x);
            store(limits->back + index_in(self->area, x, y),
                  choose(depths == camera->nothing, all(INFINITY), ff_z_of_depth(camera, depths)));
        }
    }
}

bool ff_blend_splats_before(ff_tools *tools, const ff_round *round, const ff_finish *finish,
                            ff_area area, ff_piece_list translucent, int32_t layer,
                            ff_canvas *canvas) {
    const tile self = {tools, round, finish, area, canvas};
    bool fine = true;
    for (uint32_t sample = 0; fine && has_splats(&self) && sample < round->samples; sample++) {
        gaps limits = {0};
        if (layer == FF_NO_LAYER) {
            end_at_solids(&self, sample, &limits);
        }
        fine = ff_find_layer_depths(tools, round, area, translucent, sample, layer, limits.back,
                                    limits.front) &&
               lay(&self, sample, &limits, false);
    }
    return fine;
}

bool ff_blend_splats_around_film(ff_tools *tools, const ff_round *round, const ff_finish *finish,
                                 ff_area area, ff_piece_list translucent, ff_canvas *canvas) {
    const tile self = {tools, round, finish, area, canvas};
    bool fine = true;
    for (uint32_t sample = 0; fine && has_splats(&self) && sample < round->samples; sample++) {
        gaps before = {0};
        gaps behind = {0};
        end_at_solids(&self, sample, &before);
        fine = ff_find_layer_depths(tools, round, area, translucent, sample, 0, before.back,
                                    before.front);
        const float *alphas = canvas->values + 3 * canvas->stride + (size_t)sample * FF_TILE_PIXELS;
        for (size_t at = 0; at < index_in(area, area.left, area.bottom); at++) {
            behind.front[at] = before.back[at];
            behind.back[at] = alphas[at] < 1 ? INFINITY : 0;
        }
        fine = fine && lay(&self, sample, &behind, true) && lay(&self, sample, &before, false);
    }
    return fine;
}

// Works a tile at a time: finds the runs of pixels that show one triangle, sets up each triangle
// once, and hands each material its runs.
#include "renderer/simd/gbuffer.h"

#include <stdlib.h>
#include <string.h>

#include "renderer/simd/material.h"

#ifndef FF_LANES

bool ff_gbuffer_can_fill(const ff_plan *plan, const ff_batch *batch) {
    (void)plan;
    (void)batch;
    return false;
}

bool ff_gbuffer_start(ff_gbuffer_filler **filler, const ff_gbuffer_source *source) {
    (void)filler;
    (void)source;
    abort();
}

void ff_gbuffer_fill(ff_gbuffer_filler *filler, uint32_t top, uint32_t rows,
                     const uint32_t *numbers, size_t stride, const ff_fill_target *target) {
    (void)filler;
    (void)top;
    (void)rows;
    (void)numbers;
    (void)stride;
    (void)target;
    abort();
}

void ff_gbuffer_destroy(ff_gbuffer_filler **filler) {
    (void)filler;
}

#else

enum { TILE_COLUMNS = 64, TILE_PIXELS = TILE_COLUMNS * FF_STRIP_ROWS, SLOTS = 4096 };

typedef struct {
    ff_core_material core;
    bool prepared, colored;
    const ff_run *runs; // in the current tile
} material_state;

struct ff_gbuffer_filler {
    ff_facet facets[TILE_PIXELS];
    struct {
        uint32_t number;
        material_state *material;
        ff_facet_source source;
        const uint32_t *corners;
    } owners[TILE_PIXELS];
    uint16_t slots[SLOTS]; // by number: a facet that may be its
    ff_run runs[TILE_PIXELS];
    material_state *used[TILE_PIXELS];
    size_t facet_count, run_count, used_count;

    const ff_gbuffer_source *source;
    FF_ARRAY(uint32_t) commands;        // of each instance
    uint32_t last_instance;             // that was looked up
    FF_ARRAY(material_state) materials; // each of the plan's twice: second for meshes with colours
};

bool ff_gbuffer_can_fill(const ff_plan *plan, const ff_batch *batch) {
    ff_core_material material;
    return ff_has_lanes() && batch->key.mesh->topology == FF_TRIANGLES &&
           !plan->materials.items[batch->key.material].surface.ptex &&
           ff_core_material_prepare(&plan->materials.items[batch->key.material], 0, &material);
}

bool ff_gbuffer_start(ff_gbuffer_filler **filler, const ff_gbuffer_source *source) {
    if (!*filler) {
        *filler = aligned_alloc(sizeof(floats), sizeof **filler);
        if (!*filler) {
            return false;
        }
        memset((*filler)->slots, 0, sizeof(*filler)->slots);
        memset(&(*filler)->commands, 0, sizeof(*filler)->commands);
        memset(&(*filler)->materials, 0, sizeof(*filler)->materials);
    }
    ff_gbuffer_filler *self = *filler;
    const ff_draw_list *list = source->list;
    self->source = source;
    self->last_instance = 0;
    self->materials.count = 2 * source->plan->materials.count;
    if (!ff_array_reserve(&self->commands, list->instances.count) ||
        !ff_array_reserve(&self->materials, self->materials.count)) {
        return false;
    }
    for (size_t at = 0; at < self->materials.count; at++) {
        self->materials.items[at].prepared = false;
    }
    for (uint32_t at = 0; at < list->commands.count; at++) {
        const ff_command *command = &list->commands.items[at];
        for (uint32_t instance = command->first_instance;
             instance < command->first_instance + command->instance_count; instance++) {
            self->commands.items[instance] = at;
        }
    }
    return true;
}

static size_t add_facet(ff_gbuffer_filler *self, uint32_t number) {
    const ff_gbuffer_source *source = self->source;
    uint32_t found = self->last_instance =
        ff_draw_list_find(source->list, number, self->last_instance);
    const ff_instance_record *instance = &source->list->instances.items[found];
    const ff_command *command = &source->list->commands.items[self->commands.items[found]];
    const ff_batch_key *key = &source->plan->batches.items[command->batch].key;
    const ff_material *surface = &source->plan->materials.items[key->material];
    bool colored = key->mesh->colors != NULL;
    material_state *material = &self->materials.items[2 * (size_t)key->material + colored];
    if (!material->prepared) {
        material->prepared = ff_core_material_prepare(surface, source->sharpen, &material->core);
        material->colored = colored;
        material->runs = NULL;
    }
    const uint32_t *indices = command->sifted ? source->list->indices.items : key->mesh->indices;
    uint32_t triangle = FF_MIN(number - instance->first_number, command->index_count / 3 - 1);
    size_t index = self->facet_count++;
    self->owners[index].source = (ff_facet_source){key->mesh,
                                                   instance,
                                                   material->core.sampling,
                                                   key->mirrored,
                                                   surface->surface.double_sided,
                                                   surface->maps[FF_MAP_NORMAL].texture != NULL};
    self->owners[index].corners = indices + command->first_index + (size_t)3 * triangle;
    __builtin_prefetch(self->owners[index].corners);
    self->owners[index].number = number;
    self->owners[index].material = material;
    self->slots[number % SLOTS] = (uint16_t)index;
    return index;
}

static inline void add_run(ff_gbuffer_filler *self, uint32_t number, ff_run run) {
    size_t index = self->slots[number % SLOTS];
    if (index >= self->facet_count || self->owners[index].number != number) {
        index = add_facet(self, number);
    }
    material_state *material = self->owners[index].material;
    if (!material->runs) {
        self->used[self->used_count++] = material;
    }
    run.facet = &self->facets[index];
    run.next = material->runs;
    self->runs[self->run_count] = run;
    material->runs = &self->runs[self->run_count++];
}

// A bit for each pixel of a row that differs from the next or is the last.
KERNEL uint64_t find_run_ends(const uint32_t *row, uint32_t columns) {
    uint64_t ends = 1ULL << (columns - 1);
    uint32_t x = 0;
    for (; x + FF_LANES < columns; x += FF_LANES) {
        __m256i same = _mm256_cmpeq_epi32(_mm256_loadu_si256((const __m256i *)(row + x)),
                                          _mm256_loadu_si256((const __m256i *)(row + x + 1)));
        ends |= (uint64_t)(bits_of((floats)same) ^ 0xFF) << x;
    }
    for (; x + 1 < columns; x++) {
        ends |= (uint64_t)(row[x] != row[x + 1]) << x;
    }
    return ends;
}

// Vertices mostly come from main memory, so they are asked for a few facets ahead.
static void set_up_facets(ff_gbuffer_filler *self, const ff_facet_origin *origin) {
    enum { AHEAD = 6 };
    for (size_t at = 0; at < self->facet_count + AHEAD; at++) {
        if (at < self->facet_count) {
            ff_facet_prefetch(&self->owners[at].source, self->owners[at].corners);
        }
        if (at >= AHEAD) {
            size_t due = at - AHEAD;
            ff_facet_set_up(&self->owners[due].source, self->owners[due].corners, origin,
                            &self->facets[due]);
        }
    }
}

KERNEL void fill_empty(const ff_fill_target *target, uint32_t *pixels, size_t count) {
    const uint32_t *word = target->empty;
    size_t last = target->words - 1; // as a mask
    const __m128i four =
        _mm_setr_epi32((int)word[0], (int)word[1 & last], (int)word[2 & last], (int)word[3 & last]);
    size_t at = 0;
    for (count *= target->words; at + 4 <= count; at += 4) {
        _mm_storeu_si128((__m128i *)(pixels + at), four);
    }
    for (; at < count; at++) {
        pixels[at] = word[at & last];
    }
}

static AVX2 void fill_tile(ff_gbuffer_filler *self, const ff_facet_origin *origin, uint32_t columns,
                           uint32_t rows, const uint32_t *numbers, size_t stride,
                           const ff_fill_target *target) {
    self->facet_count = self->run_count = self->used_count = 0;
    for (uint32_t y = 0; y < rows; y++) {
        const uint32_t *row = numbers + y * stride;
        uint32_t x = 0;
        for (uint64_t ends = find_run_ends(row, columns); ends; ends &= ends - 1) {
            uint32_t length = (uint32_t)__builtin_ctzll(ends) + 1 - x;
            if (row[x]) {
                add_run(self, row[x] - 1,
                        (ff_run){.x = (uint16_t)x, .y = (uint16_t)y, .length = (uint16_t)length});
            } else {
                fill_empty(target, ff_fill_pixel(target, x, y), length);
            }
            x += length;
        }
    }
    set_up_facets(self, origin);
    for (size_t at = 0; at < self->used_count; at++) {
        material_state *material = self->used[at];
        ff_core_material_fill(&material->core, material->runs, material->colored, target);
        material->runs = NULL;
    }
}

void ff_gbuffer_fill(ff_gbuffer_filler *filler, uint32_t top, uint32_t rows,
                     const uint32_t *numbers, size_t stride, const ff_fill_target *target) {
    const ff_frustum *frustum = filler->source->frustum;
    for (uint32_t left = 0; left < frustum->width; left += TILE_COLUMNS) {
        ff_facet_origin origin = ff_facet_origin_at(frustum, left, top);
        ff_fill_target tile = *target;
        tile.pixels = ff_fill_pixel(target, left, 0);
        fill_tile(filler, &origin, FF_MIN(frustum->width - left, (uint32_t)TILE_COLUMNS), rows,
                  numbers + left, stride, &tile);
    }
}

void ff_gbuffer_destroy(ff_gbuffer_filler **filler) {
    if (*filler) {
        free((*filler)->commands.items);
        free((*filler)->materials.items);
        free(*filler);
        *filler = NULL;
    }
}

#endif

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
                     const uint32_t *numbers, uint32_t *texels) {
    (void)filler;
    (void)top;
    (void)rows;
    (void)numbers;
    (void)texels;
    abort();
}

void ff_gbuffer_destroy(ff_gbuffer_filler **filler) {
    (void)filler;
}

#else

enum { TILE_COLUMNS = 64, TILE_PIXELS = TILE_COLUMNS * FF_STRIP_ROWS, SLOTS = 4096 };

// The triangles that one instance of a command draws.
typedef struct {
    uint32_t first_number;
    uint32_t command, instance;
} stretch;

typedef struct {
    ff_core_material core;
    bool prepared;
    const ff_run *runs; // in the current tile
} material_state;

struct ff_gbuffer_filler {
    ff_facet facets[TILE_PIXELS];
    struct {
        uint32_t number;
        material_state *material;
    } owners[TILE_PIXELS];
    uint16_t slots[SLOTS]; // by number: a facet that may be its
    ff_run runs[TILE_PIXELS];
    material_state *used[TILE_PIXELS];
    size_t facet_count, run_count, used_count;

    const ff_gbuffer_source *source;
    FF_ARRAY(stretch) stretches; // by number
    FF_ARRAY(material_state) materials;
};

bool ff_gbuffer_can_fill(const ff_plan *plan, const ff_batch *batch) {
    ff_core_material material;
    return ff_has_lanes() && batch->key.mesh->topology == FF_TRIANGLES &&
           ff_core_material_prepare(&plan->materials.items[batch->key.material], 0, &material);
}

bool ff_gbuffer_start(ff_gbuffer_filler **filler, const ff_gbuffer_source *source) {
    if (!*filler) {
        *filler = aligned_alloc(sizeof(floats), sizeof **filler);
        if (!*filler) {
            return false;
        }
        memset((*filler)->slots, 0, sizeof(*filler)->slots);
        memset(&(*filler)->stretches, 0, sizeof(*filler)->stretches);
        memset(&(*filler)->materials, 0, sizeof(*filler)->materials);
    }
    ff_gbuffer_filler *self = *filler;
    const ff_draw_list *list = source->list;
    self->source = source;
    self->stretches.count = list->instances.count;
    if (!ff_array_reserve(&self->stretches, list->instances.count) ||
        !ff_array_reserve(&self->materials, source->plan->materials.count)) {
        return false;
    }
    for (size_t at = 0; at < source->plan->materials.count; at++) {
        self->materials.items[at].prepared = false;
    }
    for (uint32_t at = 0; at < list->commands.count; at++) {
        const ff_command *command = &list->commands.items[at];
        for (uint32_t instance = command->first_instance;
             instance < command->first_instance + command->instance_count; instance++) {
            self->stretches.items[instance] =
                (stretch){list->instances.items[instance].first_number, at, instance};
        }
    }
    return true;
}

static const stretch *find_stretch(const ff_gbuffer_filler *self, uint32_t number) {
    const stretch *first = self->stretches.items;
    for (size_t count = self->stretches.count; count > 1; count -= count / 2) {
        first += first[count / 2].first_number <= number ? count / 2 : 0;
    }
    return first;
}

static size_t add_facet(ff_gbuffer_filler *self, uint32_t number, const ff_facet_origin *origin) {
    const ff_gbuffer_source *source = self->source;
    const stretch *found = find_stretch(self, number);
    const ff_command *command = &source->list->commands.items[found->command];
    const ff_batch_key *key = &source->plan->batches.items[command->batch].key;
    const ff_material *surface = &source->plan->materials.items[key->material];
    material_state *material = &self->materials.items[key->material];
    if (!material->prepared) {
        material->prepared = ff_core_material_prepare(surface, source->sharpen, &material->core);
        material->runs = NULL;
    }
    const uint32_t *indices = command->sifted ? source->list->indices.items : key->mesh->indices;
    uint32_t triangle = FF_MIN(number - found->first_number, command->index_count / 3 - 1);
    size_t index = self->facet_count++;
    ff_facet_set_up(
        &(ff_facet_source){key->mesh, &source->list->instances.items[found->instance],
                           material->core.sampling, key->mirrored, surface->surface.double_sided,
                           surface->maps[FF_MAP_NORMAL].texture != NULL},
        indices + command->first_index + (size_t)3 * triangle, origin, &self->facets[index]);
    self->owners[index].number = number;
    self->owners[index].material = material;
    self->slots[number % SLOTS] = (uint16_t)index;
    return index;
}

static inline void add_run(ff_gbuffer_filler *self, uint32_t number, const ff_facet_origin *origin,
                           ff_run run) {
    size_t index = self->slots[number % SLOTS];
    if (index >= self->facet_count || self->owners[index].number != number) {
        index = add_facet(self, number, origin);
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

static AVX2 void fill_tile(ff_gbuffer_filler *self, const ff_facet_origin *origin, uint32_t columns,
                           uint32_t rows, const uint32_t *numbers, uint32_t *texels) {
    size_t width = self->source->frustum->width;
    self->facet_count = self->run_count = self->used_count = 0;
    for (uint32_t y = 0; y < rows; y++) {
        const uint32_t *row = numbers + y * width;
        uint32_t x = 0;
        for (uint64_t ends = find_run_ends(row, columns); ends; ends &= ends - 1) {
            uint32_t length = (uint32_t)__builtin_ctzll(ends) + 1 - x;
            if (row[x]) {
                add_run(self, row[x] - 1, origin,
                        (ff_run){.x = (uint16_t)x, .y = (uint16_t)y, .length = (uint16_t)length});
            } else {
                memset(texels + FF_GBUFFER_WORDS * (y * width + x), 0,
                       FF_GBUFFER_WORDS * sizeof *texels * length);
            }
            x += length;
        }
    }
    for (size_t at = 0; at < self->used_count; at++) {
        ff_core_material_fill(&self->used[at]->core, self->used[at]->runs, texels, width);
        self->used[at]->runs = NULL;
    }
}

void ff_gbuffer_fill(ff_gbuffer_filler *filler, uint32_t top, uint32_t rows,
                     const uint32_t *numbers, uint32_t *texels) {
    const ff_frustum *frustum = filler->source->frustum;
    for (uint32_t left = 0; left < frustum->width; left += TILE_COLUMNS) {
        ff_facet_origin origin = {
            (float)((left - frustum->cx) / frustum->fx), (float)((top - frustum->cy) / frustum->fy),
            (float)(1 / frustum->fx), (float)(1 / frustum->fy), frustum->orthographic};
        fill_tile(filler, &origin, FF_MIN(frustum->width - left, (uint32_t)TILE_COLUMNS), rows,
                  numbers + left, texels + (size_t)FF_GBUFFER_WORDS * left);
    }
}

void ff_gbuffer_destroy(ff_gbuffer_filler **filler) {
    if (*filler) {
        free((*filler)->stretches.items);
        free((*filler)->materials.items);
        free(*filler);
        *filler = NULL;
    }
}

#endif

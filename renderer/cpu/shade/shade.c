#include "renderer/cpu/shade/shade.h"

#include <stdlib.h>

#include "renderer/cpu/shade/shaders.h"
#include "renderer/prepare/narrow.h"

// Neighbours in the list that are of one item.
typedef struct {
    uint32_t first, count;
    uint32_t next; // of the same item; 0 after the last
} run;

typedef struct {
    uint32_t first, last; // runs; the first is 0 if it has none
} chain;

struct ff_shader {
    ff_pixel_group group;
    ff_group_fragments fragments;
    int32_t indices[FF_GROUP_ROOM]; // of the group's fragments in the list
    ff_coordinates coordinates[FF_UV_SETS];
    ff_map_reader reader;
    void *tools;

    FF_ARRAY(int32_t) seen_of, elements; // beside the list
    FF_ARRAY(run) runs;
    FF_ARRAY(chain) chains; // of each item that is seen; empty between calls
    ff_keyed_list used;     // those that have runs
    FF_ARRAY(uint32_t) lamps;
};

// One call of ff_shade.
typedef struct {
    ff_shader *shader;
    const ff_shading_request *request;
    const ff_fragments *list;
    float *values;
    size_t stride;
    ff_item_setting setting;
    ff_interpolation_source source;
} shading;

ff_shader *ff_shader_create(void *tools) {
    ff_shader *shader = aligned_alloc(_Alignof(ff_shader), sizeof *shader);
    if (shader) {
        memset(shader, 0, sizeof *shader);
        shader->tools = tools;
    }
    return shader;
}

void ff_shader_destroy(ff_shader **shader) {
    ff_shader *self = *shader;
    if (self) {
        free(self->seen_of.items);
        free(self->elements.items);
        free(self->runs.items);
        free(self->chains.items);
        free(self->used.items);
        free(self->lamps.items);
        free(self);
        *shader = NULL;
    }
}

uint32_t *ff_shader_lamps(ff_shader *shader, const ff_lighting *lighting) {
    return ff_array_reserve(&shader->lamps, (size_t)lighting->lamp_count + 1) ? shader->lamps.items
                                                                              : NULL;
}

static bool make_room(ff_shader *self, const ff_shading_request *request, size_t count) {
    size_t seen = request->visible->seen.count;
    if (!ff_array_reserve(&self->seen_of, count + 2 * (size_t)FF_LANES) ||
        !ff_array_reserve(&self->elements, count + 2 * (size_t)FF_LANES) ||
        !ff_array_reserve(&self->runs, count + 1) || !ff_array_reserve(&self->chains, seen) ||
        !ff_array_reserve(&self->used, 2 * FF_MIN(seen, count)) ||
        !ff_shader_lamps(self, request->lighting)) {
        return false;
    }
    for (; self->chains.count < seen; self->chains.count++) {
        self->chains.items[self->chains.count] = (chain){0};
    }
    return true;
}

static void identify(ff_shader *self, const ff_visible *visible, const ff_fragments *list) {
    size_t at = 0;
    for (; at < list->count; at += FF_LANES) {
        const ints numbers =
            load_ints(list->numbers + at) & (lane_numbers() < (int32_t)(list->count - at));
        ints seen = numbers;
        ints elements = numbers;
        if (bits_of(numbers != 0)) {
            ff_identify(visible, numbers, &seen, &elements);
        }
        store_ints(self->seen_of.items + at, seen);
        store_ints(self->elements.items + at, elements);
    }
    store_ints(self->seen_of.items + at, all_ints(0));
    store_ints(self->elements.items + at, all_ints(0));
}

// Chains each item's runs, and lists the items in their order, which keeps materials together.
static void find_runs(ff_shader *self, size_t count) {
    const int32_t *seen_of = self->seen_of.items;
    run *runs = self->runs.items;
    uint32_t run_count = 1;
    uint32_t start = 0;
    self->used.count = 0;
    for (uint32_t at = 0; at < count; at += FF_LANES) {
        for (unsigned ends = bits_of(load_ints(seen_of + at) != load_ints(seen_of + at + 1)); ends;
             ends &= ends - 1) {
            uint32_t end = at + (uint32_t)__builtin_ctz(ends) + 1;
            uint32_t seen = (uint32_t)seen_of[start];
            if (seen) {
                chain *own = &self->chains.items[seen];
                if (own->first) {
                    runs[own->last].next = run_count;
                } else {
                    own->first = run_count;
                    self->used.items[self->used.count++] = (ff_keyed){seen, seen};
                }
                own->last = run_count;
                runs[run_count++] = (run){start, end - start};
            }
            start = end;
        }
    }
    ff_sort_keyed(&self->used); // it has the room
}

static uint32_t find_lamps(const ff_lighting *lighting, const ff_pixel_group *group,
                           uint32_t *lamps) {
    const ff_float4 to_ray = lighting->view.from_pixel;
    floats low[3] = {all(FLT_MAX), all(FLT_MAX), all(FLT_MAX)};
    floats high[3] = {all(-FLT_MAX), all(-FLT_MAX), all(-FLT_MAX)};
    for (uint32_t at = 0; at < group->count; at += FF_LANES) {
        const floats z = load(group->z + at);
        const floats spread = lighting->features & FF_ORTHOGRAPHIC ? all(1) : z;
        const floats point[3] = {(load(group->pixel[0] + at) * to_ray.x + to_ray.z) * spread,
                                 (load(group->pixel[1] + at) * to_ray.y + to_ray.w) * spread, z};
        FF_UNROLL for (int axis = 0; axis < 3; axis++) {
            low[axis] = least(point[axis], low[axis]);
            high[axis] = most(point[axis], high[axis]);
        }
    }
    return ff_lamps_reaching(lighting, low, high, lamps);
}

FF_INLINE void scatter(const shading *self, int first_channel, int channels, int first_result) {
    const ff_pixel_group *group = &self->shader->group;
    const int32_t *indices = self->shader->indices;
    const size_t stride = self->stride;
    float *values = self->values + (size_t)first_channel * stride;
    const uint32_t count = group->count;
    for (uint32_t at = 0; at < count;) {
        if (at + FF_LANES <= count &&
            !bits_of(load_ints(indices + at) != lane_numbers() + indices[at])) {
            FF_UNROLL for (int channel = 0; channel < channels; channel++) {
                store(values + (size_t)channel * stride + indices[at],
                      load(group->result[first_result + channel] + at));
            }
            at += FF_LANES;
            continue;
        }
        for (const uint32_t end = FF_MIN(at + FF_LANES, count); at < end; at++) {
            FF_UNROLL for (int channel = 0; channel < channels; channel++) {
                values[(size_t)channel * stride + (size_t)indices[at]] =
                    group->result[first_result + channel][at];
            }
        }
    }
}

static void finish_group(const shading *self) {
    ff_shader *shader = self->shader;
    ff_pixel_group *group = &shader->group;
    const ff_lighting *lighting = self->request->lighting;
    if (group->count == 0) {
        return;
    }
    // Lanes beyond the count hold copies or an earlier group's pixels, which must not ask for
    // shadows or lamps of their own.
    store(group->z + group->count, all(group->z[group->count - 1]));
    store(group->pixel[0] + group->count, all(group->pixel[0][group->count - 1]));
    store(group->pixel[1] + group->count, all(group->pixel[1][group->count - 1]));
    ff_read_maps(&shader->reader, shader->coordinates, group);
    ff_local_lighting local = {lighting, shader->lamps.items, 0, shader->tools};
    bool color = group->kind == FF_SHADE_COLOR;
    if (color && (lighting->features & FF_LAMPS) && !(group->features & FF_UNLIT)) {
        local.lamp_count = find_lamps(lighting, group, shader->lamps.items);
    }
    ff_shade_group(&local, group);
    if (color && (group->features & FF_UNLIT)) {
        scatter(self, FF_UNLIT_CHANNEL, 4, 0);
        scatter(self, 3, 1, 3);
    } else if (group->kind >= FF_SHADE_PRESENCE) {
        scatter(self, 0, 1, 0);
    } else {
        scatter(self, 0, 4, 0);
    }
    group->count = 0;
}

static void start_item(shading *self, const ff_seen *seen) {
    const ff_visible *visible = self->request->visible;
    const ff_prepared_material *material =
        &visible->prepared->batches.materials.items[seen->batch->key.material];
    ff_pixel_group *group = &self->shader->group;
    bool alone = self->request->lighting->features & FF_OBJECT_LIGHTS;
    if (material == self->setting.material && seen->batch->features == group->features && !alone) {
        return;
    }
    finish_group(self);
    group->material = &material->record;
    group->features = seen->batch->features;
    ff_map_reader_start(&self->shader->reader, material, group);
    self->setting.material = material;
    self->setting.uv_sets = self->shader->reader.uv_sets;
    if (alone) {
        const ff_object *object = visible->prepared->stage->items.items[seen->item].object;
        ff_affine to_camera = ff_affine_multiply(&visible->to_camera, &object->to_world);
        ff_store_rows(&to_camera, group->object);
    }
}

static void add_item(shading *self, uint32_t index) {
    ff_shader *shader = self->shader;
    ff_pixel_group *group = &shader->group;
    ff_group_fragments *to = &shader->fragments;
    const ff_fragments from = *self->list;
    const int32_t *elements = shader->elements.items;
    const ff_seen *seen = &self->request->visible->seen.items[index];
    start_item(self, seen);
    ff_find_item_facts(&self->setting, seen, group, &self->source.facts);
    uint32_t first = group->count;
    uint32_t count = first;
    for (uint32_t next = shader->chains.items[index].first; next;) {
        const run own = shader->runs.items[next];
        next = own.next;
        for (uint32_t at = own.first, end = at + own.count; at < end;) {
            store_ints(to->places + count, load_ints(from.places + at));
            store_ints(to->elements + count, load_ints(elements + at));
            store(to->depths + count, load(from.depths + at));
            store_ints(shader->indices + count, lane_numbers() + (int32_t)at);
            uint32_t taken = FF_MIN(FF_MIN(end - at, FF_GROUP_PIXELS - count), (uint32_t)FF_LANES);
            at += taken;
            count += taken;
            if (count == FF_GROUP_PIXELS) {
                group->count = count;
                ff_interpolate(&self->source, to, first, group, shader->coordinates);
                finish_group(self);
                first = count = 0;
            }
        }
    }
    group->count = count;
    if (count > first) {
        ff_interpolate(&self->source, to, first, group, shader->coordinates);
    }
    shader->chains.items[index] = (chain){0};
}

bool ff_shade(ff_shader *shader, const ff_shading_request *request, const ff_fragments *list,
              float *values, size_t stride) {
    if (!make_room(shader, request, list->count)) {
        return false;
    }
    identify(shader, request->visible, list);
    find_runs(shader, list->count);
    shading self = {
        shader,
        request,
        list,
        values,
        stride,
        {request->visible, .view_features = request->lighting->features, .wires = request->wires},
        {request->pattern, ff_raster_camera_of(&request->visible->frustum, 0, 0)}};
    shader->group.kind = request->kind;
    shader->group.least_alpha = request->least_alpha;
    for (size_t at = 0; at < shader->used.count; at++) {
        add_item(&self, shader->used.items[at].index);
    }
    finish_group(&self);
    return true;
}

ff_sample_pattern ff_pattern_of_one(ff_float2 offset, uint32_t samples) {
    return (ff_sample_pattern){false, {{offset.x}, {offset.y}}, {1 / sqrtf((float)samples)}};
}

ff_sample_pattern ff_pattern_of_four(const ff_float2 offsets[4], uint32_t samples) {
    ff_sample_pattern pattern = {.several = true};
    for (unsigned bits = 1; bits < 16; bits++) {
        float count = (float)__builtin_popcount(bits);
        for (int at = 0; at < 4; at++) {
            pattern.offsets[0][bits] += bits >> at & 1 ? offsets[at].x / count : 0;
            pattern.offsets[1][bits] += bits >> at & 1 ? offsets[at].y / count : 0;
        }
        pattern.widths[bits] = sqrtf(count / (float)samples);
    }
    return pattern;
}

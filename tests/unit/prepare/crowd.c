#include "tests/unit/prepare/crowd.h"

#include <stdlib.h>
#include <string.h>

static const float CORNERS[] = {-1, 0, 0, 0, 1, 0, 0, 0, 1};
static const ff_material MATERIAL = {.surface = {FF_SURFACE_DEFAULTS}};
static const ff_object OBJECTS[] = {{.cast_shadows = false}, {.cast_shadows = true}};

static ff_affine random_place(crowd *self) {
    const double size = ff_random_between(&self->seed, 0.1, 1.5);
    return random_pose(&self->seed, self->reach, FF_VEC3(size, size, size));
}

static ff_item random_item(crowd *self) {
    const uint32_t kind = ff_random(&self->seed) % 16;
    return item_of(kind == 0 ? &self->empty : &self->meshes[kind % 2], &MATERIAL,
                   &OBJECTS[kind < 12], random_place(self));
}

void crowd_start(crowd *self, uint32_t count, uint64_t seed) {
    *self = (crowd){seed, cbrt(count), .empty = {.bounds = FF_EMPTY_BOX}};
    for (size_t at = 0; at < FF_COUNT(self->meshes); at++) {
        self->meshes[at] = mesh_of(FF_TRIANGLES, CORNERS, 3, &self->arena);
    }
    ck_assert(ff_array_reserve(&self->items, count + 1));
    while (self->items.count < count) {
        self->items.items[self->items.count++] = random_item(self);
    }
    crowd_restage(self);
}

void crowd_free(crowd *self) {
    ff_prepared_free(&self->prepared);
    free(self->items.items);
    free(self->moves.items);
    ff_arena_free(&self->arena);
}

void crowd_move(crowd *self, uint32_t first, uint32_t count) {
    for (uint32_t at = first; at < first + count; at++) {
        place_item(&self->items.items[at], random_place(self));
    }
    self->stage.revision = ff_stage_new_revision();
    ck_assert(ff_array_reserve(&self->moves, self->moves.count + 1));
    self->moves.items[self->moves.count++] = (ff_move){self->stage.revision, first, count};
    self->stage.moves.items = self->moves.items;
    self->stage.moves.count = self->moves.count;
}

void crowd_insert(crowd *self, uint32_t at) {
    ck_assert(ff_array_reserve(&self->items, self->items.count + 1));
    ff_item *item = self->items.items + at;
    memmove(item + 1, item, (self->items.count++ - at) * sizeof *item);
    *item = random_item(self);
    crowd_restage(self);
}

void crowd_remove(crowd *self, uint32_t at) {
    ff_item *item = self->items.items + at;
    memmove(item, item + 1, (--self->items.count - at) * sizeof *item);
    crowd_restage(self);
}

void crowd_restage(crowd *self) {
    self->stage = stage_of(self->items.items, self->items.count);
    self->moves.count = 0;
}

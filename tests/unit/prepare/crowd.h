// A stage of many small items that a test moves, adds and removes, and its preparation.
#pragma once

#include "renderer/prepare/prepared.h"
#include "tests/unit/stages.h"

typedef struct {
    uint64_t seed;
    double reach; // of the items' places along each axis
    ff_arena arena;
    ff_mesh meshes[2];
    ff_mesh empty;
    FF_ARRAY(ff_item) items;
    FF_ARRAY(ff_move) moves;
    ff_stage stage;
    ff_prepared prepared;
} crowd;

// However many items there are, they lie equally close. Some cast no shadow, and some are empty.
void crowd_start(crowd *self, uint32_t count, uint64_t seed);
void crowd_free(crowd *self);

// These change the stage, and leave it to the test to prepare it.
void crowd_move(crowd *self, uint32_t first, uint32_t count);
void crowd_insert(crowd *self, uint32_t at);
void crowd_remove(crowd *self, uint32_t at);
// Gives the stage a new makeup, as a change to an item's mesh or material does.
void crowd_restage(crowd *self);

static inline bool casts_shadow(const ff_item *item) {
    return item->object->cast_shadows && item->mesh->index_count > 0;
}

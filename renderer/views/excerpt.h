// Splits a stage by object, so that each object can be drawn alone.
#pragma once

#include "renderer/views/legend.h"

// An item, or those of its elements that share an id.
typedef struct {
    ff_object_key key;
    const ff_item *item;
    ff_uint32s elements; // absent: all
} ff_excerpt;

typedef FF_ARRAY(ff_excerpt) ff_excerpts;

// Lists them by key, then by item. The lists of elements live in `arena`. False without memory.
bool ff_excerpts_of(const ff_stage *stage, bool splits_ids, ff_arena *arena, ff_excerpts *excerpts);

// An item that draws the excerpt. Where that takes a new mesh, it lives in `arena`.
bool ff_excerpt_item(const ff_excerpt *excerpt, ff_arena *arena, ff_item *item, ff_error *error);

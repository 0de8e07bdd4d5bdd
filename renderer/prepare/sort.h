// Sorts indices by 32-bit keys, in linear time.
#pragma once

#include "protocol/base/buffer.h"

typedef struct {
    uint32_t key, index;
} ff_keyed;

typedef FF_ARRAY(ff_keyed) ff_keyed_list;

// Equal keys keep their order. It works in the list's spare room; false if there is no memory.
bool ff_sort_keyed(ff_keyed_list *list);

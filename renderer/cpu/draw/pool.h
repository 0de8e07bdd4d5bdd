// Lends the planes of a shot, and keeps their memory for the next. One thread.
#pragma once

#include "protocol/base/buffer.h"
#include "renderer/cpu/lanes/plane.h"

// Starts as {0}.
typedef struct {
    FF_ARRAY(struct ff_pooled_block) blocks;
} ff_pool;

// Memory with any content, aligned for vectors, and with room for one before and after it. It is
// lent until it is given back or the shot ends. NULL if there is none.
void *ff_pool_borrow(ff_pool *pool, size_t size);
// Tolerates NULL.
void ff_pool_give_back(ff_pool *pool, const void *memory);
// Takes everything back, and frees what this shot did not use if that is much.
void ff_pool_end_shot(ff_pool *pool);
void ff_pool_free(ff_pool *pool);

// The floats from one row of a plane to the next.
int32_t ff_stride_for(int32_t width);
// The first `channels` of a picture. False if there is no memory.
bool ff_borrow_planes(ff_pool *pool, int32_t width, int32_t height, int channels,
                      ff_planes *planes);
void ff_give_planes_back(ff_pool *pool, ff_planes *planes);

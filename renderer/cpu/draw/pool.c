#include "renderer/cpu/draw/pool.h"

#include <stdlib.h>

enum { LINE_BYTES = 64, LINE_FLOATS = LINE_BYTES / sizeof(float), IDLE_BYTES = 32 << 20 };

struct ff_pooled_block {
    char *memory; // a line before what is lent
    size_t size;
    bool lent, used;
};

// Those that this shot has not used, if they are much.
static void free_unused(ff_pool *pool) {
    size_t idle = 0;
    size_t kept = 0;
    for (size_t at = 0; at < pool->blocks.count; at++) {
        struct ff_pooled_block block = pool->blocks.items[at];
        if (block.used || idle + block.size <= IDLE_BYTES) {
            idle += block.used ? 0 : block.size;
            pool->blocks.items[kept++] = block;
        } else {
            free(block.memory);
        }
    }
    pool->blocks.count = kept;
}

void *ff_pool_borrow(ff_pool *pool, size_t size) {
    size = (size + 3 * (size_t)LINE_BYTES) / LINE_BYTES * LINE_BYTES;
    struct ff_pooled_block *block = pool->blocks.items;
    size_t at = 0;
    while (at < pool->blocks.count &&
           (block[at].lent || block[at].size < size || block[at].size > 2 * size)) {
        at++;
    }
    if (at == pool->blocks.count) {
        free_unused(pool);
        at = pool->blocks.count;
        char *memory =
            ff_array_reserve(&pool->blocks, at + 1) ? aligned_alloc(LINE_BYTES, size) : NULL;
        if (!memory) {
            return NULL;
        }
        pool->blocks.items[pool->blocks.count++] = (struct ff_pooled_block){memory, size};
    }
    block = &pool->blocks.items[at];
    block->lent = block->used = true;
    return block->memory + LINE_BYTES;
}

void ff_pool_give_back(ff_pool *pool, const void *memory) {
    for (size_t at = 0; at < pool->blocks.count; at++) {
        pool->blocks.items[at].lent &= pool->blocks.items[at].memory + LINE_BYTES != memory;
    }
}

void ff_pool_end_shot(ff_pool *pool) {
    free_unused(pool);
    for (size_t at = 0; at < pool->blocks.count; at++) {
        pool->blocks.items[at].lent = pool->blocks.items[at].used = false;
    }
}

void ff_pool_free(ff_pool *pool) {
    for (size_t at = 0; at < pool->blocks.count; at++) {
        free(pool->blocks.items[at].memory);
    }
    free(pool->blocks.items);
}

// An odd number of cache lines, so that a column's pixels do not compete for one place in the
// cache.
int32_t ff_stride_for(int32_t width) {
    return ((width + LINE_FLOATS - 1) / LINE_FLOATS | 1) * LINE_FLOATS;
}

bool ff_borrow_planes(ff_pool *pool, int32_t width, int32_t height, int channels,
                      ff_planes *planes) {
    enum { STAGGER = 5 * LINE_FLOATS }; // for the same reason
    *planes = (ff_planes){.width = width, .height = height, .stride = ff_stride_for(width)};
    size_t floats_each = (size_t)planes->stride * (size_t)height + STAGGER;
    float *memory = ff_pool_borrow(pool, (size_t)channels * floats_each * sizeof(float));
    for (int channel = 0; memory && channel < channels; channel++) {
        planes->channels[channel] = memory + (size_t)channel * floats_each;
    }
    return memory != NULL;
}

void ff_give_planes_back(ff_pool *pool, ff_planes *planes) {
    ff_pool_give_back(pool, planes->channels[0]);
    *planes = (ff_planes){0};
}

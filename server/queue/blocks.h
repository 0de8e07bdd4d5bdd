// Shared memory for one worker process's slices. Blocks stay mapped on both sides and are used
// again, so that a steady load maps nothing and takes no page faults. Loop thread.
#pragma once

#include "protocol/base/buffer.h"

typedef struct ff_block_pool ff_block_pool;

typedef struct {
    ff_block_pool *pool; // NULL once its process has gone
    uint32_t id;         // small, and unique in its pool
    uint8_t *memory;
    size_t size;
    int descriptor; // of a block that the worker has not seen, for the caller to take; else -1
    uint64_t *mapped_bytes;
} ff_block;

// Starts with all but its first two members zero.
struct ff_block_pool {
    uint64_t *mapped_bytes; // a total that outlives the blocks
    size_t spare_budget;    // bytes of unused blocks to keep
    FF_ARRAY(ff_block *) blocks;
    FF_ARRAY(ff_block *) spares;
    size_t spare_bytes;
    ff_buffer notices; // UNMAP_BLOCK messages, to be sent before the next MAP_BLOCK
};

// At least `size` bytes, of any content.
ff_block *ff_block_acquire(ff_block_pool *pool, size_t size, ff_error *error);
void ff_block_release(ff_block **block);

void ff_block_pool_drop_spares(ff_block_pool *pool);
// For when the process has gone. Blocks in use last until they are released.
void ff_block_pool_reset(ff_block_pool *pool);

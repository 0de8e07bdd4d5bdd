#include "server/queue/blocks.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "server/system/io.h"
#include "server/wire/message.h"

enum { SMALLEST_BLOCK = 64 << 10, MOST_SPARES = 64, SIZES_PER_DOUBLING = 4 };

// A block this many times the size that is wanted will do.
enum { WORST_FIT = 2 };

static size_t round_size(size_t size) {
    size_t step = SMALLEST_BLOCK;
    while (step * SIZES_PER_DOUBLING * 2 <= size) {
        step *= 2;
    }
    return size + -size % step;
}

static void destroy_block(ff_block *block) {
    ff_block_pool *pool = block->pool;
    if (pool) {
        pool->blocks.items[block->id] = NULL;
        ff_message_write(&pool->notices, FF_MESSAGE_UNMAP_BLOCK, block->id, NULL, 0);
    }
    *block->mapped_bytes -= block->size;
    munmap(block->memory, block->size);
    ff_close(&block->descriptor);
    free(block);
}

// Sealed, so that no worker can shrink it and make the daemon fault.
static bool map_block(ff_block *block, ff_error *error) {
    block->descriptor = memfd_create("farframe-frames", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (block->descriptor >= 0 && ftruncate(block->descriptor, (off_t)block->size) == 0 &&
        fcntl(block->descriptor, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0) {
        block->memory =
            mmap(NULL, block->size, PROT_READ | PROT_WRITE, MAP_SHARED, block->descriptor, 0);
        if (block->memory != MAP_FAILED) {
            return true;
        }
    }
    ff_error_set_errno(error, "cannot get %zu bytes of shared memory for frames", block->size);
    error->code = FF_ERR_OUT_OF_MEMORY;
    ff_close(&block->descriptor);
    return false;
}

static ff_block *create_block(ff_block_pool *pool, size_t size, ff_error *error) {
    uint32_t id = 0;
    while (id < pool->blocks.count && pool->blocks.items[id]) {
        id++;
    }
    ff_block *block = malloc(sizeof *block);
    if (!block || !ff_array_reserve(&pool->blocks, (size_t)id + 1) ||
        !ff_array_reserve(&pool->spares, (size_t)MOST_SPARES + 1)) {
        free(block);
        (void)ff_fail_memory(error);
        return NULL;
    }
    *block = (ff_block){.pool = pool, .id = id, .size = size, .mapped_bytes = pool->mapped_bytes};
    if (!map_block(block, error)) {
        free(block);
        return NULL;
    }
    pool->blocks.count += id == pool->blocks.count;
    pool->blocks.items[id] = block;
    *pool->mapped_bytes += size;
    return block;
}

// Spares are in the order of their release.
static ff_block *take_spare(ff_block_pool *pool, size_t index) {
    ff_block **items = pool->spares.items;
    ff_block *block = items[index];
    pool->spares.count--;
    memmove(items + index, items + index + 1, (pool->spares.count - index) * sizeof *items);
    pool->spare_bytes -= block->size;
    return block;
}

ff_block *ff_block_acquire(ff_block_pool *pool, size_t size, ff_error *error) {
    size_t rounded = round_size(size);
    // The newest is the likeliest to be in the processor's cache.
    for (size_t index = pool->spares.count; index-- > 0;) {
        size_t spare_size = pool->spares.items[index]->size;
        if (spare_size >= size && spare_size <= rounded * WORST_FIT) {
            return take_spare(pool, index);
        }
    }
    return create_block(pool, rounded, error);
}

void ff_block_release(ff_block **block) {
    ff_block *released = *block;
    *block = NULL;
    if (!released) {
        return;
    }
    ff_block_pool *pool = released->pool;
    if (!pool) {
        destroy_block(released);
        return;
    }
    pool->spares.items[pool->spares.count++] = released;
    pool->spare_bytes += released->size;
    while (pool->spares.count > MOST_SPARES ||
           (pool->spares.count > 1 && pool->spare_bytes > pool->spare_budget)) {
        destroy_block(take_spare(pool, 0));
    }
}

void ff_block_pool_drop_spares(ff_block_pool *pool) {
    while (pool->spares.count > 0) {
        destroy_block(take_spare(pool, 0));
    }
}

void ff_block_pool_reset(ff_block_pool *pool) {
    ff_block_pool_drop_spares(pool);
    for (size_t id = 0; id < pool->blocks.count; id++) {
        if (pool->blocks.items[id]) {
            pool->blocks.items[id]->pool = NULL;
        }
    }
    free(pool->blocks.items);
    free(pool->spares.items);
    ff_buffer_free(&pool->notices);
    *pool = (ff_block_pool){.mapped_bytes = pool->mapped_bytes, .spare_budget = pool->spare_budget};
}

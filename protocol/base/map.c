#include "protocol/base/map.h"

#include <stdlib.h>
#include <sys/auxv.h>

#include <xxhash.h>

enum { FIRST_CAPACITY = 8 };

// Open addressing with linear probing; a slot is empty when it has no value.
struct ff_map_slot {
    uint64_t hash;
    void *key;
    size_t size;
    void *value;
};

static uint64_t seed;

__attribute__((constructor)) static void choose_seed(void) {
    enum { KERNEL_RANDOM_BYTES = 16 };
    seed = XXH3_64bits((const void *)getauxval(AT_RANDOM), KERNEL_RANDOM_BYTES);
}

uint64_t ff_hash(const void *key, size_t size) {
    return XXH3_64bits_withSeed(key, size, seed);
}

// The slot that holds the key, or the empty one where it would go.
static struct ff_map_slot *probe(const ff_map *map, uint64_t hash, const void *key, size_t size) {
    for (size_t at = hash;; at++) {
        struct ff_map_slot *slot = &map->slots[at & (map->capacity - 1)];
        if (!slot->value ||
            (slot->hash == hash && slot->size == size && memcmp(slot->key, key, size) == 0)) {
            return slot;
        }
    }
}

static bool grow(ff_map *map) {
    ff_map grown = {.count = map->count};
    grown.capacity = map->capacity ? 2 * map->capacity : FIRST_CAPACITY;
    grown.slots = calloc(grown.capacity, sizeof *grown.slots);
    if (!grown.slots) {
        return false;
    }
    for (size_t at = 0; at < map->capacity; at++) {
        const struct ff_map_slot *slot = &map->slots[at];
        if (slot->value) {
            *probe(&grown, slot->hash, slot->key, slot->size) = *slot;
        }
    }
    free(map->slots);
    *map = grown;
    return true;
}

void *ff_map_get(const ff_map *map, const void *key, size_t size) {
    return map->count ? probe(map, ff_hash(key, size), key, size)->value : NULL;
}

bool ff_map_put(ff_map *map, const void *key, size_t size, void *value) {
    if (3 * (map->count + 1) > 2 * map->capacity && !ff_map_get(map, key, size) && !grow(map)) {
        return false;
    }
    uint64_t hash = ff_hash(key, size);
    struct ff_map_slot *slot = probe(map, hash, key, size);
    if (!slot->value) {
        void *copy = malloc(size + 1);
        if (!copy) {
            return false;
        }
        *slot = (struct ff_map_slot){.hash = hash, .key = memcpy(copy, key, size), .size = size};
        map->count++;
    }
    slot->value = value;
    return true;
}

void *ff_map_remove(ff_map *map, const void *key, size_t size) {
    struct ff_map_slot *slot = map->count ? probe(map, ff_hash(key, size), key, size) : NULL;
    if (!slot || !slot->value) {
        return NULL;
    }
    void *value = slot->value;
    free(slot->key);
    map->count--;
    // Pull back each later slot whose probe sequence passes through the hole.
    size_t mask = map->capacity - 1;
    size_t hole = (size_t)(slot - map->slots);
    for (size_t at = (hole + 1) & mask; map->slots[at].value; at = (at + 1) & mask) {
        if (((at - map->slots[at].hash) & mask) >= ((at - hole) & mask)) {
            map->slots[hole] = map->slots[at];
            hole = at;
        }
    }
    map->slots[hole] = (struct ff_map_slot){0};
    return value;
}

void *ff_map_next(const ff_map *map, size_t *cursor) {
    while (*cursor < map->capacity) {
        void *value = map->slots[(*cursor)++].value;
        if (value) {
            return value;
        }
    }
    return NULL;
}

void ff_map_free(ff_map *map) {
    for (size_t at = 0; at < map->capacity; at++) {
        free(map->slots[at].key);
    }
    free(map->slots);
    *map = (ff_map){0};
}

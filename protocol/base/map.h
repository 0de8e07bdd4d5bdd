// A hash map from byte strings to pointers. It copies its keys; values are the caller's.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

// Starts as {0}.
typedef struct {
    struct ff_map_slot *slots;
    size_t count;
    size_t capacity;
} ff_map;

// Seeded per process, so that clients cannot choose colliding names. Nothing that reaches a
// reply or a file may depend on it, nor on a map's order.
uint64_t ff_hash(const void *key, size_t size);

void *ff_map_get(const ff_map *map, const void *key, size_t size);
// Adds or replaces. `value` is not NULL. False if there is no memory to add it.
bool ff_map_put(ff_map *map, const void *key, size_t size, void *value);
// Returns the value that was removed, or NULL.
void *ff_map_remove(ff_map *map, const void *key, size_t size);
// Yields each value, then NULL; `cursor` starts at 0. The map must not change meanwhile.
void *ff_map_next(const ff_map *map, size_t *cursor);
void ff_map_free(ff_map *map);

// The key arguments for a NUL-terminated name: ff_map_get(map, FF_KEY(name)).
#define FF_KEY(text) (text), strlen(text)

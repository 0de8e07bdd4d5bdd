#include "server/store/scene_cache.h"

#include <stdlib.h>

// In bytes of memory. The scene that was used last stays, whatever it weighs.
enum { BUDGET = 512 << 20, LEAST_WEIGHT = 4096 };

typedef struct ff_cached_scene {
    struct ff_cached_scene *older, *newer;
    ff_scene_state state;
    size_t weight;
    char name[];
} cached_scene;

static void unlink_entry(ff_scene_cache *cache, cached_scene *entry) {
    *(entry->older ? &entry->older->newer : &cache->oldest) = entry->newer;
    *(entry->newer ? &entry->newer->older : &cache->newest) = entry->older;
    cache->weight -= entry->weight;
}

static void link_as_newest(ff_scene_cache *cache, cached_scene *entry) {
    entry->older = cache->newest;
    entry->newer = NULL;
    *(cache->newest ? &cache->newest->newer : &cache->oldest) = entry;
    cache->newest = entry;
    cache->weight += entry->weight;
}

// Moves an entry to a list of those to free, which is slow for a large scene and so is done
// outside the mutex.
static void evict(ff_scene_cache *cache, cached_scene *entry, cached_scene **evicted) {
    ff_map_remove(&cache->by_name, FF_KEY(entry->name));
    unlink_entry(cache, entry);
    entry->newer = *evicted;
    *evicted = entry;
}

static void free_list(cached_scene *entry) {
    while (entry) {
        cached_scene *next = entry->newer;
        ff_scene_release(&entry->state.scene);
        free(entry);
        entry = next;
    }
}

ff_scene_state ff_scene_cache_get(ff_scene_cache *cache, const char *name) {
    ff_scene_state state = {0};
    pthread_mutex_lock(&cache->mutex);
    cached_scene *entry = ff_map_get(&cache->by_name, FF_KEY(name));
    if (entry) {
        unlink_entry(cache, entry);
        link_as_newest(cache, entry);
        state = entry->state;
        state.scene = ff_scene_retain(state.scene);
    }
    pthread_mutex_unlock(&cache->mutex);
    return state;
}

static cached_scene *make_entry(const char *name, const ff_scene_state *state) {
    size_t name_size = strlen(name) + 1;
    cached_scene *entry = calloc(1, sizeof *entry + name_size);
    if (entry) {
        entry->state = *state;
        entry->state.scene = ff_scene_retain(state->scene);
        entry->weight = LEAST_WEIGHT + ff_scene_memory(state->scene);
        memcpy(entry->name, name, name_size);
    }
    return entry;
}

void ff_scene_cache_set(ff_scene_cache *cache, const char *name, const ff_scene_state *state) {
    cached_scene *entry = state ? make_entry(name, state) : NULL;
    cached_scene *evicted = NULL;
    pthread_mutex_lock(&cache->mutex);
    cached_scene *before = ff_map_get(&cache->by_name, FF_KEY(name));
    if (before) {
        evict(cache, before, &evicted);
    }
    while (entry && cache->oldest && cache->weight + entry->weight > BUDGET) {
        evict(cache, cache->oldest, &evicted);
    }
    if (entry && ff_map_put(&cache->by_name, FF_KEY(name), entry)) {
        link_as_newest(cache, entry);
        entry = NULL;
    }
    pthread_mutex_unlock(&cache->mutex);
    free_list(entry);
    free_list(evicted);
}

void ff_scene_cache_free(ff_scene_cache *cache) {
    free_list(cache->oldest);
    ff_map_free(&cache->by_name);
    pthread_mutex_destroy(&cache->mutex);
}

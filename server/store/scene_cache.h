// The last known state of each scene, within a memory budget. Thread-safe; never waits for long.
#pragma once

#include <pthread.h>

#include "protocol/base/map.h"
#include "server/store/scene_log.h"

// Starts as FF_NO_SCENES.
typedef struct {
    pthread_mutex_t mutex;
    ff_map by_name;
    struct ff_cached_scene *oldest, *newest; // by last use
    size_t weight;
} ff_scene_cache;

#define FF_NO_SCENES ((ff_scene_cache){PTHREAD_MUTEX_INITIALIZER})

// A copy with its own reference to the scene, or {0}.
ff_scene_state ff_scene_cache_get(ff_scene_cache *cache, const char *name);
// Keeps a copy if it can; a NULL `state` forgets the scene. The caller holds the scene's lock.
void ff_scene_cache_set(ff_scene_cache *cache, const char *name, const ff_scene_state *state);
void ff_scene_cache_free(ff_scene_cache *cache);

// What documents are checked against, read from assets' descriptions and kept in memory. A
// description only gains names, so what is kept stays true. Thread-safe.
#pragma once

#include <pthread.h>

#include "protocol/base/map.h"
#include "protocol/document/sources.h"

// Starts as FF_NO_FACTS.
typedef struct {
    pthread_mutex_t mutex;
    ff_map by_id;
    size_t bytes;
} ff_facts_cache;

#define FF_NO_FACTS ((ff_facts_cache){PTHREAD_MUTEX_INITIALIZER})

// Copies the facts into `arena`. FF_ERR_NOT_FOUND if the cache does not have them.
bool ff_facts_recall(ff_facts_cache *cache, const char *id, ff_arena *arena, ff_asset_facts *facts,
                     ff_error *error);
// Whether those in the cache are of a model that 1.0.0 described, which any daemon may renew.
bool ff_facts_are_outdated(ff_facts_cache *cache, const char *id);
// Reads the facts into `arena`, and keeps a copy if it can.
bool ff_facts_learn(ff_facts_cache *cache, const char *id, ff_bytes description, ff_arena *arena,
                    ff_asset_facts *facts, ff_error *error);
// When the asset was last known to exist, in monotonic seconds; 0 if the cache does not say.
void ff_facts_note_seen(ff_facts_cache *cache, const char *id, double time);
double ff_facts_seen_at(ff_facts_cache *cache, const char *id);
void ff_facts_forget(ff_facts_cache *cache, const char *id);
void ff_facts_cache_free(ff_facts_cache *cache);

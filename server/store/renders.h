// Finished pictures of URLs, in the cache beside the packs. Thread-safe and blocking. A failure
// only means that the picture is drawn again.
#pragma once

#include "server/store/store.h"

// `tag` is hex digits that stand for all that the picture follows from. `asset` is an id whose
// deletion removes the picture, or NULL.
typedef struct {
    const char *tag, *asset;
} ff_render_key;

// Fills an empty buffer.
bool ff_store_recall_render(ff_store *store, ff_render_key key, ff_buffer *content);
void ff_store_keep_render(ff_store *store, ff_render_key key, ff_bytes content);

// What the importer derives from assets: a cache in one folder, which may be emptied at any time.
// Thread-safe. Building may take minutes; equal calls at the same time share one importer,
// which ends unfinished once the `abandoned` of each is true. That may be NULL.
#pragma once

#include <stdatomic.h>

#include "protocol/pack.h"
#include "server/import_job.h"
#include "server/store/store.h"

// The absolute path of the folder in which ff_recipe_name names each pack. Does not block.
const char *ff_store_pack_folder(const ff_store *store);

// Makes a recipe's pack, in place of any that is there. If its asset has been deleted, it fails
// with FF_ERR_UNKNOWN_REFERENCE. The pack stays until it is unpinned, even beyond the cache's
// budget. `*pins` starts as -1, and holds any number of packs.
bool ff_store_build_pack(ff_store *store, const ff_recipe *recipe, const atomic_bool *abandoned,
                         int *pins, ff_error *error);
void ff_store_unpin(ff_store *store, int *pins);

// A PNG made from an environment or an image. The other fields are those of ff_import_job.
typedef struct {
    ff_import_kind kind; // FF_IMPORT_ATLAS or FF_IMPORT_SKYBOX
    uint32_t size;
    uint32_t reflection_samples, ambient_samples;
    uint32_t face;
    const atomic_bool *abandoned;
} ff_picture_desc;

// Appends the picture to `png`. An unknown `id` is FF_ERR_NOT_FOUND.
bool ff_store_read_picture(ff_store *store, const char *id, const ff_picture_desc *desc,
                           ff_buffer *png, ff_error *error);

#include "server/store/store.h"

#include <signal.h>
#include <stdlib.h>

#include "server/store/internal.h"

bool ff_store_open(const ff_store_desc *desc, ff_store **store, ff_error *error) {
    *store = NULL;
    ff_store *opened = malloc(sizeof *opened);
    if (!opened) {
        return ff_fail_memory(error);
    }
    *opened = (ff_store){
        .limits = desc->limits ? *desc->limits : FF_DEFAULT_LIMITS,
        .directory = {.root = -1, .session_lock = -1},
        .storage = desc->bucket ? &ff_bucket_storage : &ff_directory_storage,
        .cache_bytes = desc->cache_bytes ? desc->cache_bytes : FF_DEFAULT_CACHE_BYTES,
        .imports = FF_NO_FLIGHTS,
        .facts = FF_NO_FACTS,
        .scenes = FF_NO_SCENES,
    };
    signal(SIGXFSZ, SIG_IGN);
    if (!ff_importer_open(&opened->importer, desc, error) ||
        (desc->bucket && (!ff_bucket_open(desc->bucket, &opened->bucket, error) ||
                          !ff_bucket_set_up(opened->bucket, desc->must_exist, error))) ||
        (!desc->bucket && desc->must_exist && !ff_directory_check_exists(desc->directory, error)) ||
        !ff_directory_open(&opened->directory, desc->directory, !desc->disposable && !desc->bucket,
                           error)) {
        ff_store_close(&opened);
        return false;
    }
    ff_directory_sweep(&opened->directory);
    ff_cache_trim(opened, true);
    *store = opened;
    return true;
}

void ff_store_interrupt(ff_store *store) {
    ff_importer_interrupt(&store->importer);
    if (store->bucket) {
        ff_bucket_interrupt(store->bucket);
    }
}

void ff_store_close(ff_store **store) {
    ff_store *closing = *store;
    if (!closing) {
        return;
    }
    ff_scene_cache_free(&closing->scenes);
    ff_facts_cache_free(&closing->facts);
    ff_flights_free(&closing->imports);
    ff_importer_close(&closing->importer);
    ff_bucket_close(&closing->bucket);
    ff_directory_close(&closing->directory);
    free(closing);
    *store = NULL;
}

bool ff_store_open_scratch(ff_store *store, int *file, ff_error *error) {
    ff_store_path path = ff_temporary_path(&store->directory);
    bool made = ff_file_create(&store->directory, path.text, file, error);
    ff_path_remove(&store->directory, path.text);
    return made;
}

ff_store_counters ff_store_count(ff_store *store) {
    return (ff_store_counters){.imports = store->importer.started,
                               .import_crashes = store->importer.crashed,
                               .scene_writes = store->scene_writes,
                               .scene_compactions = store->scene_compactions};
}

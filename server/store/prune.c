// Keeps the pack folder in bounds. An asset's own packs stay as long as it does; all else there is
// spare: texts, pictures and the packs of other versions.
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

#include "server/store/hex.h"
#include "server/store/internal.h"

enum {
    SPARE_BYTES = 1 << 30,
    SPARE_FILES = 10000,
    SPARE_SECONDS = 7 * 24 * 3600,
    GRACE_SECONDS = 300 // in which a request may still be waiting for the file
};

typedef struct {
    const char *name;
    time_t made;
    off_t size;
} spare_file;

typedef FF_ARRAY(spare_file) spare_files;

static ff_store_path pack_path(const char *name) {
    return ff_path_format(FF_PACKS_FOLDER "/%s", name);
}

void ff_packs_remove_of(ff_store *store, const char *id) {
    ff_listing listing = {0};
    ff_error ignored;
    ff_folder_list(&store->directory, FF_PACKS_FOLDER, &listing, &ignored);
    for (size_t i = 0; i < listing.names.count; i++) {
        if (strncmp(listing.names.items[i], id, FF_ASSET_ID_LENGTH) == 0) {
            ff_path_remove(&store->directory, pack_path(listing.names.items[i]).text);
        }
    }
    ff_listing_free(&listing);
}

static bool is_made_by(const char *name, ff_recipe_kind kind, const char *id) {
    char expected[FF_PACK_NAME_SIZE];
    ff_recipe_name(&(ff_recipe){kind, id}, expected);
    return strcmp(name, expected) == 0;
}

static void sort_out(ff_store *store, const char *name, spare_files *spares) {
    const ff_directory *directory = &store->directory;
    ff_asset_id id = {0};
    memcpy(id.text, name, FF_ASSET_ID_LENGTH);
    // The temporary folder has the transient assets of every live daemon.
    if (!ff_file_exists(directory, ff_path_format(FF_ASSETS_FOLDER "/%s", id.text).text) &&
        !ff_file_exists(directory, ff_path_format(FF_TEMPORARY_FOLDER "/%s", id.text).text)) {
        ff_path_remove(directory, pack_path(name).text);
        return;
    }
    struct stat status;
    if (is_made_by(name, FF_RECIPE_ASSET, id.text) ||
        is_made_by(name, FF_RECIPE_PANORAMA, id.text) ||
        fstatat(directory->root, pack_path(name).text, &status, 0) != 0) {
        return;
    }
    spare_file *spare = ff_array_push(spares);
    if (spare) {
        *spare = (spare_file){name, status.st_mtime, status.st_size};
    }
}

static int newest_first(const void *a, const void *b) {
    time_t first = ((const spare_file *)a)->made;
    time_t second = ((const spare_file *)b)->made;
    return (first < second) - (first > second);
}

static void remove_surplus(const ff_directory *directory, spare_files *spares) {
    if (spares->count > 1) {
        qsort(spares->items, spares->count, sizeof *spares->items, newest_first);
    }
    time_t now = time(NULL);
    off_t total = 0;
    for (size_t i = 0; i < spares->count; i++) {
        time_t age = now - spares->items[i].made;
        total += spares->items[i].size;
        bool over_budget = total > SPARE_BYTES || i >= SPARE_FILES;
        if (age > (over_budget ? GRACE_SECONDS : SPARE_SECONDS)) {
            ff_path_remove(directory, pack_path(spares->items[i].name).text);
        }
    }
}

void ff_packs_prune(ff_store *store) {
    ff_listing listing = {0};
    spare_files spares = {0};
    ff_error ignored;
    ff_folder_list(&store->directory, FF_PACKS_FOLDER, &listing, &ignored);
    for (size_t i = 0; i < listing.names.count; i++) {
        if (ff_hex_begins(listing.names.items[i], FF_ASSET_ID_LENGTH)) {
            sort_out(store, listing.names.items[i], &spares);
        }
    }
    remove_surplus(&store->directory, &spares);
    free(spares.items);
    ff_listing_free(&listing);
}

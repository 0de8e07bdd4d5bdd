// Keeps the pack folder within its budget. Daemons that share it keep one count of its bytes, in
// the lock file, and list the folder only when that passes the budget.
//
// An asset's own packs are dear to make. All else is spare: texts, pictures and the packs of other
// versions.
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "server/store/internal.h"
#include "server/system/hex.h"
#include "server/system/io.h"
#include "server/system/log.h"

enum {
    BLOCK_BYTES = 4096,
    SPARE_SECONDS = 7 * 24 * 3600,
    SPARE_SHARE = 4, // of a full cache, spare files keep one part in so many
    SLACK_SHARE = 8, // is freed beyond the need, so that the next files fit too
    INSTALLS_BETWEEN_LISTINGS = 256
};

typedef struct {
    const char *name;
    struct timespec used;
    uint64_t size;
    bool spare, pinned;
} cached_file;

typedef FF_ARRAY(cached_file) cached_files;

static uint64_t space_for(off_t size) {
    return ((uint64_t)size / BLOCK_BYTES + 1) * BLOCK_BYTES;
}

ff_store_path ff_cache_path(const char *name) {
    return ff_path_format(FF_PACKS_FOLDER "/%s", name);
}

void ff_cache_remove_of(ff_store *store, const char *id) {
    ff_listing listing = {0};
    ff_error ignored;
    ff_folder_list(&store->directory, FF_PACKS_FOLDER, &listing, &ignored);
    for (size_t i = 0; i < listing.names.count; i++) {
        if (strncmp(listing.names.items[i], id, FF_ASSET_ID_LENGTH) == 0) {
            ff_path_remove(&store->directory, ff_cache_path(listing.names.items[i]).text);
        }
    }
    ff_listing_free(&listing);
}

static bool is_made_by(const char *name, ff_recipe_kind kind) {
    char expected[FF_PACK_NAME_SIZE];
    ff_recipe_name(&(ff_recipe){kind, name}, expected);
    return strcmp(name, expected) == 0;
}

static bool is_spare(const char *name) {
    return !is_made_by(name, FF_RECIPE_ASSET) && !is_made_by(name, FF_RECIPE_PANORAMA) &&
           !is_made_by(name, FF_RECIPE_IMAGE);
}

// The temporary folder has the transient assets of every live daemon. A bucket is not asked.
static bool is_orphan(const ff_store *store, const char *name) {
    const ff_directory *directory = &store->directory;
    return !store->bucket && ff_hex_begins(name, FF_ASSET_ID_LENGTH) &&
           !ff_file_exists(
               directory,
               ff_path_format(FF_ASSETS_FOLDER "/%.*s", FF_ASSET_ID_LENGTH, name).text) &&
           !ff_file_exists(
               directory,
               ff_path_format(FF_TEMPORARY_FOLDER "/%.*s", FF_ASSET_ID_LENGTH, name).text);
}

static int compare_times(struct timespec a, struct timespec b) {
    return a.tv_sec != b.tv_sec ? (a.tv_sec > b.tv_sec) - (a.tv_sec < b.tv_sec)
                                : (a.tv_nsec > b.tv_nsec) - (a.tv_nsec < b.tv_nsec);
}

// Those that are pinned, and then the latest used.
static int dearest_first(const void *first, const void *second) {
    const cached_file *a = first;
    const cached_file *b = second;
    return a->pinned != b->pinned ? b->pinned - a->pinned : compare_times(b->used, a->used);
}

static void add_file(const ff_store *store, const char *name, cached_files *files) {
    struct stat status;
    bool ours = ff_hex_begins(name, FF_ASSET_ID_LENGTH) ||
                strncmp(name, FF_RENDER_PREFIX, strlen(FF_RENDER_PREFIX)) == 0;
    cached_file *file =
        ours && fstatat(store->directory.root, ff_cache_path(name).text, &status, 0) == 0
            ? ff_array_push(files)
            : NULL;
    if (file) {
        *file = (cached_file){
            name,
            compare_times(status.st_atim, status.st_mtim) > 0 ? status.st_atim : status.st_mtim,
            space_for(status.st_size), is_spare(name), ff_pack_is_pinned(&store->directory, name)};
    }
}

// Removes files until `wanted` more bytes fit, as far as pins allow. Returns the bytes that stay.
static uint64_t make_room(const ff_store *store, uint64_t wanted, bool for_spare) {
    ff_listing listing = {0};
    cached_files files = {0};
    ff_folder_list(&store->directory, FF_PACKS_FOLDER, &listing, &(ff_error){0});
    uint64_t total = wanted;
    for (size_t i = 0; i < listing.names.count; i++) {
        add_file(store, listing.names.items[i], &files);
    }
    for (size_t i = 0; i < files.count; i++) {
        total += files.items[i].size;
    }
    if (files.count > 1) {
        qsort(files.items, files.count, sizeof *files.items, dearest_first);
    }
    const uint64_t budget = store->cache_bytes;
    const bool full = total > budget;
    const uint64_t aim = budget - budget / SLACK_SHARE;
    const uint64_t room = full ? aim - FF_MIN(wanted, aim) : budget;
    const time_t now = time(NULL);
    uint64_t kept = 0;
    uint64_t spare = for_spare ? wanted : 0;
    for (const cached_file *file = files.items; file && file < files.items + files.count; file++) {
        bool outlived = file->spare && (now - file->used.tv_sec > SPARE_SECONDS ||
                                        (full && spare + file->size > budget / SPARE_SHARE));
        if (file->pinned ||
            (kept + file->size <= room && !outlived && !is_orphan(store, file->name))) {
            kept += file->size;
            spare += file->spare ? file->size : 0;
        } else {
            ff_path_remove(&store->directory, ff_cache_path(file->name).text);
        }
    }
    free(files.items);
    ff_listing_free(&listing);
    return kept;
}

// A count that cannot be read or written is found again by a listing.
static uint64_t read_count(int lock) {
    uint64_t bytes;
    return pread(lock, &bytes, sizeof bytes, 0) == sizeof bytes ? bytes : UINT64_MAX;
}

static void write_count(int lock, uint64_t bytes) {
    if (pwrite(lock, &bytes, sizeof bytes, 0) != sizeof bytes && ftruncate(lock, 0) != 0) {
        ff_log(FF_LOG_WARNING, "cannot count the cache's bytes");
    }
}

void ff_cache_trim(ff_store *store, bool even_if_it_fits) {
    int lock;
    if (ff_lock_cache(&store->directory, &lock, &(ff_error){0}) &&
        (even_if_it_fits || read_count(lock) > store->cache_bytes)) {
        write_count(lock, make_room(store, 0, false));
    }
    ff_close(&lock);
}

static bool install(ff_store *store, int lock, const char *product, const char *name,
                    ff_error *error) {
    const ff_directory *directory = &store->directory;
    struct stat status;
    if (fstatat(directory->root, product, &status, 0) != 0) {
        return ff_fail_errno(error, "cannot store the pack %s", name);
    }
    const uint64_t size = space_for(status.st_size);
    const bool pinned = ff_pack_is_pinned(directory, name);
    const bool spare = is_spare(name);
    const bool is_too_large = size > store->cache_bytes / (spare && !pinned ? SPARE_SHARE : 1);
    if (is_too_large && !pinned) {
        return true;
    }
    uint64_t held = read_count(lock);
    const bool is_due = ++store->packs_built % INSTALLS_BETWEEN_LISTINGS == 0;
    if (is_due) {
        ff_directory_sweep(directory);
    }
    // One that can never fit goes again when it is unpinned, so nothing makes way for it.
    if (is_due || held > store->cache_bytes - (is_too_large ? 0 : size)) {
        held = make_room(store, is_too_large ? 0 : size, spare);
    }
    const bool kept = pinned || held + size <= store->cache_bytes;
    write_count(lock, held + (kept ? size : 0));
    mkdirat(directory->root, FF_PACKS_FOLDER, 0777); // a cache may have been removed whole
    return !kept ||
           renameat(directory->root, product, directory->root, ff_cache_path(name).text) == 0 ||
           ff_fail_errno(error, "cannot store the pack %s", name);
}

bool ff_cache_install(ff_store *store, const char *product, const char *name, ff_error *error) {
    int lock;
    bool installed = ff_lock_cache(&store->directory, &lock, error) &&
                     install(store, lock, product, name, error);
    ff_close(&lock);
    if (ff_file_exists(&store->directory, product)) {
        ff_path_remove(&store->directory, product);
    }
    return installed;
}

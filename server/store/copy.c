#include "server/store/copy.h"

#include <unistd.h>

#include "server/store/internal.h"
#include "server/system/io.h"

typedef struct {
    ff_store *from, *to;
    ff_copy_totals *totals;
} copying;

static bool pour(int file, ff_upload *upload, ff_error *error) {
    uint8_t piece[1 << 16];
    for (ssize_t size; (size = ff_read_all(file, piece, sizeof piece)) != 0;) {
        if (size < 0 ? !ff_fail_errno(error, "cannot read an upload")
                     : !ff_upload_write(upload, (ff_bytes){piece, (size_t)size}, error)) {
            return false;
        }
    }
    return true;
}

// It is not imported again, so its description stays the one that its scenes were checked against.
static bool copy_asset(const copying *self, const char *id, ff_error *error) {
    ff_asset_texts texts = {0};
    ff_import_job origin = {0};
    ff_upload *upload = NULL;
    int file = -1;
    bool copied =
        self->from->storage->read_asset(self->from, id, &texts, error) &&
        ff_origin_read(&texts.origin, id, &origin, error) &&
        self->from->storage->open_upload(self->from, id, &file, error) &&
        ff_upload_create(self->to, &(ff_upload_desc){origin.name, origin.entry}, &upload, error) &&
        pour(file, upload, error) && ff_upload_finish_copy(upload, id, &texts.description, error);
    self->totals->assets += copied;
    ff_upload_destroy(&upload);
    ff_close(&file);
    ff_asset_texts_free(&texts);
    return copied;
}

// After FF_ERR_NOT_FOUND. An asset may have been deleted since the listing.
static bool check_gone(const copying *self, const char *id, ff_error *error) {
    return ff_asset_check(self->from, id, error)
               ? ff_fail(
                     error, FF_ERR_INTERNAL,
                     "asset %s is damaged: a part of it is missing. Delete it, and upload it again",
                     id)
               : error->code == FF_ERR_NOT_FOUND;
}

static bool copy_assets(const copying *self, bool counts_present, ff_error *error) {
    ff_listing ids = {0};
    bool fine = self->from->storage->list_assets(self->from, FF_WHOLE_LISTING, &ids, error);
    for (size_t at = 0; fine && at < ids.names.count; at++) {
        const char *id = ids.names.items[at];
        bool present = ff_is_asset_id(id) && ff_asset_check(self->to, id, error);
        self->totals->present += present && counts_present;
        fine = !ff_is_asset_id(id) || present ||
               (error->code == FF_ERR_NOT_FOUND &&
                (copy_asset(self, id, error) ||
                 (error->code == FF_ERR_NOT_FOUND && check_gone(self, id, error))));
    }
    ff_listing_free(&ids);
    return fine;
}

static bool copy_scenes(const copying *self, ff_error *error) {
    ff_listing names = {0};
    bool fine = self->from->storage->list_scenes(self->from, FF_WHOLE_LISTING, &names, error);
    for (size_t at = 0; fine && at < names.names.count; at++) {
        ff_revision revision;
        bool created = false;
        ff_scene *scene = ff_store_get_scene(self->from, names.names.items[at], &revision, error);
        fine = scene ? ff_scene_adopt(self->to, names.names.items[at], &revision, scene, &created,
                                      error)
                     : error->code == FF_ERR_NOT_FOUND;
        self->totals->scenes += created;
        self->totals->present += scene && !created;
        ff_scene_release(&scene);
    }
    ff_listing_free(&names);
    return fine;
}

// The second round of assets is for those that scenes began to use meanwhile.
bool ff_store_copy(ff_store *from, ff_store *to, ff_copy_totals *totals, ff_error *error) {
    const copying self = {from, to, totals};
    *totals = (ff_copy_totals){0};
    return copy_assets(&self, true, error) && copy_scenes(&self, error) &&
           copy_assets(&self, false, error);
}

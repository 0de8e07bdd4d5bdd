#include "server/daemon/copying.h"

#include <ftw.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/bucket/bucket.h"
#include "server/daemon/options.h"
#include "server/store/copy.h"
#include "server/system/io.h"

// No limit of a daemon's applies: the data has been accepted once, and caches are not the copy's.
static bool open_store(const char *place, const char *scratch, bool must_exist, ff_store **store,
                       ff_error *error) {
    ff_limits limits = FF_DEFAULT_LIMITS;
    limits.asset_bytes = UINT64_MAX;
    bool is_bucket = ff_is_bucket_url(place);
    return ff_store_open(&(ff_store_desc){.directory = is_bucket ? scratch : place,
                                          .bucket = is_bucket ? place : NULL,
                                          .cache_bytes = UINT64_MAX,
                                          .must_exist = must_exist,
                                          .limits = &limits},
                         store, error);
}

static bool check_place(const char *place, ff_error *error) {
    return ff_is_bucket_url(place) || !strstr(place, "://") ||
           ff_fail(error, FF_ERR_INVALID_VALUE,
                   "\"%.200s\" is neither a directory nor s3://BUCKET/PREFIX", place);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

bool ff_run_copy(const char *from, const char *to, ff_error *error) {
    enum { OPEN_FOLDERS = 4 };
    if (!check_place(from, error) || !check_place(to, error)) {
        return false;
    }
    char scratch[PATH_MAX];
    const char *temporary = ff_variable("TMPDIR");
    snprintf(scratch, sizeof scratch, "%s/farframe-copy-XXXXXX", temporary ? temporary : "/tmp");
    if (!mkdtemp(scratch)) {
        return ff_fail_errno(error, "cannot make %s", scratch);
    }
    ff_store *source = NULL;
    ff_store *target = NULL;
    ff_copy_totals totals;
    bool copied = open_store(from, scratch, true, &source, error) &&
                  open_store(to, scratch, false, &target, error) &&
                  ff_store_copy(source, target, &totals, error);
    ff_store_close(&target);
    ff_store_close(&source);
    nftw(scratch, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    if (copied) {
        printf("assets copied: %" PRIu64 ", scenes copied: %" PRIu64 ", there already: %" PRIu64
               "\n",
               totals.assets, totals.scenes, totals.present);
    }
    return copied;
}

#include "server/importer/jobs.h"

#include "server/importer/describe.h"
#include "server/importer/dispatch.h"

static bool write_pack(ff_import *import, int product) {
    return ff_import_finish(import) && ff_pack_write(&import->pack, product, import->error);
}

bool ff_run_job(ff_import *import, const char *text, int product, ff_buffer *report) {
    (void)text;
    if (!ff_choose_file(import)) {
        return false;
    }
    switch (import->job->kind) {
    case FF_IMPORT_ASSET:
        return ff_read_file(import) && write_pack(import, product) &&
               ff_describe_asset(&import->pack, report, import->error);
    default:
        return ff_fail(import->error, FF_ERR_INTERNAL, "the importer has no job %d",
                       import->job->kind);
    }
}

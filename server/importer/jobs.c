#include "server/importer/jobs.h"

#include "server/importer/describe.h"
#include "server/importer/dispatch.h"
#include "server/importer/formats/formats.h"
#include "server/importer/image.h"
#include "server/system/io.h"

static bool write_pack(ff_import *import, int product) {
    return ff_import_finish(import) && ff_pack_write(&import->pack, product, import->error);
}

static bool write_png(ff_import *import, bool (*export)(ff_import *, ff_buffer *), int product) {
    ff_buffer png = {0};
    bool done = export(import, &png) && (ff_write_all(product, png.data, png.size) ||
                                         ff_fail_errno(import->error, "cannot write the picture"));
    ff_buffer_free(&png);
    return done;
}

bool ff_run_job(ff_import *import, const char *text, int product, ff_buffer *report) {
    if (!ff_earlier_read(import->job->kind == FF_IMPORT_TEXT ? "" : text, &import->arena,
                         &import->earlier, import->error) ||
        !ff_choose_file(import)) {
        return false;
    }
    switch (import->job->kind) {
    case FF_IMPORT_ASSET:
        return ff_read_file(import) && write_pack(import, product) &&
               ff_describe_asset(&import->pack, import->is_z_up, report, import->error);
    case FF_IMPORT_PANORAMA:
        return ff_read_panorama(import) && write_pack(import, product);
    case FF_IMPORT_IMAGE:
        return ff_format_image.read(import) && write_pack(import, product);
    case FF_IMPORT_TEXT:
        return ff_read_text(import, text) && ff_pack_write(&import->pack, product, import->error);
    case FF_IMPORT_ATLAS:
        return write_png(import, ff_export_atlas, product);
    case FF_IMPORT_SKYBOX:
        return write_png(import, ff_export_skybox, product);
    default:
        return ff_fail(import->error, FF_ERR_INTERNAL, "the importer has no job %d",
                       import->job->kind);
    }
}

// The .splat format of web viewers: a record for each splat, and no header.
#include "server/importer/formats/formats.h"
#include "server/importer/formats/splats/cloud.h"

typedef struct {
    float centre[3], size[3];
    uint8_t color[3], opacity;
    uint8_t rotation[4]; // w, x, y, z; 128 is zero
} record;
_Static_assert(sizeof(record) == 32, "as in the file");

static bool read_record(void *bytes, size_t index, ff_read_splat *splat) {
    record own;
    memcpy(&own, ((const ff_bytes *)bytes)->data + index * sizeof own, sizeof own);
    splat->centre = ff_vec3_of(own.centre);
    splat->opacity = own.opacity / (double)UINT8_MAX;
    for (int at = 0; at < 3; at++) {
        splat->size[at] = own.size[at];
        splat->colors[0][at] = own.color[at] / (double)UINT8_MAX;
    }
    for (int at = 0; at < 4; at++) {
        splat->rotation[at] = own.rotation[(at + 1) % 4] / 128.0 - 1;
    }
    return true;
}

// It has no signature, but its rotations have unit length, and it is not text.
static bool recognises(ff_bytes content) {
    enum { SAMPLES = 64 };
    const double slack = 0.04;
    const size_t count = FF_MIN(content.size / sizeof(record), SAMPLES);
    bool fits = content.size % sizeof(record) == 0;
    for (size_t index = 0; fits && index < count; index++) {
        ff_read_splat splat;
        read_record(&content, index, &splat);
        const double *turn = splat.rotation;
        const ff_vec3 axis = FF_VEC3(turn[0], turn[1], turn[2]);
        fits = fabs(ff_dot(axis, axis) + turn[3] * turn[3] - 1) < slack &&
               isfinite(ff_length(splat.centre)) && splat.size[0] >= 0 && splat.size[1] >= 0 &&
               splat.size[2] >= 0;
    }
    bool binary = false;
    for (size_t at = 0; at < count * sizeof(record); at++) {
        binary |= content.data[at] < '\t';
    }
    return fits && binary;
}

static bool read_splat(ff_import *import) {
    ff_bytes bytes = import->file.bytes;
    if (bytes.size % sizeof(record) != 0) {
        return ff_import_refuse(
            import, "the .splat file is cut short: it has %zu bytes, and a splat has %zu",
            bytes.size, sizeof(record));
    }
    return ff_import_splats(import, &(ff_splat_source){.count = bytes.size / sizeof(record),
                                                       .harmonics = 1,
                                                       .read = read_record,
                                                       .context = &bytes});
}

const ff_file_format ff_format_splat = {.name = ".splat",
                                        .extensions = "splat",
                                        .is_model = true,
                                        .recognises = recognises,
                                        .read = read_splat};

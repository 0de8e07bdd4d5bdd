#include "protocol/codec/decode/openexr.h"
#include "protocol/codec/decode/profile.h"

static bool measure(ff_bytes file, ff_raster *raster, ff_error *error) {
    ff_openexr_facts facts = {0};
    if (!ff_openexr_read(file.data, file.size, &facts, NULL)) {
        return ff_fail(error, FF_ERR_BAD_ASSET, "%s", facts.cause);
    }
    *raster = (ff_raster){(uint32_t)facts.width, (uint32_t)facts.height, FF_DEPTH_FLOAT,
                          .premultiplied = true};
    if (facts.has_primaries) {
        ff_profile_of_primaries(facts.primaries, &raster->profile);
    }
    return true;
}

static bool decode(ff_bytes file, const ff_raster *raster, ff_error *error) {
    ff_openexr_facts facts = {0};
    return ff_openexr_read(file.data, file.size, &facts, raster->pixels) ||
           ff_fail(error, FF_ERR_BAD_ASSET, "%s", facts.cause);
}

const ff_decoder ff_decoder_exr = {measure, decode};

// SPZ files: as they are, and gzipped here, so that a changed byte gets past the checksum.
#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>

#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/import_once.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ff_import_once(data, size, "model.spz");
    z_stream stream = {.next_in = data, .avail_in = (uInt)size};
    if (deflateInit2(&stream, Z_NO_COMPRESSION, Z_DEFLATED, 16 + MAX_WBITS, 1, 0) != Z_OK) {
        abort();
    }
    stream.avail_out = (uInt)deflateBound(&stream, size);
    uint8_t *packed = stream.next_out = malloc(stream.avail_out);
    if (!packed || deflate(&stream, Z_FINISH) != Z_STREAM_END) {
        abort();
    }
    ff_import_once(packed, stream.total_out, "model.spz");
    deflateEnd(&stream);
    free(packed);
    return 0;
}

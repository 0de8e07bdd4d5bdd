#include "tests/fuzz/import_folder.h"

#include <libdeflate.h>
#include <string.h>

#include "server/reply/zip.h"
#include "tests/fuzz/import_once.h"

static const char separator[] = "\n--next--\n";

void ff_import_folder(const uint8_t *data, size_t size, const char *const *names) {
    ff_buffer zip = {0};
    ff_buffer listing = {0};
    ff_zip_directory directory = {0};
    for (size_t start = 0; *names && start < size; names++) {
        const uint8_t *piece = data + start;
        const uint8_t *end = memmem(piece, size - start, separator, strlen(separator));
        size_t length = end ? (size_t)(end - piece) : size - start;
        if (length > 0) {
            ff_zip_entry entry = {libdeflate_crc32(0, piece, length), (uint32_t)length};
            ff_zip_write_local_header(&zip, *names, entry);
            ff_buffer_append(&zip, piece, length);
            ff_zip_write_directory_entry(&listing, &directory, *names, entry);
        }
        start += length + strlen(separator);
    }
    ff_zip_write_end(&listing, &directory);
    ff_buffer_append(&zip, listing.data, listing.size);
    ff_import_once(zip.data, zip.size, "folder.zip");
    ff_buffer_free(&listing);
    ff_buffer_free(&zip);
}

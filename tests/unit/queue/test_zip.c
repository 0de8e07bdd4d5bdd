// libzip is the judge, with its consistency checks on.
#include <libdeflate.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zip.h>

#include "server/reply/zip.h"
#include "tests/unit/unit.h"

enum { NAME_SIZE = 32 };

static void put_at(int file, off_t *end, ff_buffer *bytes) {
    ck_assert_int_eq(pwrite(file, bytes->data, bytes->size, *end), bytes->size);
    *end += (off_t)bytes->size;
    ff_buffer_free(bytes);
}

// The first `holes` entries are of the largest size and take no memory; each of the others holds
// its own name.
static zip_t *write_zip(size_t count, size_t holes) {
    int file = memfd_create("zip", 0);
    off_t end = 0;
    ff_buffer entries = {0};
    ff_buffer listing = {0};
    ff_zip_directory directory = {0};
    for (size_t index = 0; index < count; index++) {
        char name[NAME_SIZE];
        uint32_t size = (uint32_t)snprintf(name, sizeof name, "%zu.txt", index);
        ff_zip_entry entry = {libdeflate_crc32(0, name, size),
                              index < holes ? FF_ZIP_LARGEST_ENTRY : size};
        ff_zip_write_local_header(&entries, name, entry);
        ff_zip_write_directory_entry(&listing, &directory, name, entry);
        if (index < holes) {
            put_at(file, &end, &entries);
            end += entry.size;
        } else {
            ff_buffer_append_text(&entries, name);
        }
    }
    ff_zip_write_end(&listing, &directory);
    put_at(file, &end, &entries);
    put_at(file, &end, &listing);
    int problem = 0;
    zip_t *zip = zip_fdopen(file, ZIP_CHECKCONS, &problem);
    ck_assert_msg(zip, "libzip's error %d", problem);
    return zip;
}

START_TEST(a_zip_opens_on_both_sides_of_the_zip64_thresholds) {
    static const size_t cases[][2] = {{1, 0}, {65534, 0}, {65535, 0}, {65536, 0}, {4, 2}};
    size_t count = cases[_i][0];
    zip_t *zip = write_zip(count, cases[_i][1]);
    ck_assert_int_eq(zip_get_num_entries(zip, 0), count);
    char name[NAME_SIZE];
    char content[NAME_SIZE] = {0};
    snprintf(name, sizeof name, "%zu.txt", count - 1);
    zip_file_t *last = zip_fopen(zip, name, 0);
    ck_assert_ptr_nonnull(last);
    ck_assert_int_eq(zip_fread(last, content, sizeof content - 1), strlen(name));
    ck_assert_str_eq(content, name);
    ck_assert_int_eq(zip_fclose(last), 0);
    zip_discard(zip);
}
END_TEST

void ff_test_zip(TCase *tests) {
    tcase_add_loop_test(tests, a_zip_opens_on_both_sides_of_the_zip64_thresholds, 0, 5);
}

// A file is its content and then a checksum, so that it need not be flushed.
#include "server/store/renders.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "server/store/internal.h"
#include "server/system/io.h"

// Another build of one version may draw otherwise, so the program's date is in the name.
static ff_store_path name_of(ff_render_key key) {
    struct stat program = {0};
    stat("/proc/self/exe", &program);
    return ff_path_format("%s%s" FF_RENDER_PREFIX "%s-%llx", key.asset ? key.asset : "",
                          key.asset ? "." : "", key.tag, (long long)program.st_mtime);
}

bool ff_store_recall_render(ff_store *store, ff_render_key key, ff_buffer *content) {
    const ff_store_path path = ff_cache_path(name_of(key).text);
    uint64_t checksum;
    if (ff_file_read(&store->directory, path.text, content, &(ff_error){0}) &&
        content->size > sizeof checksum) {
        const size_t size = content->size - sizeof checksum;
        memcpy(&checksum, content->data + size, sizeof checksum);
        if (checksum == XXH3_64bits(content->data, size)) {
            ff_buffer_truncate(content, size);
            utimensat(store->directory.root, path.text, NULL, 0);
            return true;
        }
    }
    ff_buffer_free(content);
    return false;
}

void ff_store_keep_render(ff_store *store, ff_render_key key, ff_bytes content) {
    const ff_store_path draft = ff_temporary_path(&store->directory);
    const uint64_t checksum = XXH3_64bits(content.data, content.size);
    ff_error ignored;
    int file;
    bool written = ff_file_create(&store->directory, draft.text, &file, &ignored) &&
                   ff_write_all(file, content.data, content.size) &&
                   ff_write_all(file, &checksum, sizeof checksum);
    ff_close(&file);
    if (written) {
        ff_cache_install(store, draft.text, name_of(key).text, &ignored);
    } else {
        ff_path_remove(&store->directory, draft.text);
    }
}

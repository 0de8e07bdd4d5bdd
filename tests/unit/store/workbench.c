#include "tests/unit/store/workbench.h"

#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <unistd.h>

#include "server/system/io.h"
#include "server/system/log.h"

#define IMPORTER "./importer"

ff_store *store;
ff_arena scratch;
static char *folder_path;

static void write_whole(const char *path, ff_bytes content, mode_t mode) {
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode);
    ck_assert(file >= 0 && ff_write_all(file, content.data, content.size));
    close(file);
}

void set_up(void) {
    static const char script[] = "#!/bin/sh\neval \"$(cat <&3)\"\n";
    const char *parent = getenv("TMPDIR");
    folder_path = mkdtemp(text_of("%s/farframe-test-XXXXXX", parent ? parent : "/tmp"));
    ck_assert(folder_path && chdir(folder_path) == 0);
    write_whole(IMPORTER, (ff_bytes){(const uint8_t *)script, strlen(script)}, 0700);
    ff_log_set_level(FF_LOG_QUIET);
    store = open_store((ff_store_desc){0});
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

void remove_tree(const char *path) {
    enum { OPEN_FOLDERS = 8 };
    ck_assert(nftw(text_of(DATA "/%s", path), remove_one, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0);
}

void tear_down(void) {
    ff_store_close(&store);
    remove_tree("");
    ck_assert(unlink(IMPORTER) == 0 && rmdir(folder_path) == 0);
    ff_arena_free(&scratch);
}

ff_store *open_store(ff_store_desc desc) {
    desc.directory = DATA;
    desc.importer = IMPORTER;
    ff_store *opened;
    ff_error error;
    ff_assert_ok(ff_store_open(&desc, &opened, &error), error);
    return opened;
}

void reopen(ff_store_desc desc) {
    ff_store_close(&store);
    store = open_store(desc);
}

ff_code try_upload(ff_upload_desc desc, const char *content, ff_upload_result *result,
                   ff_error *error) {
    ff_upload *pending = NULL;
    ff_buffer description = {0};
    const uint8_t *bytes = (const uint8_t *)content;
    size_t half = strlen(content) / 2;
    bool stored =
        ff_upload_create(store, &desc, &pending, error) &&
        ff_upload_write(pending, (ff_bytes){bytes, half}, error) &&
        ff_upload_write(pending, (ff_bytes){bytes + half, strlen(content + half)}, error) &&
        ff_upload_finish(pending, result, &description, error);
    ff_upload_destroy(&pending);
    ff_buffer_free(&description);
    return stored ? FF_OK : error->code;
}

ff_asset_id upload(const char *content) {
    ff_upload_result result;
    ff_error error;
    ff_assert_ok(try_upload((ff_upload_desc){0}, content, &result, &error) == FF_OK, error);
    return result.id;
}

// Asserts nothing, so any thread or child may call it.
static ff_code try_write(ff_store *opened, bool whole, ff_scene_change change, const char *text) {
    char *quoted = with_double_quotes(text);
    cJSON *json = cJSON_Parse(quoted);
    change.json = json;
    ff_scene_receipt receipt;
    ff_error error;
    bool written =
        (whole ? ff_store_put_scene : ff_store_patch_scene)(opened, &change, &receipt, &error);
    cJSON_Delete(json);
    free(quoted);
    return written ? FF_OK : error.code;
}

ff_code try_put(ff_store *opened, const char *name, const char *text, const char *if_match) {
    return try_write(opened, true, (ff_scene_change){name, NULL, if_match}, text);
}

ff_code try_patch(ff_store *opened, const char *name, const char *text, const char *if_match) {
    return try_write(opened, false, (ff_scene_change){name, NULL, if_match}, text);
}

ff_code try_delete(const char *name, const char *if_match) {
    ff_error error;
    bool deleted = ff_store_delete_scene(store, &(ff_scene_change){name, NULL, if_match}, &error);
    return deleted ? FF_OK : error.code;
}

const char *stored_text(ff_store *opened, const char *name) {
    ff_revision revision;
    ff_error error;
    ff_scene *scene = ff_store_get_scene(opened, name, &revision, &error);
    if (!scene) {
        return ff_code_name(error.code);
    }
    ff_buffer written = {0};
    ff_scene_write(scene, &(ff_json_writer){&written}, NULL);
    char *text = ff_arena_text(&scratch, (const char *)written.data);
    for (char *quote = text; (quote = strchr(quote, '"'));) {
        *quote = '\'';
    }
    ff_buffer_free(&written);
    ff_scene_release(&scene);
    return text;
}

ff_revision revision_of(const char *name) {
    ff_revision revision;
    ff_error error;
    ff_scene *scene = ff_store_get_scene(store, name, &revision, &error);
    ff_assert_ok(scene, error);
    ff_scene_release(&scene);
    return revision;
}

size_t count_files(const char *folder) {
    glob_t found = {0};
    glob(text_of(DATA "/%s/*", folder), 0, NULL, &found);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

ff_buffer read_file(const char *path) {
    ff_buffer content = {0};
    int file = open(text_of(DATA "/%s", path), O_RDONLY | O_CLOEXEC);
    ck_assert_msg(file >= 0 && ff_read_rest(file, &content), "cannot read %s", path);
    close(file);
    return content;
}

void write_file(const char *path, ff_bytes content) {
    write_whole(text_of(DATA "/%s", path), content, 0600);
}

// Stored scenes: revisions, names, the log, and sharing a directory.
#include <pthread.h>

#include "server/store/scene_file.h"
#include "tests/unit/store/workbench.h"

#define assert_done(call) ck_assert_int_eq(call, FF_OK)

START_TEST(a_scene_and_its_revision_outlive_the_store) {
    assert_done(try_put(store, "hall", "{'nodes':{'z':{'scale':0.1},'y':{}}}", NULL));
    ff_revision first = revision_of("hall");
    assert_done(try_patch(store, "hall", "{'nodes':{'y':null,'x\\n':{}}}", NULL));
    ff_revision second = revision_of("hall");
    ck_assert_int_eq(try_patch(store, "hall", "{'nodes':{'z':null},'up':1}", NULL),
                     FF_ERR_INVALID_VALUE);
    ck_assert_int_eq(try_put(store, "hall", "{'down':1}", NULL), FF_ERR_UNKNOWN_FIELD);
    reopen((ff_store_desc){0});
    ck_assert_str_eq(stored_text(store, "hall"), "{'nodes':{'z':{'scale':0.1},'x\\n':{}}}");
    ck_assert(ff_store_scene_is_at(store, "hall", &second));
    ck_assert(!ff_store_scene_is_at(store, "hall", &first));

    assert_done(try_delete("hall", NULL));
    ck_assert_str_eq(stored_text(store, "hall"), "not_found");
    ck_assert_int_eq(try_patch(store, "hall", "{}", NULL), FF_ERR_NOT_FOUND);
    ck_assert_int_eq(try_delete("hall", NULL), FF_ERR_NOT_FOUND);
    assert_done(try_put(store, "hall", "{'nodes':{'z':{'scale':0.1},'y':{}}}", NULL));
    ck_assert(!ff_store_scene_is_at(store, "hall", &first));
}
END_TEST

START_TEST(if_match_names_the_current_revision) {
    ck_assert_int_eq(try_put(store, "s", "{}", "*"), FF_ERR_STALE_REVISION);
    assert_done(try_put(store, "s", "{}", NULL));
    static const char *const matching[] = {"\"%s\"", "%s", "\"other\", \"%s\"", "*"};
    for (size_t at = 0; at < FF_COUNT(matching); at++) {
        assert_done(try_patch(store, "s", "{}", text_of(matching[at], revision_of("s").text)));
    }
    static const char *const stale[] = {"W/\"%s\"", "\"%.31s\"", "\"%s0\"", "\"", ""};
    for (size_t at = 0; at < FF_COUNT(stale); at++) {
        const char *tag = text_of(stale[at], revision_of("s").text);
        ck_assert_int_eq(try_patch(store, "s", "{'up':'z'}", tag), FF_ERR_STALE_REVISION);
        ck_assert_int_eq(try_put(store, "s", "{'up':'z'}", tag), FF_ERR_STALE_REVISION);
        ck_assert_int_eq(try_delete("s", tag), FF_ERR_STALE_REVISION);
    }
    ck_assert_str_eq(stored_text(store, "s"), "{}");
}
END_TEST

static void assert_page(ff_page page, const char *expected) {
    ff_buffer json = {0};
    ff_error error;
    ff_assert_ok(ff_store_list_scenes(store, page, &json, &error), error);
    assert_written(&json, expected);
}

START_TEST(names_are_checked_and_listed_in_pages) {
    const char *bad[] = {"",    ".a", "-a",  "../format",         "a/b",
                         "a b", "é",  "a@0", text_of("%0129d", 0)};
    for (size_t at = 0; at < FF_COUNT(bad); at++) {
        ck_assert_int_eq(try_put(store, bad[at], "{}", NULL), FF_ERR_INVALID_VALUE);
        ck_assert_str_eq(stored_text(store, bad[at]), "not_found");
        ck_assert_int_eq(try_delete(bad[at], NULL), FF_ERR_NOT_FOUND);
    }
    const char *longest = text_of("%0128d", 0);
    const char *good[] = {"hall.2_b-c", "hall", "Hall", longest};
    for (size_t at = 0; at < FF_COUNT(good); at++) {
        assert_done(try_put(store, good[at], "{}", NULL));
    }
    write_file("scenes/notes.txt", (ff_bytes){0});
    assert_page((ff_page){longest, 2},
                "{'scenes':[{'name':'Hall'},{'name':'hall'}],'next':'hall'}");
    assert_page((ff_page){"hall", 1}, "{'scenes':[{'name':'hall.2_b-c'}],'next':null}");
}
END_TEST

static const char *const history[] = {"{'up':'y'}", "{'up':'z'}", "{'up':'z','nodes':{'é':{}}}"};

// Returns the file of the scene "s", whose records give each of those states in turn.
static ff_buffer write_history(void) {
    assert_done(try_put(store, "s", history[0], NULL));
    assert_done(try_patch(store, "s", history[1], NULL));
    assert_done(try_patch(store, "s", "{'nodes':{'é':{}}}", NULL));
    return read_file(ff_scene_file_path("s").text);
}

static void restart_with(ff_bytes file) {
    write_file(ff_scene_file_path("s").text, file);
    reopen((ff_store_desc){0});
}

START_TEST(a_tail_torn_at_any_byte_is_dropped_and_writing_goes_on) {
    ff_buffer file = write_history();
    size_t records = 0;
    for (size_t size = 1; size <= file.size && records < FF_COUNT(history); size++) {
        records += file.data[size - 1] == '\n';
        restart_with((ff_bytes){file.data, size});
        ck_assert_str_eq(stored_text(store, "s"), records ? history[records - 1] : "internal");
        if (records) {
            assert_done(try_patch(store, "s", "{'nodes':null,'up':null}", NULL));
            reopen((ff_store_desc){0});
            ck_assert_str_eq(stored_text(store, "s"), "{}");
        }
    }
    // After a power cut a file may be longer than what reached it.
    memset(ff_buffer_extend(&file, 4096), 0, 4096);
    restart_with(ff_buffer_bytes(&file));
    ck_assert_str_eq(stored_text(store, "s"), history[2]);
    ff_buffer_free(&file);
}
END_TEST

START_TEST(a_last_record_with_a_zero_byte_is_an_unfinished_write) {
    ff_buffer file = write_history();
    size_t last_break = (size_t)((uint8_t *)memrchr(file.data, '\n', file.size - 1) - file.data);
    for (size_t at = last_break + 1; at < file.size; at++) {
        uint8_t written = file.data[at];
        file.data[at] = 0;
        restart_with(ff_buffer_bytes(&file));
        ck_assert_str_eq(stored_text(store, "s"), history[1]);
        file.data[at] = written;
    }
    ff_buffer_free(&file);
}
END_TEST

START_TEST(a_changed_byte_anywhere_is_reported_and_left_alone) {
    ff_buffer file = write_history();
    for (size_t at = 0; at < file.size; at++) {
        file.data[at] ^= 1;
        restart_with(ff_buffer_bytes(&file));
        ck_assert_str_eq(stored_text(store, "s"), "internal");
        ck_assert_int_eq(try_patch(store, "s", "{}", NULL), FF_ERR_INTERNAL);
        ff_buffer after = read_file(ff_scene_file_path("s").text);
        ck_assert(after.size == file.size && memcmp(after.data, file.data, file.size) == 0);
        ff_buffer_free(&after);
        file.data[at] ^= 1;
    }
    assert_done(try_put(store, "s", "{}", NULL));
    ck_assert_str_eq(stored_text(store, "s"), "{}");
    ff_buffer_free(&file);
}
END_TEST

static size_t file_size(const char *name) {
    ff_buffer file = read_file(ff_scene_file_path(name).text);
    size_t size = file.size;
    ff_buffer_free(&file);
    return size;
}

START_TEST(a_patch_adds_its_own_size_until_the_log_is_folded) {
    enum { TEXT = 100000 };
    assert_done(try_put(store, "s", text_of("{'nodes':{'a':{'text':'%0*d'}}}", TEXT, 0), NULL));
    size_t snapshot = file_size("s");
    assert_done(try_patch(store, "s", "{'up':'z'}", NULL));
    ck_assert_uint_eq(file_size("s"), snapshot + FF_RECORD_HEAD + strlen("{'up':'z'}\n"));

    ff_store *other = open_store((ff_store_desc){0});
    for (int step = 1; step <= 12; step++) {
        const char *patch = text_of("{'nodes':{'a':{'text':'%0*d'}},'up':'z'}", TEXT, step);
        assert_done(try_patch(store, "s", patch, revision_of("s").text));
        ck_assert_uint_lt(file_size("s"), 5 * TEXT);
        ck_assert(strcmp(stored_text(other, "s"), patch) == 0);
    }
    ck_assert_uint_ge(ff_store_count(store).scene_compactions, 3);
    ff_store_close(&other);
}
END_TEST

enum { WRITERS = 4, PATCHES = 100, PADDING = 4000 };

typedef struct {
    pthread_t thread;
    ff_store *opened;
    int number, failures;
} writer;

// The padding makes the log fold several times meanwhile.
static void *add_nodes(void *context) {
    writer *self = context;
    for (int step = 0; step < PATCHES; step++) {
        char patch[2 * PADDING];
        snprintf(patch, sizeof patch, "{'nodes':{'n%d.%d':{},'pad':{'text':'%0*d'}}}", self->number,
                 step, PADDING, step);
        self->failures += try_patch(self->opened, "s", patch, NULL) != FF_OK;
    }
    return NULL;
}

START_TEST(two_openings_with_two_threads_each_lose_no_patch) {
    ff_store *other = open_store((ff_store_desc){0});
    assert_done(try_put(store, "s", "{}", NULL));
    writer writers[WRITERS];
    for (int at = 0; at < WRITERS; at++) {
        writers[at] = (writer){.opened = at % 2 ? other : store, .number = at};
        ck_assert_int_eq(pthread_create(&writers[at].thread, NULL, add_nodes, &writers[at]), 0);
    }
    for (int at = 0; at < WRITERS; at++) {
        pthread_join(writers[at].thread, NULL);
        ck_assert_int_eq(writers[at].failures, 0);
    }
    ff_revision revision;
    ff_error error;
    ff_scene *scene = ff_store_get_scene(other, "s", &revision, &error);
    ck_assert_uint_eq(ff_scene_count(scene, FF_ENTRY_NODE), WRITERS * PATCHES + 1);
    ck_assert(strcmp(stored_text(store, "s"), stored_text(other, "s")) == 0);
    ff_scene_release(&scene);

    assert_done(try_put(store, "s", "{'up':'y'}", NULL));
    ck_assert_str_eq(stored_text(other, "s"), "{'up':'y'}");
    assert_done(try_put(store, "s", "{'up':'z'}", NULL));
    ck_assert_str_eq(stored_text(other, "s"), "{'up':'z'}");
    assert_done(try_delete("s", NULL));
    ck_assert_str_eq(stored_text(other, "s"), "not_found");
    ff_store_close(&other);
}
END_TEST

START_TEST(a_scene_past_a_lowered_limit_can_be_read_and_shrunk) {
    assert_done(try_put(store, "s", "{'nodes':{'a':{},'b':{},'c':{}}}", NULL));
    ff_limits limits = FF_DEFAULT_LIMITS;
    limits.nodes = 1;
    reopen((ff_store_desc){.limits = &limits});
    ck_assert_int_eq(try_patch(store, "s", "{'nodes':{'d':{}}}", NULL), FF_ERR_OVER_LIMIT);
    assert_done(try_patch(store, "s", "{'nodes':{'a':null,'b':{'id':1}}}", NULL));
    ck_assert_str_eq(stored_text(store, "s"), "{'nodes':{'b':{'id':1},'c':{}}}");
}
END_TEST

void ff_test_scenes(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_scene_and_its_revision_outlive_the_store);
    tcase_add_test(tests, if_match_names_the_current_revision);
    tcase_add_test(tests, names_are_checked_and_listed_in_pages);
    tcase_add_test(tests, a_tail_torn_at_any_byte_is_dropped_and_writing_goes_on);
    tcase_add_test(tests, a_last_record_with_a_zero_byte_is_an_unfinished_write);
    tcase_add_test(tests, a_changed_byte_anywhere_is_reported_and_left_alone);
    tcase_add_test(tests, a_patch_adds_its_own_size_until_the_log_is_folded);
    tcase_add_test(tests, two_openings_with_two_threads_each_lose_no_patch);
    tcase_add_test(tests, a_scene_past_a_lowered_limit_can_be_read_and_shrunk);
}

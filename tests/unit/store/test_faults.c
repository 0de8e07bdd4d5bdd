// Each kind of write, with a kill or a full disk at each of its calls in turn.
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/unit/store/faults.h"
#include "tests/unit/store/workbench.h"

enum { FOLDING_PATCH = 600000 };

static ff_asset_id known;

static ff_code put_new(void) {
    return try_put(store, "new", "{'up':'z'}", NULL);
}

static ff_code put_over(void) {
    return try_put(store, "old", "{'up':'z'}", NULL);
}

static ff_code patch(void) {
    return try_patch(store, "old", "{'nodes':{'a':null,'c':{}}}", NULL);
}

static ff_code patch_and_fold(void) {
    // It is mostly nulls, so the log outweighs the scene.
    return try_patch(store, "old", text_of("{'nodes':{'%0*d':null,'c':{}}}", FOLDING_PATCH, 0),
                     NULL);
}

static ff_code delete_scene(void) {
    return try_delete("old", NULL);
}

static ff_code upload_asset(void) {
    ff_upload_result result;
    ff_error error;
    return try_upload((ff_upload_desc){0}, MODEL " # another", &result, &error);
}

static ff_code delete_asset(void) {
    ff_error error;
    return ff_store_delete_asset(store, known.text, &error) ? FF_OK : error.code;
}

// A power cut loses what has not been flushed, so the order of the calls is what makes a write
// last.
static const struct {
    ff_code (*run)(void);
    const char *calls;
} writes[] = {
    {put_new, "WFRD"},          {put_over, "WFRD"},   {patch, "WF"},
    {patch_and_fold, "WFWFRD"}, {delete_scene, "UD"}, {upload_asset, "MWWWWFWFFDRMRD"},
    {delete_asset, "RD"},
};

static void start_afresh(void) {
    ff_store_close(&store);
    remove_tree("");
    store = open_store((ff_store_desc){0});
    known = upload(MODEL);
    ck_assert_int_eq(try_put(store, "old", "{'nodes':{'a':{}}}", NULL), FF_OK);
    ck_assert_int_eq(try_patch(store, "old", "{'nodes':{'b':{}}}", NULL), FF_OK);
}

// All that clients can see, and how many files the assets have.
static const char *contents(void) {
    ff_buffer lists = {0};
    ff_error error;
    ff_assert_ok(ff_store_list_assets(store, (ff_page){NULL, SIZE_MAX}, &lists, &error) &&
                     ff_store_list_scenes(store, (ff_page){NULL, SIZE_MAX}, &lists, &error),
                 error);
    const char *text = text_of("%s %s %s %zu", (char *)lists.data, stored_text(store, "old"),
                               stored_text(store, "new"), count_files("assets/*"));
    ff_buffer_free(&lists);
    return text;
}

typedef struct {
    const char *before, *after;
} outcomes;

static outcomes rehearse(int row) {
    start_afresh();
    outcomes seen = {contents()};
    plan_fault(NO_FAULT, 0);
    ff_code code = writes[row].run();
    const char *trace = ff_arena_text(&scratch, call_trace());
    ck_assert_int_eq(code, FF_OK);
    size_t length = strlen(writes[row].calls);
    ck_assert_msg(strncmp(trace, writes[row].calls, length) == 0 &&
                      !trace[length + strspn(trace + length, "U")],
                  "the calls were %s", trace);
    seen.after = contents();
    ck_assert_str_ne(seen.before, seen.after);
    return seen;
}

// Whether the write was over before the kill was due. The child has its own opening of the store.
static bool run_until_killed(int row, int calls) {
    pid_t child = fork();
    if (child == 0) {
        store = open_store((ff_store_desc){0});
        plan_fault(KILLED, calls);
        _exit((int)writes[row].run());
    }
    int status;
    ck_assert(child > 0 && waitpid(child, &status, 0) == child);
    ck_assert(status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL));
    return status == 0;
}

START_TEST(a_kill_at_any_call_leaves_all_of_a_write_or_none) {
    outcomes seen = rehearse(_i);
    bool acknowledged = false;
    for (int calls = 0; !acknowledged; calls++) {
        start_afresh();
        acknowledged = run_until_killed(_i, calls);
        const char *to_a_neighbour = contents();
        bool whole = strcmp(to_a_neighbour, seen.after) == 0;
        ck_assert_str_eq(to_a_neighbour, whole || acknowledged ? seen.after : seen.before);
        reopen((ff_store_desc){0});
        ck_assert_str_eq(contents(), to_a_neighbour);
        ck_assert_uint_eq(count_files("tmp"), 0);
        ck_assert(whole || writes[_i].run() == FF_OK);
        ck_assert_str_eq(contents(), seen.after);
    }
}
END_TEST

START_TEST(a_disk_that_fills_at_any_call_refuses_a_write_whole) {
    outcomes seen = rehearse(_i);
    bool filled = true;
    for (int calls = 0; filled; calls++) {
        start_afresh();
        plan_fault(DISK_FULL, calls);
        ff_code code = writes[_i].run();
        filled = fault_has_begun();
        plan_fault(NO_FAULT, 0);
        ck_assert(code == FF_OK || code == FF_ERR_DISK_FULL);
        const char *expected = code == FF_OK ? seen.after : seen.before;
        ck_assert_str_eq(contents(), expected);
        ck_assert_uint_eq(count_files("tmp"), 0);
        reopen((ff_store_desc){0});
        ck_assert_str_eq(contents(), expected);
        ck_assert(code == FF_OK || writes[_i].run() == FF_OK);
        ck_assert_str_eq(contents(), seen.after);
    }
}
END_TEST

START_TEST(a_kill_at_any_call_of_the_first_start_leaves_a_usable_directory) {
    for (int calls = 0, status = 1; status != 0; calls++) {
        ff_store_close(&store);
        remove_tree("");
        pid_t child = fork();
        if (child == 0) {
            ff_error error;
            plan_fault(KILLED, calls);
            _exit(!ff_store_open(&(ff_store_desc){DATA, .importer = "none"}, &store, &error));
        }
        ck_assert(child > 0 && waitpid(child, &status, 0) == child);
        ck_assert(status == 0 ? calls > 0 : WIFSIGNALED(status));
        store = open_store((ff_store_desc){0});
        ck_assert(put_new() == FF_OK && count_files("tmp") == 0);
    }
}
END_TEST

void ff_test_faults(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, a_kill_at_any_call_leaves_all_of_a_write_or_none, 0,
                        FF_COUNT(writes));
    tcase_add_loop_test(tests, a_disk_that_fills_at_any_call_refuses_a_write_whole, 0,
                        FF_COUNT(writes));
    tcase_add_test(tests, a_kill_at_any_call_of_the_first_start_leaves_a_usable_directory);
}

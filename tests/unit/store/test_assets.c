// Uploads, the importers that they start, their packs, and the directory's format.
#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/store/packs.h"
#include "tests/unit/store/workbench.h"

static const char *pack_path(const ff_recipe *recipe) {
    char name[FF_PACK_NAME_SIZE];
    ff_recipe_name(recipe, name);
    return text_of("packs/%s", name);
}

static void assert_file_is(const char *path, const char *expected) {
    ff_buffer content = read_file(path);
    assert_written(&content, expected);
}

START_TEST(an_upload_is_named_by_its_hash_and_imported_once) {
    // sha256sum of MODEL, and of that digest, a line break and the entry.
    static const char *const ids[] = {
        "8c87d6acd3a26f9caf685398e12b83de5bd6a3bb55ddc27926f35528ee4cc771",
        "5b0a62ca516a143c1e1e60761b583d1f25f031b15cb25d03592bcf2ef75f0c92"};
    static const char *const entries[] = {NULL, "dir/é.gltf"};
    for (size_t at = 0; at < 2 * FF_COUNT(ids); at++) {
        ff_upload_result result;
        ff_error error;
        ff_upload_desc desc = {.name = at % 2 ? "b.GLB" : NULL, .entry = entries[at / 2]};
        ck_assert_int_eq(try_upload(desc, MODEL, &result, &error), FF_OK);
        ck_assert_str_eq(result.id.text, ids[at / 2]);
        ck_assert(result.created == (at % 2 == 0));
    }
    ck_assert(ff_store_count(store).imports == 2 && count_files("tmp") == 0);
    assert_file_is(pack_path(&(ff_recipe){FF_RECIPE_ASSET, ids[0]}), "pack");

    ff_buffer json = {0};
    ff_error error;
    static const char *const names[] = {"", "dir/é.gltf"};
    size_t first = strcmp(ids[0], ids[1]) > 0;
    static const char page[] =
        "{'assets':[{'id':'%s','kind':'model','parts':['arm'],'joints':[],'name':'%s'}],'next':%s}";
    ck_assert(ff_store_list_assets(store, (ff_page){NULL, 1}, &json, &error));
    assert_written(&json, text_of(page, ids[first], names[first], text_of("'%s'", ids[first])));
    ck_assert(ff_store_list_assets(store, (ff_page){ids[first], 1}, &json, &error));
    assert_written(&json, text_of(page, ids[!first], names[!first], "null"));
}
END_TEST

static void *upload_slowly(void *result) {
    ff_error error;
    try_upload((ff_upload_desc){0}, "sleep 0.1; " MODEL, result, &error);
    return NULL;
}

START_TEST(equal_uploads_at_once_share_one_importer) {
    pthread_t threads[3];
    ff_upload_result results[FF_COUNT(threads)] = {0};
    for (size_t at = 0; at < FF_COUNT(threads); at++) {
        ck_assert_int_eq(pthread_create(&threads[at], NULL, upload_slowly, &results[at]), 0);
    }
    int created = 0;
    for (size_t at = 0; at < FF_COUNT(threads); at++) {
        pthread_join(threads[at], NULL);
        ck_assert_uint_eq(strlen(results[at].id.text), FF_ASSET_ID_LENGTH);
        created += results[at].created;
    }
    ck_assert(created == 1 && ff_store_count(store).imports == 1);
}
END_TEST

START_TEST(an_importer_that_fails_leaves_nothing) {
    static const struct {
        const char *upload;
        ff_code code;
        const char *words;
    } rows[] = {
        {"printf half >&4; kill -KILL $$", FF_ERR_BAD_ASSET, "signal SIGKILL"},
        {"exit 3", FF_ERR_BAD_ASSET, "exit status 3"},
        {"echo short; exit 65", FF_ERR_BAD_ASSET, "exit status 65"},
        {"echo '{\"kind\":'", FF_ERR_BAD_ASSET, "cannot describe"},
        {"exec sleep 60 >&- 2>&-", FF_ERR_DEADLINE, "within 1 seconds"},
    };
    ff_upload_result result;
    ff_error error;
    for (size_t at = 0; at < FF_COUNT(rows); at++) {
        reopen((ff_store_desc){.import_seconds = rows[at].code == FF_ERR_DEADLINE ? 1 : 0});
        ck_assert_int_ne(try_upload((ff_upload_desc){0}, rows[at].upload, &result, &error), FF_OK);
        assert_error(&error, rows[at].code, "", rows[at].words);
    }
    ff_store_interrupt(store);
    ck_assert_int_eq(try_upload((ff_upload_desc){0}, "exec sleep 60", &result, &error),
                     FF_ERR_BUSY);
    ck_assert_uint_eq(count_files("tmp") + count_files("assets") + count_files("packs"), 0);
}
END_TEST

static void *abandon_soon(void *abandoned) {
    nanosleep(&(struct timespec){.tv_nsec = 50L * 1000 * 1000}, NULL);
    *(atomic_bool *)abandoned = true;
    return NULL;
}

START_TEST(abandoning_ends_an_import) {
    atomic_bool abandoned = false;
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, abandon_soon, &abandoned), 0);
    ff_upload_desc desc = {.transient = _i, .abandoned = &abandoned};
    ff_upload_result result;
    ff_error error;
    ck_assert_int_ne(try_upload(desc, "exec sleep 60", &result, &error), FF_OK);
    pthread_join(thread, NULL);
    assert_error(&error, FF_ERR_BAD_REQUEST, "", "has left");
    ck_assert_uint_eq(count_files("tmp") + count_files("packs"), 0);
    ck_assert_uint_eq(ff_store_count(store).import_crashes, 0);
}
END_TEST

START_TEST(an_importer_gets_five_descriptors_and_no_secrets) {
    setenv("FARFRAME_TOKEN", "secret", 1);
    int inheritable = open("/dev/null", O_RDONLY);
    ck_assert_int_eq(dup2(inheritable, 9), 9);
    upload("[ -z \"$FARFRAME_TOKEN\" ] && ! true <&9 && ! echo >&3 && " MODEL);
    close(inheritable);
}
END_TEST

START_TEST(the_size_limit_allows_its_own_value_and_no_more) {
    ff_limits limits = FF_DEFAULT_LIMITS;
    limits.asset_bytes = strlen(MODEL);
    reopen((ff_store_desc){.limits = &limits});
    upload(MODEL);
    ff_upload_result result;
    ff_error error;
    ck_assert_int_eq(try_upload((ff_upload_desc){0}, MODEL " ", &result, &error), FF_ERR_TOO_LARGE);
    ck_assert_uint_eq(count_files("tmp"), 0);
}
END_TEST

START_TEST(an_asset_stays_while_a_stored_scene_uses_it) {
    ff_asset_id id = upload(MODEL);
    ff_store *other = open_store((ff_store_desc){0});
    static const char scene[] = "{'nodes':{'a':{'asset':'%s','parts':{'%s':{}}}}}";
    ck_assert_int_eq(try_put(other, "s", text_of(scene, id.text, "leg"), NULL),
                     FF_ERR_UNKNOWN_REFERENCE);
    ck_assert_int_eq(try_put(other, "s", text_of(scene, id.text, "arm"), NULL), FF_OK);
    ff_error error;
    ck_assert(!ff_store_delete_asset(store, id.text, &error));
    assert_error(&error, FF_ERR_IN_USE, "", "the scene 's'");

    ck_assert_int_eq(try_patch(other, "s", "{'nodes':{'a':{'shape':'box'}}}", NULL), FF_OK);
    ff_assert_ok(ff_store_delete_asset(store, id.text, &error), error);
    ck_assert_uint_eq(count_files("tmp") + count_files("assets") + count_files("packs"), 0);
    ck_assert_int_eq(try_put(other, "s", text_of(scene, id.text, "arm"), NULL),
                     FF_ERR_UNKNOWN_REFERENCE);
    const char *unknown[] = {id.text, "", "..", "../scenes", text_of("%s/..", id.text)};
    for (size_t at = 0; at < FF_COUNT(unknown); at++) {
        ck_assert(!ff_store_delete_asset(store, unknown[at], &error));
        ck_assert_int_eq(error.code, FF_ERR_NOT_FOUND);
    }
    ff_store_close(&other);
}
END_TEST

START_TEST(a_transient_asset_is_private_and_survives_another_daemons_start) {
    ff_upload *pending;
    ff_upload_result result;
    ff_buffer description = {0};
    ff_error error;
    ck_assert(ff_upload_create(store, &(ff_upload_desc){.transient = true}, &pending, &error) &&
              ff_upload_write(pending, (ff_bytes){(const uint8_t *)MODEL, strlen(MODEL)}, &error) &&
              ff_upload_finish(pending, &result, &description, &error));
    ff_store *other = open_store((ff_store_desc){0});
    ck_assert(count_files("assets") == 0 && count_files("packs") == 1);
    ck_assert(ff_store_describe_asset(store, result.id.text, &description, &error));
    ck_assert(!ff_store_describe_asset(other, result.id.text, &description, &error));
    const char *scene = text_of("{'nodes':{'a':{'asset':'%s'}}}", result.id.text);
    ck_assert_int_eq(try_put(store, "s", scene, NULL), FF_ERR_UNKNOWN_REFERENCE);
    ff_upload_destroy(&pending);
    ck_assert_uint_eq(count_files("tmp") + count_files("packs"), 0);
    ff_buffer_free(&description);
    ff_store_close(&other);
}
END_TEST

START_TEST(packs_are_rebuilt_and_only_spare_ones_grow_old) {
    ff_asset_id id = upload(MODEL);
    const ff_recipe recipes[] = {{FF_RECIPE_ASSET, id.text}, {FF_RECIPE_TEXT, id.text, "word"}};
    remove_tree("packs");
    ff_error error;
    int pins = -1;
    for (size_t at = 0; at < FF_COUNT(recipes); at++) {
        ff_assert_ok(ff_store_build_pack(store, &recipes[at], NULL, &pins, &error), error);
        assert_file_is(pack_path(&recipes[at]), "pack");
    }
    const ff_recipe orphan = {FF_RECIPE_ASSET, text_of("%064d", 0)};
    ck_assert(!ff_store_build_pack(store, &orphan, NULL, &pins, &error));
    ff_store_unpin(store, &pins);
    ck_assert_int_eq(error.code, FF_ERR_UNKNOWN_REFERENCE);
    write_file(pack_path(&orphan), (ff_bytes){0});
    reopen((ff_store_desc){0});
    ck_assert_uint_eq(count_files("packs"), 2);

    const struct timespec long_ago[2] = {{1, 0}, {1, 0}};
    for (size_t at = 0; at < FF_COUNT(recipes); at++) {
        utimensat(AT_FDCWD, text_of(DATA "/%s", pack_path(&recipes[at])), long_ago, 0);
    }
    reopen((ff_store_desc){0});
    ck_assert_uint_eq(count_files("packs"), 1);
    assert_file_is(pack_path(&recipes[0]), "pack");
}
END_TEST

START_TEST(a_directory_of_another_format_is_refused_untouched) {
    assert_file_is("format", "farframe store 1\n");
    ff_store_close(&store);
    remove_tree("scenes");
    static const char *const rows[][2] = {{"farframe store 2\n", "has format 2"},
                                          {"ext4\n", "not a farframe store"},
                                          {"", "not a farframe store"}};
    for (size_t at = 0; at < FF_COUNT(rows); at++) {
        write_file("format", (ff_bytes){(const uint8_t *)rows[at][0], strlen(rows[at][0])});
        ff_error error;
        ck_assert(!ff_store_open(&(ff_store_desc){DATA, .importer = "none"}, &store, &error));
        assert_error(&error, FF_ERR_UNSUPPORTED, "", rows[at][1]);
        assert_file_is("format", rows[at][0]);
        ck_assert(!store && access(DATA "/scenes", F_OK) != 0);
    }
}
END_TEST

void ff_test_assets(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, an_upload_is_named_by_its_hash_and_imported_once);
    tcase_add_test(tests, equal_uploads_at_once_share_one_importer);
    tcase_add_test(tests, an_importer_that_fails_leaves_nothing);
    tcase_add_loop_test(tests, abandoning_ends_an_import, 0, 2);
    tcase_add_test(tests, an_importer_gets_five_descriptors_and_no_secrets);
    tcase_add_test(tests, the_size_limit_allows_its_own_value_and_no_more);
    tcase_add_test(tests, an_asset_stays_while_a_stored_scene_uses_it);
    tcase_add_test(tests, a_transient_asset_is_private_and_survives_another_daemons_start);
    tcase_add_test(tests, packs_are_rebuilt_and_only_spare_ones_grow_old);
    tcase_add_test(tests, a_directory_of_another_format_is_refused_untouched);
}

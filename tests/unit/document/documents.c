#include "tests/unit/document/documents.h"

#include "protocol/record/record.h"

ff_limits limits;

void reset_limits(void) {
    limits = FF_DEFAULT_LIMITS;
}

static bool find_asset(void *context, const char *id, ff_arena *arena, ff_asset_facts *facts,
                       ff_error *error) {
    (void)context;
    (void)arena;
    static const char *const names[] = {"leg", "arm", "walk", "wave", "night", "steel"};
    *facts = (ff_asset_facts){
        (ff_asset_kind)(*id - '0'), {names, 2}, {names + 2, 2}, {names + 4, 1}, {names + 5, 1}};
    return facts->kind <= FF_ASSET_FONT || ff_fail(error, FF_ERR_NOT_FOUND, "no such asset");
}

static ff_scene *find_scene(void *context, const char *name, ff_error *error) {
    (void)context;
    if (strcmp(name, "hall") == 0) {
        return scene_of(HALL);
    }
    ff_error_set(error, FF_ERR_NOT_FOUND, "there is no scene \"%s\"", name);
    return NULL;
}

const ff_sources sources = {&limits, find_asset, NULL, find_scene};

ff_scene *try_scene(const ff_scene *scene, const char *text, ff_error *error) {
    cJSON *json = json_of("%s", text);
    ff_scene *made = scene ? ff_scene_patch(scene, json, &sources, error)
                           : ff_scene_parse(json, &sources, error);
    cJSON_Delete(json);
    return made;
}

ff_request *try_request(const char *text, ff_error *error) {
    cJSON *json = json_of("%s", text);
    ff_request *request = ff_request_parse(json, &sources, error);
    cJSON_Delete(json);
    return request;
}

void patch_scene(ff_scene **scene, const char *text) {
    ff_error error;
    ff_scene *patched = try_scene(*scene, text, &error);
    ff_assert_ok(patched, error);
    ff_scene_release(scene);
    *scene = patched;
}

ff_scene *scene_of(const char *text) {
    ff_scene *scene = NULL;
    patch_scene(&scene, text);
    return scene;
}

ff_request *request_of(const char *text) {
    ff_error error;
    ff_request *request = try_request(text, &error);
    ff_assert_ok(request, error);
    return request;
}

typedef struct {
    ff_entry_kind kind;
    const char *name;
    ff_entry *found;
} search;

static bool keep_match(void *context, ff_entry_kind kind, const char *name, ff_bytes record) {
    search *wanted = context;
    ff_error error;
    if (kind == wanted->kind && strcmp(name, wanted->name) == 0) {
        wanted->found = ff_record_read_entry(record, &error);
    }
    return true;
}

ff_entry *entry_of(const ff_scene *scene, ff_entry_kind kind, const char *name) {
    search wanted = {kind, name};
    ff_scene_diff(NULL, scene, keep_match, &wanted);
    ck_assert_ptr_nonnull(wanted.found);
    return wanted.found;
}

ff_entry *only_entry(ff_entry_kind kind, const char *text) {
    static const char *const frames[] = {"%s", "{'nodes':{'a':%s}}", "{'materials':{'a':%s}}",
                                         "{'lights':{'a':%s}}", "{'groups':{'a':%s}}"};
    ff_arena arena = {0};
    ff_scene *scene = scene_of(ff_arena_printf(&arena, frames[kind], text));
    ff_entry *entry = entry_of(scene, kind, kind == FF_ENTRY_SETTINGS ? "" : "a");
    ff_scene_release(&scene);
    ff_arena_free(&arena);
    return entry;
}

ff_view *view_of(const char *members) {
    ff_arena arena = {0};
    ff_request *request = request_of(ff_arena_printf(&arena, "{'scene':'hall',%s}", members));
    ff_error error;
    ff_view *view = ff_request_view(request, 0, &error);
    ff_assert_ok(view, error);
    ff_request_release(&request);
    ff_arena_free(&arena);
    return view;
}

static void assert_refused(bool is_request, const char *frame, const char *prefix,
                           const refusal *row) {
    ff_arena arena = {0};
    ff_error error;
    const char *text = ff_arena_printf(&arena, frame, row->text);
    ck_assert_msg(is_request ? !try_request(text, &error) : !try_scene(NULL, text, &error),
                  "accepted: %s", text);
    assert_error(&error, row->code, ff_arena_printf(&arena, "%s%s", prefix, row->pointer),
                 row->words);
    ff_arena_free(&arena);
}

void assert_scene_refused(const char *frame, const char *prefix, const refusal *row) {
    assert_refused(false, frame, prefix, row);
}

void assert_request_refused(const char *frame, const char *prefix, const refusal *row) {
    assert_refused(true, frame, prefix, row);
}

#define PICK(seed, choices) (choices)[ff_random(seed) % FF_COUNT(choices)]

cJSON *random_patch(uint64_t *seed) {
    static const char model[] = "{'asset':'" MODEL_ID "','parts':{'arm':{'scale':2}}}";
    static const char matrix[] = "{'matrix':" IDENTITY "}";
    static const char *const nodes[] = {"null",
                                        "{}",
                                        "{'shape':'box'}",
                                        model,
                                        matrix,
                                        "{'angles':[0,1,2]}",
                                        "{'rotation':[0,0,0,1],'scale':null}",
                                        "{'scale':3}",
                                        "{'parent':'n%d'}",
                                        "{'parent':'n%d'}",
                                        "{'parent':null}",
                                        "{'material':'m'}",
                                        "{'material':null}",
                                        "{'material':{'metallic':1}}",
                                        "{'material':{'roughness':0.%d}}"};
    static const char *const others[] = {"",
                                         "",
                                         "",
                                         ",'materials':{'m':{'metallic':1}}",
                                         ",'materials':{'m':{'metallic':null}}",
                                         ",'materials':{'m':null}",
                                         ",'materials':null",
                                         ",'lights':{'l':{'type':'point'}}",
                                         ",'lights':null",
                                         ",'up':'z'",
                                         ",'up':null"};
    enum { NAMES = 4, MOST_CHANGES = 3 };
    ff_buffer text = {0};
    uint32_t changes = ff_random(seed) % (MOST_CHANGES + 1);
    for (uint32_t at = 0; at < changes; at++) {
        ff_buffer_printf(&text, "%s'n%u':", at ? "," : "", at * NAMES + ff_random(seed) % NAMES);
        const char *node = PICK(seed, nodes);
        ff_buffer_printf(&text, node, (int)(ff_random(seed) % (NAMES * MOST_CHANGES)));
    }
    const char *other = PICK(seed, others);
    cJSON *patch = changes ? json_of("{'nodes':{%s}%s}", (char *)text.data, other)
                           : json_of("{'nodes':%s%s}", ff_random(seed) % 16 ? "{}" : "null", other);
    ff_buffer_free(&text);
    return patch;
}

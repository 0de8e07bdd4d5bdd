#include "server/store/scenes.h"

#include "server/store/hex.h"
#include "server/store/internal.h"
#include "server/store/scene_file.h"
#include "server/system/io.h"
#include "server/system/log.h"

#define ALPHANUMERIC "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

// A log is folded once it outweighs its snapshot, in bytes or in the time that it takes to apply.
// So the folding adds no more than a constant factor to each patch's cost.
enum { LEAST_LOG_BYTES = 256 << 10, SNAPSHOT_BYTES_A_SECOND = 4 << 20 };
static const double least_log_seconds = 1;

// A scene whose lock is held.
typedef struct {
    ff_store *store;
    const char *name;
    int lock;
    ff_scene_state state;
} held_scene;

typedef bool scene_writer(held_scene *held, const ff_scene_change *change,
                          ff_scene_receipt *receipt, ff_error *error);

bool ff_scene_name_check(const char *name, ff_error *error) {
    size_t length = strspn(name, ALPHANUMERIC "._-");
    return (strspn(name, ALPHANUMERIC) > 0 && length <= FF_SCENE_NAME_LENGTH && !name[length]) ||
           ff_fail(
               error, FF_ERR_INVALID_VALUE,
               "\"%.200s\" cannot name a scene: a name is up to %d ASCII letters, digits, dots, "
               "dashes and underscores, and begins with a letter or a digit",
               name, FF_SCENE_NAME_LENGTH);
}

static bool check_may_exist(const char *name, ff_error *error) {
    return ff_scene_name_check(name, error) ||
           ff_fail(error, FF_ERR_NOT_FOUND, "there is no scene \"%.200s\"", name);
}

static bool catch_up(held_scene *held, ff_error *error) {
    held->state = ff_scene_cache_get(&held->store->scenes, held->name);
    bool current = ff_scene_file_catch_up(&held->store->directory, held->name, &held->state, error);
    ff_scene_cache_set(&held->store->scenes, held->name, current ? &held->state : NULL);
    return current;
}

static void let_go(held_scene *held) {
    ff_close(&held->lock);
    ff_scene_release(&held->state.scene);
}

ff_scene *ff_store_peek_scene(ff_store *store, const char *name, ff_revision *revision) {
    ff_scene_state state = ff_scene_cache_get(&store->scenes, name);
    if (state.scene && ff_scene_file_matches(&store->directory, name, &state)) {
        *revision = state.revision;
    } else {
        ff_scene_release(&state.scene);
    }
    return state.scene;
}

bool ff_store_scene_is_at(ff_store *store, const char *name, const ff_revision *revision) {
    ff_revision latest;
    ff_scene *scene = ff_store_peek_scene(store, name, &latest);
    bool same = scene && strcmp(latest.text, revision->text) == 0;
    ff_scene_release(&scene);
    return same;
}

// Reading under the lock means that no reader sees a record whose flush may yet fail.
ff_scene *ff_store_get_scene(ff_store *store, const char *name, ff_revision *revision,
                             ff_error *error) {
    ff_scene *scene = ff_store_peek_scene(store, name, revision);
    held_scene held = {store, name, -1};
    if (!scene && check_may_exist(name, error) &&
        ff_lock_scene_to_read(&store->directory, name, &held.lock, error) &&
        catch_up(&held, error)) {
        scene = ff_scene_retain(held.state.scene);
        *revision = held.state.revision;
    }
    let_go(&held);
    return scene;
}

// RFC 9110's strong comparison: a weak tag matches nothing.
static bool lists_revision(const char *tags, const ff_revision *revision) {
    static const char separators[] = ", \t";
    for (const char *tag = tags; *(tag += strspn(tag, separators));) {
        size_t length = strcspn(tag, separators);
        size_t quotes = length >= 2 && tag[0] == '"' && tag[length - 1] == '"';
        if ((length == 1 && *tag == '*') ||
            (length - 2 * quotes == FF_REVISION_LENGTH &&
             memcmp(tag + quotes, revision->text, FF_REVISION_LENGTH) == 0)) {
            return true;
        }
        tag += length;
    }
    return false;
}

static bool check_match(const held_scene *held, const ff_scene_change *change, ff_error *error) {
    const ff_revision *revision = &held->state.revision;
    if (change->if_match && !lists_revision(change->if_match, revision)) {
        return ff_fail(error, FF_ERR_STALE_REVISION,
                       "the scene \"%s\" is at revision %s, which If-Match does not name",
                       held->name, revision->text);
    }
    return !change->if_none_match || !lists_revision(change->if_none_match, revision) ||
           ff_fail(error, FF_ERR_STALE_REVISION,
                   "the scene \"%s\" exists at revision %s, which If-None-Match rules out",
                   held->name, revision->text);
}

// Without a condition the old scene is not read, so a damaged one can be replaced or deleted.
static bool check_condition(held_scene *held, const ff_scene_change *change, ff_error *error) {
    return (!change->if_match && !change->if_none_match) ||
           (catch_up(held, error) && check_match(held, change, error));
}

static bool find_lasting_asset(void *store, const char *id, ff_arena *arena, ff_asset_facts *facts,
                               ff_error *error) {
    return ff_asset_is_transient(store, id)
               ? ff_fail(error, FF_ERR_NOT_FOUND, "there is no stored asset \"%s\"", id)
               : ff_store_find_asset(store, id, arena, facts, error);
}

static ff_sources sources_of(ff_store *store) {
    return (ff_sources){
        .limits = &store->limits, .find_asset = find_lasting_asset, .asset_context = store};
}

static bool put(held_scene *held, const ff_scene_change *change, ff_scene_receipt *receipt,
                ff_error *error) {
    ff_directory *directory = &held->store->directory;
    receipt->created = !ff_file_exists(directory, ff_scene_file_path(held->name).text);
    if (receipt->created && change->if_match) {
        return ff_fail(error, FF_ERR_STALE_REVISION,
                       "If-Match is set, but there is no scene \"%s\"", held->name);
    }
    if (!receipt->created && !check_condition(held, change, error)) {
        return false;
    }
    ff_sources sources = sources_of(held->store);
    ff_scene *scene = ff_scene_parse(change->json, &sources, error);
    bool stored = scene && ff_scene_file_replace(directory, held->name, &held->state,
                                                 &receipt->revision, scene, error);
    ff_scene_release(&scene);
    return stored;
}

static bool is_compaction_due(const ff_scene_state *state) {
    size_t scene_size = FF_MIN(ff_scene_size(state->scene), state->snapshot_size);
    double seconds_allowed = least_log_seconds + (double)scene_size / SNAPSHOT_BYTES_A_SECOND;
    return state->size >= state->retry_size &&
           (state->size - state->snapshot_size > scene_size + LEAST_LOG_BYTES ||
            state->patch_seconds > seconds_allowed);
}

// The patch is durable already, so a failure here only leaves the log long.
static void compact(held_scene *held) {
    ff_scene_state *state = &held->state;
    ff_error error;
    if (ff_scene_file_replace(&held->store->directory, held->name, state, &state->revision,
                              state->scene, &error)) {
        held->store->scene_compactions++;
    } else {
        state->retry_size = state->size + LEAST_LOG_BYTES;
        ff_log(FF_LOG_WARNING, "cannot compact a scene", FF_LOG_TEXT("scene", held->name),
               FF_LOG_FAILURE(&error));
    }
}

// A log is read without a look at any asset, so a patch that needed one becomes a snapshot. So does
// one that the log would renumber.
static bool record_patch(held_scene *held, const cJSON *json, const ff_revision *revision,
                         const ff_scene *scene, ff_error *error) {
    ff_directory *directory = &held->store->directory;
    if (held->state.renumbers || ff_scene_ids_needed_sources(held->state.scene, scene)) {
        return ff_scene_file_replace(directory, held->name, &held->state, revision, scene, error);
    }
    ff_buffer record = {0};
    ff_scene_log_patch(&record, revision, json);
    bool stored = record.failed ? ff_fail_memory(error)
                                : ff_scene_file_append(directory, held->name, &held->state,
                                                       ff_buffer_bytes(&record), scene, error);
    ff_buffer_free(&record);
    return stored;
}

static bool patch(held_scene *held, const ff_scene_change *change, ff_scene_receipt *receipt,
                  ff_error *error) {
    if (!catch_up(held, error) || !check_match(held, change, error)) {
        return false;
    }
    double start = ff_monotonic_seconds();
    ff_sources sources = sources_of(held->store);
    ff_scene *scene = ff_scene_patch(held->state.scene, change->json, &sources, error);
    if (!scene) {
        return false;
    }
    held->state.patch_seconds += ff_monotonic_seconds() - start;
    bool stored = ff_scene_warn_of_patch(held->state.scene, scene, &receipt->warnings, error) &&
                  record_patch(held, change->json, &receipt->revision, scene, error);
    ff_scene_release(&scene);
    if (stored && is_compaction_due(&held->state)) {
        compact(held);
    }
    return stored;
}

static bool write_scene(ff_store *store, const ff_scene_change *change, scene_writer *write,
                        ff_scene_receipt *receipt, ff_error *error) {
    held_scene held = {store, change->name, -1};
    *receipt = (ff_scene_receipt){0};
    bool written = ff_hex_random(receipt->revision.text, FF_REVISION_LENGTH, error) &&
                   ff_lock_scene_to_write(&store->directory, held.name, &held.lock, error) &&
                   write(&held, change, receipt, error);
    if (written) {
        ff_scene_cache_set(&store->scenes, held.name, &held.state);
        store->scene_writes++;
    }
    let_go(&held);
    return written;
}

bool ff_store_put_scene(ff_store *store, const ff_scene_change *change, ff_scene_receipt *receipt,
                        ff_error *error) {
    return ff_scene_name_check(change->name, error) &&
           write_scene(store, change, put, receipt, error);
}

bool ff_store_patch_scene(ff_store *store, const ff_scene_change *change, ff_scene_receipt *receipt,
                          ff_error *error) {
    return check_may_exist(change->name, error) &&
           write_scene(store, change, patch, receipt, error);
}

bool ff_store_delete_scene(ff_store *store, const ff_scene_change *change, ff_error *error) {
    held_scene held = {store, change->name, -1};
    bool deleted = check_may_exist(held.name, error) &&
                   ff_lock_scene_to_write(&store->directory, held.name, &held.lock, error) &&
                   check_condition(&held, change, error) &&
                   ff_scene_file_remove(&store->directory, held.name, error);
    if (deleted) {
        ff_scene_cache_set(&store->scenes, held.name, NULL);
        store->scene_writes++;
    }
    let_go(&held);
    return deleted;
}

static bool list_names(ff_store *store, ff_listing *listing, ff_error *error) {
    if (!ff_folder_list(&store->directory, FF_SCENES_FOLDER, listing, error)) {
        return false;
    }
    size_t kept = 0;
    for (size_t i = 0; i < listing->names.count; i++) {
        if (ff_scene_file_name(listing->names.items[i])) {
            listing->names.items[kept++] = listing->names.items[i];
        }
    }
    listing->names.count = kept;
    return true;
}

bool ff_store_list_scenes(ff_store *store, ff_page page, ff_buffer *json, ff_error *error) {
    ff_listing listing = {0};
    if (!list_names(store, &listing, error)) {
        ff_listing_free(&listing);
        return false;
    }
    size_t first = ff_listing_seek(&listing, page.after);
    size_t end = first + FF_MIN(page.limit, listing.names.count - first);
    const char *last = page.after;
    ff_json_writer writer = {json};
    ff_json_begin_object(&writer, NULL);
    ff_json_begin_array(&writer, "scenes");
    for (size_t i = first; i < end; i++) {
        last = listing.names.items[i];
        ff_json_begin_object(&writer, NULL);
        ff_json_string(&writer, "name", last);
        ff_json_end_object(&writer);
    }
    ff_json_end_array(&writer);
    ff_json_string(&writer, "next", end < listing.names.count ? last : NULL);
    ff_json_end_object(&writer);
    ff_listing_free(&listing);
    return !json->failed || ff_fail_memory(error);
}

// A file that never spells the id is not parsed.
static bool check_unused_by(ff_store *store, const char *name, const char *id, ff_error *error) {
    ff_buffer content = {0};
    bool readable = ff_file_read(&store->directory, ff_scene_file_path(name).text, &content, error);
    bool mentions = readable && memmem(content.data, content.size, id, FF_ASSET_ID_LENGTH);
    ff_buffer_free(&content);
    if (!mentions) {
        return readable;
    }
    ff_revision revision;
    ff_scene *scene = ff_store_get_scene(store, name, &revision, error);
    bool unused =
        scene && (!ff_scene_uses_asset(scene, id) ||
                  ff_fail(error, FF_ERR_IN_USE, "the scene \"%s\" uses asset %s", name, id));
    ff_scene_release(&scene);
    return unused;
}

bool ff_scenes_check_unused(ff_store *store, const char *id, ff_error *error) {
    ff_listing listing = {0};
    bool unused = list_names(store, &listing, error);
    for (size_t i = 0; unused && i < listing.names.count; i++) {
        unused = check_unused_by(store, listing.names.items[i], id, error);
    }
    ff_listing_free(&listing);
    return unused;
}

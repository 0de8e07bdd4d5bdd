#include "server/store/scenes.h"

#include "server/store/internal.h"
#include "server/system/hex.h"
#include "server/system/io.h"
#include "server/system/log.h"

#define ALPHANUMERIC "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

// A log is folded once it outweighs its snapshot, in bytes or in the time that it takes to apply.
// So the folding adds no more than a constant factor to each patch's cost.
enum { LEAST_LOG_BYTES = 256 << 10, SNAPSHOT_BYTES_A_SECOND = 4 << 20 };
static const double least_log_seconds = 1;

// A bucket is asked about a scene that streams show at most this often.
static const double polling_seconds = 1;
// A write that other daemons keep overtaking is given up after so long.
static const double writing_seconds = 30;

typedef bool scene_writer(ff_held_scene *held, const void *order, ff_scene_receipt *receipt,
                          ff_error *error);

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

static bool catch_up(ff_held_scene *held, ff_error *error) {
    held->state = ff_scene_cache_get(&held->store->scenes, held->name);
    bool current = held->store->storage->catch_up(held, error);
    if (current || error->code != FF_ERR_BUSY) {
        ff_scene_cache_set(&held->store->scenes, held->name, current ? &held->state : NULL);
    }
    return current;
}

static void let_go(ff_held_scene *held) {
    ff_close(&held->lock);
    if (held->store->storage->let_go) {
        held->store->storage->let_go(held);
    }
    ff_scene_release(&held->state.scene);
}

// From memory, if it was the latest within so many seconds.
static ff_scene *recall(ff_store *store, const char *name, double seconds, ff_revision *revision) {
    ff_scene_state state = ff_scene_cache_get(&store->scenes, name);
    if (state.scene && store->storage->is_current(store, name, &state, seconds)) {
        *revision = state.revision;
    } else {
        ff_scene_release(&state.scene);
    }
    return state.scene;
}

ff_scene *ff_store_peek_scene(ff_store *store, const char *name, ff_revision *revision) {
    return recall(store, name, 0, revision);
}

ff_scene *ff_store_recall_scene(ff_store *store, const char *name, ff_revision *revision) {
    return recall(store, name, INFINITY, revision);
}

bool ff_store_scene_is_at(ff_store *store, const char *name, const ff_revision *revision) {
    ff_revision latest;
    ff_scene *scene = recall(store, name, polling_seconds, &latest);
    bool same = scene && strcmp(latest.text, revision->text) == 0;
    ff_scene_release(&scene);
    return same;
}

// Reading under the lock means that no reader sees a record whose flush may yet fail. Those that
// wait for the lock share any look at a bucket that began after they did.
ff_scene *ff_store_get_scene(ff_store *store, const char *name, ff_revision *revision,
                             ff_error *error) {
    const double start = ff_monotonic_seconds();
    ff_scene *scene = ff_store_peek_scene(store, name, revision);
    ff_held_scene held = {store, name, -1};
    if (!scene && check_may_exist(name, error) &&
        ff_lock_scene_to_read(&store->directory, name, &held.lock, error) &&
        !(scene = recall(store, name, ff_monotonic_seconds() - start, revision)) &&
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

static bool check_match(const ff_held_scene *held, const ff_scene_change *change, ff_error *error) {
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
static bool check_condition(ff_held_scene *held, const ff_scene_change *change, ff_error *error) {
    return (!change->if_match && !change->if_none_match) ||
           (catch_up(held, error) && check_match(held, change, error));
}

static bool claim_asset(void *context, const char *id, ff_arena *arena, ff_asset_facts *facts,
                        ff_error *error) {
    ff_held_scene *held = context;
    if (!ff_is_asset_id(id) || ff_asset_is_transient(held->store, id)) {
        return ff_fail(error, FF_ERR_NOT_FOUND, "there is no stored asset \"%s\"", id);
    }
    return held->store->storage->claim_asset(held, id, error) &&
           ff_asset_read_facts(held->store, id, arena, facts, error);
}

static ff_sources sources_of(ff_held_scene *held) {
    return (ff_sources){
        .limits = &held->store->limits, .find_asset = claim_asset, .asset_context = held};
}

static bool put(ff_held_scene *held, const void *order, ff_scene_receipt *receipt,
                ff_error *error) {
    const ff_scene_change *change = order;
    receipt->created = !held->exists;
    if (receipt->created && change->if_match) {
        return ff_fail(error, FF_ERR_STALE_REVISION,
                       "If-Match is set, but there is no scene \"%s\"", held->name);
    }
    if (!receipt->created && !check_condition(held, change, error)) {
        return false;
    }
    ff_sources sources = sources_of(held);
    ff_scene *scene = ff_scene_parse(change->json, &sources, error);
    bool stored = scene && held->store->storage->replace(held, &receipt->revision, scene, error);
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
static void compact(ff_held_scene *held) {
    ff_scene_state *state = &held->state;
    ff_error error;
    if (held->store->storage->replace(held, &state->revision, state->scene, &error)) {
        held->store->scene_compactions++;
    } else if (!held->overtaken) {
        state->retry_size = state->size + LEAST_LOG_BYTES;
        ff_log(FF_LOG_WARNING, "cannot compact a scene", FF_LOG_TEXT("scene", held->name),
               FF_LOG_FAILURE(&error));
    }
}

// A log is read without a look at any asset, so a patch that needed one becomes a snapshot. So does
// one that the log would renumber.
static bool record_patch(ff_held_scene *held, const cJSON *json, const ff_revision *revision,
                         const ff_scene *scene, ff_error *error) {
    const ff_storage *storage = held->store->storage;
    if (held->state.renumbers || ff_scene_ids_needed_sources(held->state.scene, scene)) {
        return storage->replace(held, revision, scene, error);
    }
    ff_buffer record = {0};
    ff_scene_log_patch(&record, revision, json);
    bool stored = record.failed ? ff_fail_memory(error)
                                : storage->append(held, ff_buffer_bytes(&record), scene, error);
    ff_buffer_free(&record);
    return stored;
}

static bool patch(ff_held_scene *held, const void *order, ff_scene_receipt *receipt,
                  ff_error *error) {
    const ff_scene_change *change = order;
    if (!catch_up(held, error) || !check_match(held, change, error)) {
        return false;
    }
    double start = ff_monotonic_seconds();
    ff_sources sources = sources_of(held);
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

static bool remove_scene(ff_held_scene *held, const void *change, ff_scene_receipt *receipt,
                         ff_error *error) {
    (void)receipt;
    bool removed =
        check_condition(held, change, error) && held->store->storage->remove(held, error);
    ff_scene_release(&held->state.scene);
    return removed;
}

typedef struct {
    const ff_revision *revision;
    const ff_scene *scene;
} adoption;

static bool adopt(ff_held_scene *held, const void *order, ff_scene_receipt *receipt,
                  ff_error *error) {
    const adoption *given = order;
    receipt->created = !held->exists;
    if (receipt->created) {
        return held->store->storage->replace(held, given->revision, given->scene, error);
    }
    return catch_up(held, error) &&
           (strcmp(held->state.revision.text, given->revision->text) == 0 ||
            ff_fail(error, FF_ERR_STALE_REVISION,
                    "both stores have a scene \"%s\", at different revisions: delete the one that "
                    "is to go",
                    held->name));
}

static bool write_scene(ff_store *store, const char *name, scene_writer *write, const void *order,
                        ff_scene_receipt *receipt, ff_error *error) {
    const double end = ff_monotonic_seconds() + writing_seconds;
    for (int try = 0;; try++) {
        ff_held_scene held = {store, name, -1};
        *receipt = (ff_scene_receipt){0};
        bool written = ff_hex_random(receipt->revision.text, FF_REVISION_LENGTH, error) &&
                       ff_lock_scene_to_write(&store->directory, name, &held.lock, error) &&
                       store->storage->begin_write(&held, error) &&
                       write(&held, order, receipt, error);
        if (written) {
            ff_scene_cache_set(&store->scenes, name, held.state.scene ? &held.state : NULL);
            store->scene_writes++;
        }
        let_go(&held);
        if (written || !held.overtaken || ff_monotonic_seconds() > end) {
            return written;
        }
        ff_back_off(FF_MIN(try, 2));
    }
}

bool ff_store_put_scene(ff_store *store, const ff_scene_change *change, ff_scene_receipt *receipt,
                        ff_error *error) {
    return ff_scene_name_check(change->name, error) &&
           write_scene(store, change->name, put, change, receipt, error);
}

bool ff_store_patch_scene(ff_store *store, const ff_scene_change *change, ff_scene_receipt *receipt,
                          ff_error *error) {
    return check_may_exist(change->name, error) &&
           write_scene(store, change->name, patch, change, receipt, error);
}

bool ff_store_delete_scene(ff_store *store, const ff_scene_change *change, ff_error *error) {
    ff_scene_receipt receipt;
    return check_may_exist(change->name, error) &&
           write_scene(store, change->name, remove_scene, change, &receipt, error);
}

bool ff_scene_adopt(ff_store *store, const char *name, const ff_revision *revision,
                    const ff_scene *scene, bool *created, ff_error *error) {
    ff_scene_receipt receipt;
    bool adopted = write_scene(store, name, adopt, &(adoption){revision, scene}, &receipt, error);
    *created = adopted && receipt.created;
    return adopted;
}

bool ff_store_list_scenes(ff_store *store, ff_page page, ff_buffer *json, ff_error *error) {
    ff_listing listing = {0};
    if (!store->storage->list_scenes(store, page, &listing, error)) {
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
    bool readable = store->storage->read_scene(store, name, &content, error);
    bool mentions = readable && memmem(content.data, content.size, id, FF_ASSET_ID_LENGTH);
    ff_buffer_free(&content);
    if (!mentions) {
        return readable || error->code == FF_ERR_NOT_FOUND;
    }
    ff_revision revision;
    ff_scene *scene = ff_store_get_scene(store, name, &revision, error);
    bool unused =
        scene ? !ff_scene_uses_asset(scene, id) ||
                    ff_fail(error, FF_ERR_IN_USE, "the scene \"%s\" uses asset %s", name, id)
              : error->code == FF_ERR_NOT_FOUND;
    ff_scene_release(&scene);
    return unused;
}

bool ff_scenes_check_unused(ff_store *store, const char *id, ff_error *error) {
    ff_listing listing = {0};
    bool unused = store->storage->list_scenes(store, FF_WHOLE_LISTING, &listing, error);
    for (size_t i = 0; unused && i < listing.names.count; i++) {
        unused = check_unused_by(store, listing.names.items[i], id, error);
    }
    ff_listing_free(&listing);
    return unused;
}

#include "protocol/document/numbering.h"

#include <stdio.h>
#include <stdlib.h>

#include "protocol/document/scene_parts.h"
#include "protocol/ids/set.h"
#include "protocol/record/record.h"

// One more than the largest id that a 16-bit PNG holds, and than the largest of all.
static const uint64_t narrow_end = (uint64_t)UINT16_MAX + 1;
static const uint64_t wide_end = (uint64_t)UINT32_MAX + 1;

#define ID_KEY(id) id_key((char[sizeof "4294967295"]){0}, id)

static ff_key id_key(char *digits, uint32_t id) {
    snprintf(digits, sizeof "4294967295", "%u", id);
    return ff_key_of(0, digits);
}

static const ff_leaf *find_node(const ff_scene *scene, const char *name) {
    return ff_trie_find(scene->entries, ff_key_of(FF_ENTRY_NODE, name));
}

static const ff_leaf *find_holder(const ff_scene *scene, uint32_t id) {
    return ff_trie_find(scene->numbering.holders, ID_KEY(id));
}

static uint32_t promised_id(const ff_scene *scene, ff_key node) {
    const ff_leaf *promise = ff_trie_find(scene->numbering.promised, node);
    return promise ? (uint32_t)promise->number : 0;
}

// Inheriting an id does not count, for a patch can end that without naming the node.
static bool needs_id(const ff_leaf *node) {
    return node->ids.has_content && !node->ids.own;
}

static bool put_counted(ff_scene *scene, ff_trie **trie, const ff_leaf *leaf) {
    const ff_leaf *old = ff_trie_find(*trie, leaf->key);
    scene->memory += ff_leaf_memory(leaf) - (old ? ff_leaf_memory(old) : 0);
    return ff_trie_put(trie, leaf, scene->meter);
}

static bool remove_counted(ff_scene *scene, ff_trie **trie, ff_key key) {
    const ff_leaf *old = ff_trie_find(*trie, key);
    scene->memory -= old ? ff_leaf_memory(old) : 0;
    return ff_trie_remove(trie, key);
}

static bool release(ff_scene *scene, uint32_t id) {
    return !id || remove_counted(scene, &scene->numbering.holders, ID_KEY(id));
}

// Frees `node`, unless another trie has it too.
static bool write_id(ff_scene *scene, const ff_leaf *node, uint32_t id) {
    if (node->ids.automatic == id) {
        return true;
    }
    ff_error error;
    ff_entry *entry = ff_record_read_entry(node->record, &error);
    if (!entry) {
        return false;
    }
    ((ff_node *)entry->node)->automatic_id = id;
    ff_buffer record = {0};
    ff_record_write_entry(&record, entry);
    ff_leaf numbered = {.key = node->key,
                        .number = node->number,
                        .instances = node->instances,
                        .ids = node->ids,
                        .text = node->text,
                        .text_size = node->text_size,
                        .record = ff_buffer_bytes(&record),
                        .uses = node->uses};
    numbered.ids.automatic = id;
    bool written = !record.failed && put_counted(scene, &scene->entries, &numbered);
    ff_buffer_free(&record);
    free(entry);
    return written;
}

// Gives the id to the node of that name or, if there is none, promises it.
static bool give(ff_scene *scene, const char *name, uint32_t id) {
    ff_leaf holder = {.key = ID_KEY(id), .number = id, .text = name, .text_size = strlen(name)};
    if (!put_counted(scene, &scene->numbering.holders, &holder)) {
        return false;
    }
    const ff_leaf *node = find_node(scene, name);
    return node ? write_id(scene, node, id)
                : put_counted(scene, &scene->numbering.promised,
                              &(ff_leaf){.key = ff_key_of(FF_ENTRY_NODE, name), .number = id});
}

static bool is_reserved(const ff_scene *scene, uint32_t id) {
    return ff_trie_find(scene->numbering.reserved, ID_KEY(id)) != NULL;
}

static bool reserve(ff_scene *scene, uint32_t id) {
    scene->numbering.has_history = true;
    return is_reserved(scene, id) || put_counted(scene, &scene->numbering.reserved,
                                                 &(ff_leaf){.key = ID_KEY(id), .number = id});
}

static bool reserve_too(void *scene, const ff_leaf *before, const ff_leaf *leaf) {
    return before || reserve(scene, (uint32_t)leaf->number);
}

bool ff_reserve_ids(ff_scene *scene, ff_uint32s ids) {
    bool reserved = true;
    for (size_t at = 0; reserved && at < ids.count; at++) {
        reserved = reserve(scene, ids.items[at]);
    }
    return reserved;
}

static void add_given_ids(ff_id_set *set, const ff_leaf *leaf) {
    if (leaf->ids.own) {
        ff_id_set_add(set, leaf->ids.own);
    }
    if (!leaf->ids.gives_more) {
        return;
    }
    ff_error error;
    ff_entry *entry = ff_record_read_entry(leaf->record, &error);
    if (!entry) {
        set->failed = true;
        return;
    }
    ff_id_set_add_node(set, entry->node);
    if (entry->node->mesh) {
        ff_id_set_add_list(set, entry->node->mesh->ids);
    }
    free(entry);
}

static bool add_used_id(void *set, const ff_leaf *before, const ff_leaf *leaf) {
    (void)before;
    if (leaf->key.sort == FF_ENTRY_NODE) {
        add_given_ids(set, leaf);
    }
    return true;
}

static bool add_held_id(void *set, const ff_leaf *before, const ff_leaf *holder) {
    if (!before) {
        ff_id_set_add(set, (uint32_t)holder->number);
    }
    return true;
}

// Finding a range takes a look at every node, so it must last for a share of them.
static bool is_wide_enough(const ff_scene *scene, uint64_t first, uint64_t end) {
    enum { NODES_AN_ID = 256 };
    return end > first + scene->counts[FF_ENTRY_NODE] / NODES_AN_ID;
}

// Sets the range to the first gap in the ascending `used` from `first` on and below `end`.
static bool take_gap(ff_scene *scene, ff_uint32s used, uint64_t first, uint64_t end) {
    for (size_t at = 0; at <= used.count && first < end; at++) {
        uint64_t stop = at < used.count ? FF_MIN(used.items[at], end) : end;
        if (is_wide_enough(scene, first, stop)) {
            scene->numbering.next = first;
            scene->numbering.end = stop;
            return true;
        }
        first = FF_MAX(first, stop + 1);
    }
    return false;
}

// Other views still show the ids of `before`, which may be NULL.
static bool list_taken(const ff_scene *scene, const ff_scene *before, ff_arena *arena,
                       ff_uint32s *taken) {
    ff_id_set set = {0};
    ff_trie_diff(NULL, scene->entries, add_used_id, &set);
    ff_trie_diff(NULL, scene->numbering.holders, add_held_id, &set);
    ff_trie_diff(NULL, scene->numbering.reserved, add_held_id, &set);
    ff_trie_diff(NULL, before ? before->numbering.holders : NULL, add_held_id, &set);
    return ff_id_set_finish(&set, arena, taken);
}

// Ids rise, so that a removed node's is not seen again soon. They start again where they would
// outgrow a PNG, so that nodes may come and go for ever.
static bool renew_range(ff_scene *scene, const ff_scene *before) {
    ff_numbering *numbering = &scene->numbering;
    ff_arena arena = {0};
    ff_uint32s used;
    bool renewed = list_taken(scene, before, &arena, &used) &&
                   (take_gap(scene, used, FF_MAX(numbering->end, 1), narrow_end) ||
                    take_gap(scene, used, 1, narrow_end) || take_gap(scene, used, 1, wide_end));
    ff_arena_free(&arena);
    return renewed;
}

static void exclude_from_range(ff_scene *scene, uint64_t id) {
    ff_numbering *numbering = &scene->numbering;
    if (id < numbering->next || id >= numbering->end) {
        return;
    }
    if (is_wide_enough(scene, numbering->next, id)) {
        numbering->end = id;
    } else {
        numbering->next = id + 1;
    }
}

static bool give_new(ff_scene *scene, const ff_scene *before, const char *name) {
    ff_numbering *numbering = &scene->numbering;
    return (numbering->next < numbering->end || renew_range(scene, before)) &&
           give(scene, name, (uint32_t)numbering->next++);
}

// Notes in `known` what it finds on the way up, so that no step is taken twice.
static bool find_inheritance(const ff_scene *scene, const ff_leaf *node, ff_map *known,
                             bool *inherits) {
    static bool answers[] = {false, true};
    const ff_leaf *top = ff_parent_of(scene, node);
    const ff_leaf *first = top;
    bool *answer = NULL;
    while (top && !top->ids.own && !(answer = ff_map_get(known, FF_KEY(top->key.name)))) {
        top = ff_parent_of(scene, top);
    }
    *inherits = answer ? *answer : top != NULL;
    for (const ff_leaf *step = first; step != top; step = ff_parent_of(scene, step)) {
        if (!ff_map_put(known, FF_KEY(step->key.name), &answers[*inherits])) {
            return false;
        }
    }
    return true;
}

static int compare_names(const void *a, const void *b) {
    return strcmp((*(const ff_leaf *const *)a)->key.name, (*(const ff_leaf *const *)b)->key.name);
}

static void sort_by_name(ff_leaves *leaves) {
    if (leaves->count) {
        qsort(leaves->items, leaves->count, sizeof *leaves->items, compare_names);
    }
}

// The lowest id after `latest` that is not in `taken`, whose front is used up on the way.
static uint32_t next_free(uint32_t latest, ff_uint32s *taken) {
    uint32_t id = latest + 1;
    for (; taken->count > 0 && taken->items[0] <= id; taken->items++, taken->count--) {
        id += taken->items[0] == id;
    }
    return id;
}

// The nodes that inherit an id come last, since theirs does not show.
static bool give_lowest(ff_scene *scene, const ff_leaves *nodes, ff_uint32s taken) {
    ff_leaves heirs = {0};
    ff_map known = {0};
    uint32_t latest = 0;
    bool given = true;
    for (size_t at = 0; given && at < nodes->count; at++) {
        const ff_leaf *node = nodes->items[at];
        bool inherits;
        if (needs_id(node) && !node->ids.automatic) {
            given = find_inheritance(scene, node, &known, &inherits) &&
                    (inherits ? ff_leaves_add(&heirs, node)
                              : give(scene, node->key.name, latest = next_free(latest, &taken)));
        }
    }
    for (size_t at = 0; given && at < heirs.count; at++) {
        given = give(scene, heirs.items[at]->key.name, latest = next_free(latest, &taken));
    }
    ff_map_free(&known);
    free(heirs.items);
    return given;
}

static int compare_ids(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

// Nodes that come later take ids above these, as they would in the scene that was copied.
static bool give_wanted(ff_scene *scene, ff_leaves *nodes, ff_uint32s taken) {
    for (size_t at = 0; at < nodes->count; at++) {
        const ff_leaf *node = nodes->items[at];
        uint32_t id = needs_id(node) ? node->ids.wanted : 0;
        if (!id || find_holder(scene, id) ||
            (taken.count && bsearch(&id, taken.items, taken.count, sizeof id, compare_ids))) {
            continue;
        }
        if (!give(scene, node->key.name, id)) {
            return false;
        }
        nodes->items[at] = find_node(scene, find_holder(scene, id)->text);
        scene->numbering.end = FF_MAX(scene->numbering.end, (uint64_t)id + 1);
    }
    return true;
}

bool ff_number_document(ff_scene *scene) {
    ff_arena arena = {0};
    ff_uint32s taken;
    ff_leaves nodes = {0};
    bool numbered = list_taken(scene, NULL, &arena, &taken) &&
                    ff_list_entries(scene->entries, FF_ENTRY_NODE, &nodes);
    sort_by_name(&nodes);
    numbered = numbered && give_wanted(scene, &nodes, taken) &&
               (!scene->numbering.holders || list_taken(scene, NULL, &arena, &taken)) &&
               give_lowest(scene, &nodes, taken) && renew_range(scene, NULL);
    free(nodes.items);
    ff_arena_free(&arena);
    return numbered;
}

typedef struct {
    ff_scene *scene;
    const ff_scene *before;
    ff_id_set given;   // by the nodes that changed
    ff_leaves unknown; // nodes that need an id, and had none before
} changes;

static bool note_change(void *context, const ff_leaf *old, const ff_leaf *node) {
    changes *found = context;
    ff_scene *scene = found->scene;
    if ((node ? node : old)->key.sort != FF_ENTRY_NODE) {
        return true;
    }
    if (!node) {
        scene->numbering.has_history = true;
        return release(scene, old->ids.automatic);
    }
    uint32_t id = old ? old->ids.automatic : promised_id(scene, node->key);
    bool relabelled =
        !old || old->ids.own != node->ids.own || old->ids.gives_more || node->ids.gives_more;
    if (relabelled) {
        add_given_ids(&found->given, node);
    }
    scene->numbering.has_history |= relabelled || old->ids.has_content != node->ids.has_content ||
                                    old->ids.wanted != node->ids.wanted ||
                                    !ff_has_same_parent(old, node);
    if (!old && !remove_counted(scene, &scene->numbering.promised, node->key)) {
        return false;
    }
    return id || !needs_id(node) ? write_id(scene, node, id) : ff_leaves_add(&found->unknown, node);
}

// A node that is given its own automatic id holds on to it.
static bool make_way(changes *found, ff_uint32s given) {
    ff_scene *scene = found->scene;
    for (size_t at = 0; at < given.count; at++) {
        exclude_from_range(scene, given.items[at]);
    }
    for (size_t at = 0; at < given.count; at++) {
        const ff_leaf *holder = find_holder(found->before, given.items[at]);
        const ff_leaf *node = holder ? find_node(scene, holder->text) : NULL;
        if (holder && find_holder(scene, given.items[at]) &&
            !(node && node->ids.own == given.items[at]) &&
            !(release(scene, given.items[at]) && give_new(scene, found->before, holder->text))) {
            return false;
        }
    }
    return true;
}

// A node that comes with an id, as from a stored scene into a stream, keeps it if it is free.
static bool number_unknown(changes *found) {
    ff_scene *scene = found->scene;
    ff_leaves *nodes = &found->unknown;
    sort_by_name(nodes);
    size_t left = 0;
    for (size_t at = 0; at < nodes->count; at++) {
        const ff_leaf *node = nodes->items[at];
        uint32_t id = node->ids.automatic;
        if (!id || find_holder(scene, id) || is_reserved(scene, id)) {
            nodes->items[left++] = node;
        } else if (give(scene, node->key.name, id)) {
            exclude_from_range(scene, id);
        } else {
            return false;
        }
    }
    for (size_t at = 0; at < left; at++) {
        if (!give_new(scene, found->before, nodes->items[at]->key.name)) {
            return false;
        }
    }
    return true;
}

bool ff_number_changes(ff_scene *scene, const ff_scene *before) {
    changes found = {scene, before};
    ff_trie *entries = ff_trie_retain(scene->entries); // keeps the visited leaves alive
    bool numbered = ff_trie_diff(before->entries, entries, note_change, &found);
    ff_trie_diff(before->numbering.reserved, scene->numbering.reserved, add_held_id, &found.given);
    ff_arena arena = {0};
    ff_uint32s given;
    numbered = ff_id_set_finish(&found.given, &arena, &given) && numbered &&
               make_way(&found, given) && number_unknown(&found);
    ff_arena_free(&arena);
    free(found.unknown.items);
    ff_trie_release(entries);
    return numbered;
}

// Takes `made` over.
static bool replace_if(bool sound, ff_scene **scene, ff_scene *made) {
    ff_scene_release(sound ? scene : &made);
    *scene = sound ? made : *scene;
    return sound;
}

static bool count_memory(void *memory, const ff_leaf *before, const ff_leaf *after) {
    *(size_t *)memory += after ? ff_leaf_memory(after) : 0;
    *(size_t *)memory -= before ? ff_leaf_memory(before) : 0;
    return true;
}

static void replace_trie(ff_scene *scene, ff_trie **trie, ff_trie *other) {
    ff_trie_diff(*trie, other, count_memory, &scene->memory);
    ff_trie_release(*trie);
    *trie = ff_trie_retain(other);
}

bool ff_keep_ids(ff_scene **scene, const ff_scene *before) {
    ff_scene *made = ff_scene_fork(*scene);
    if (!made) {
        return false;
    }
    replace_trie(made, &made->numbering.holders, before->numbering.holders);
    replace_trie(made, &made->numbering.promised, before->numbering.promised);
    made->numbering.next = before->numbering.next;
    made->numbering.end = before->numbering.end;
    bool kept =
        ff_trie_diff((*scene)->numbering.reserved, before->numbering.reserved, reserve_too, made) &&
        ff_number_changes(made, before);
    return replace_if(kept, scene, made);
}

static bool share_id(void *context, const ff_leaf *before, const ff_leaf *holder) {
    (void)before;
    ff_scene *scene = context;
    if (!holder) {
        return true;
    }
    const ff_leaf *node = find_node(scene, holder->text);
    uint32_t old =
        node ? node->ids.automatic : promised_id(scene, ff_key_of(FF_ENTRY_NODE, holder->text));
    return release(scene, old) && give(scene, holder->text, (uint32_t)holder->number);
}

static bool note_added(void *added, const ff_leaf *before, const ff_leaf *after) {
    return before || after->key.sort != FF_ENTRY_NODE ||
           ff_trie_find(*(ff_trie **)added, after->key) ||
           ff_trie_put(added, &(ff_leaf){.key = after->key}, NULL);
}

bool ff_share_ids(ff_scene **scene, const ff_scene *patched, ff_trie **added) {
    const ff_numbering *old = &(*scene)->numbering;
    const ff_numbering *now = &patched->numbering;
    if (!ff_trie_diff((*scene)->entries, patched->entries, note_added, added)) {
        return false;
    }
    if (old->next == now->next && old->end == now->end && old->reserved == now->reserved) {
        return true;
    }
    ff_scene *made = ff_scene_fork(*scene);
    if (!made) {
        return false;
    }
    made->numbering.next = now->next;
    made->numbering.end = now->end;
    replace_trie(made, &made->numbering.reserved, now->reserved);
    return replace_if(ff_trie_diff(old->holders, now->holders, share_id, made), scene, made);
}

static bool drop_promise(void *scene, const ff_leaf *added, const ff_leaf *promise) {
    return added || (release(scene, (uint32_t)promise->number) &&
                     remove_counted(scene, &((ff_scene *)scene)->numbering.promised, promise->key));
}

bool ff_drop_promises(ff_scene **scene, const ff_trie *added) {
    const ff_trie *promised = (*scene)->numbering.promised;
    if (!promised) {
        return true;
    }
    ff_scene *made = ff_scene_fork(*scene);
    return made && replace_if(ff_trie_diff(added, promised, drop_promise, made), scene, made);
}

bool ff_scene_ids_have_history(const ff_scene *scene) {
    return scene->numbering.has_history;
}

bool ff_scene_ids_needed_sources(const ff_scene *before, const ff_scene *after) {
    return before->numbering.reserved != after->numbering.reserved;
}

static void write_reserved(const ff_scene *scene, ff_json_writer *json) {
    ff_id_set set = {0};
    ff_trie_diff(NULL, scene->numbering.reserved, add_held_id, &set);
    ff_arena arena = {0};
    ff_uint32s ids;
    json->buffer->failed |= !ff_id_set_finish(&set, &arena, &ids);
    for (size_t at = 0; at < ids.count; at++) {
        ff_json_integer(json, NULL, ids.items[at]);
    }
    ff_arena_free(&arena);
}

void ff_scene_write_ids(const ff_scene *scene, ff_json_writer *json) {
    ff_leaves nodes = {0};
    json->buffer->failed |= !ff_list_entries(scene->entries, FF_ENTRY_NODE, &nodes);
    ff_json_begin_array(json, NULL);
    ff_json_integer(json, NULL, (int64_t)scene->numbering.next);
    ff_json_integer(json, NULL, (int64_t)scene->numbering.end);
    for (size_t at = 0; at < nodes.count; at++) {
        ff_json_integer(json, NULL, nodes.items[at]->ids.automatic);
    }
    write_reserved(scene, json);
    ff_json_end_array(json);
    free(nodes.items);
}

// Steps to the next item.
static bool take_number(const cJSON **item, uint64_t most, uint64_t *number) {
    if (!cJSON_IsNumber(*item) || (*item)->valuedouble < 0 || (*item)->valuedouble > (double)most) {
        return false;
    }
    *number = (uint64_t)(*item)->valuedouble;
    *item = (*item)->next;
    return true;
}

bool ff_number_as_written(ff_scene *scene, const cJSON *ids, ff_error *error) {
    ff_numbering *numbering = &scene->numbering;
    const cJSON *item = ids->child;
    bool fitting = take_number(&item, wide_end, &numbering->next) && numbering->next > 0 &&
                   take_number(&item, wide_end, &numbering->end) &&
                   numbering->next <= numbering->end;
    numbering->has_history = true;
    ff_leaves nodes = {0};
    bool stored = ff_list_entries(scene->entries, FF_ENTRY_NODE, &nodes);
    for (size_t at = 0; stored && fitting && at < nodes.count; at++) {
        uint64_t id;
        fitting = take_number(&item, UINT32_MAX, &id) &&
                  (id ? !find_holder(scene, (uint32_t)id) : !needs_id(nodes.items[at]));
        if (fitting && id) {
            exclude_from_range(scene, id);
            stored = give(scene, nodes.items[at]->key.name, (uint32_t)id);
        }
    }
    free(nodes.items);
    while (stored && fitting && item) {
        uint64_t id;
        fitting = take_number(&item, UINT32_MAX, &id);
        stored = !fitting || reserve(scene, (uint32_t)id);
    }
    return (stored || ff_fail_memory(error)) &&
           (fitting ||
            ff_fail(error, FF_ERR_INVALID_VALUE, "its list of ids does not fit its nodes"));
}

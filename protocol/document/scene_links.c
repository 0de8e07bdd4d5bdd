// Checks that parents and their parts exist, that they form no cycle, and that nothing in use was
// removed. Only what a patch changed is looked at. Of several faults, the first in the document is
// reported.
#include <stdlib.h>

#include "protocol/document/scene_parts.h"
#include "protocol/record/record.h"

typedef struct {
    const ff_scene *scene;
    ff_check *check;
    ff_leaves rehung;     // nodes with a new parent and with children: every new cycle has one
    ff_leaves riders;     // nodes on a part that their parent's model may lack
    bool carrier_changed; // a node that has such riders may have another model
    const ff_leaf *orphan;
    const ff_leaf *missed; // removed, but still referred to
} links;

static bool find_use(const ff_leaf *node, uint8_t sort, ff_key *use) {
    for (size_t cursor = 0; node && ff_next_use(node->uses, &cursor, use);) {
        if (use->sort == sort) {
            return true;
        }
    }
    return false;
}

static bool find_parent(const ff_leaf *node, ff_key *parent) {
    return find_use(node, FF_ENTRY_NODE, parent);
}

static bool rides_on_part(const ff_leaf *node) {
    return find_use(node, FF_SORT_CARRIER, &(ff_key){0});
}

static bool has_same_uses(const ff_leaf *node, const ff_leaf *other) {
    return node->uses.size == other->uses.size &&
           (!node->uses.size || memcmp(node->uses.data, other->uses.data, node->uses.size) == 0);
}

const ff_leaf *ff_parent_of(const ff_scene *scene, const ff_leaf *node) {
    ff_key parent;
    return find_parent(node, &parent) ? ff_trie_find(scene->entries, parent) : NULL;
}

bool ff_has_same_parent(const ff_leaf *node, const ff_leaf *other) {
    ff_key first;
    ff_key second;
    bool has_one = find_parent(node, &first);
    return has_one == find_parent(other, &second) &&
           (!has_one || strcmp(first.name, second.name) == 0);
}

static void keep_first(const ff_leaf **first, const ff_leaf *leaf) {
    if (!*first || leaf->number < (*first)->number) {
        *first = leaf;
    }
}

static bool note_change(void *context, const ff_leaf *before, const ff_leaf *after) {
    links *found = context;
    if (!after) {
        if (ff_trie_find(found->scene->uses, before->key)) {
            keep_first(&found->missed, before);
        }
        return true;
    }
    found->carrier_changed |=
        before && after->key.sort == FF_ENTRY_NODE && !has_same_uses(before, after) &&
        ff_trie_find(found->scene->uses, ff_key_of(FF_SORT_CARRIER, after->key.name));
    if (rides_on_part(after) && !ff_leaves_add(&found->riders, after)) {
        return false;
    }
    ff_key parent;
    if (!find_parent(after, &parent) || ff_has_same_parent(before, after)) {
        return true;
    }
    if (!ff_trie_find(found->scene->entries, parent)) {
        keep_first(&found->orphan, after);
    } else if (ff_trie_find(found->scene->uses, after->key)) {
        return ff_leaves_add(&found->rehung, after);
    }
    return true;
}

static bool point_at(ff_error *error, const ff_leaf *leaf) {
    ff_error_prefix(error, "%s", leaf->key.name);
    return ff_fail_within(error, "%s", ff_sections[leaf->key.sort].key);
}

// At whichever of its two keys the node has used.
static bool point_at_parent(ff_error *error, const ff_leaf *node) {
    cJSON *written = cJSON_ParseWithLength(node->text, node->text_size);
    ff_error_prefix(error, "%s", ff_json_member(written, "node") ? "node" : "parent");
    cJSON_Delete(written);
    return point_at(error, node);
}

static bool complain_of_orphan(const ff_scene *scene, const ff_leaf *orphan, ff_error *error) {
    ff_key parent = {.name = ""};
    find_parent(orphan, &parent);
    ff_fail_no_entry(error, scene->entries, FF_ENTRY_NODE, parent.name);
    return point_at_parent(error, orphan);
}

static bool complain_of_removal(const ff_scene *scene, const ff_leaf *missed, ff_error *error) {
    const char *user = NULL;
    ff_leaves nodes = {0};
    ff_list_entries(scene->entries, FF_ENTRY_NODE, &nodes);
    for (size_t index = 0; !user && index < nodes.count; index++) {
        ff_key key;
        for (size_t cursor = 0; ff_next_use(nodes.items[index]->uses, &cursor, &key);) {
            if (key.sort == missed->key.sort && strcmp(key.name, missed->key.name) == 0) {
                user = nodes.items[index]->key.name;
            }
        }
    }
    free(nodes.items);
    ff_error_set(error, FF_ERR_UNKNOWN_REFERENCE,
                 "\"%.120s\" cannot be removed: it is the %s of the node \"%.120s\"",
                 missed->key.name, missed->key.sort == FF_ENTRY_NODE ? "parent" : "material",
                 user ? user : "");
    return point_at(error, missed);
}

static bool complain_of_cycle(const ff_scene *scene, const ff_leaf *node, ff_error *error) {
    ff_error_set(error, FF_ERR_INVALID_VALUE,
                 "parents form a cycle: \"%.120s\" is its own ancestor, by way of \"%.120s\"",
                 node->key.name, ff_parent_of(scene, node)->key.name);
    return point_at_parent(error, node);
}

// Climbs from each node and marks the way, so that no step is taken twice.
static bool check_cycles(links *found, ff_error *error) {
    ff_map climbed = {0};
    bool sound = true;
    ff_sort_entries(&found->rehung);
    for (size_t index = 0; sound && index < found->rehung.count; index++) {
        void *climb = &found->rehung.items[index];
        const ff_leaf *node = found->rehung.items[index];
        void *mark = NULL;
        while (sound && node && !(mark = ff_map_get(&climbed, &node, sizeof node))) {
            sound = ff_map_put(&climbed, &node, sizeof node, climb) || ff_fail_memory(error);
            node = ff_parent_of(found->scene, node);
            found->check->work += sizeof *node;
        }
        if (sound && node && mark == climb) {
            sound = complain_of_cycle(found->scene, node, error);
        }
    }
    ff_map_free(&climbed);
    return sound;
}

static bool check_rider(const links *found, const ff_leaf *node, ff_error *error) {
    found->check->work += node->record.size;
    ff_entry *entry = ff_record_read_entry(node->record, error);
    ff_reader reader = {&found->check->arena, error, found->check, "part"};
    bool is_camera;
    bool sound = entry && ff_check_carrier(&reader, ff_parent_of(found->scene, node),
                                           entry->node->part, &is_camera);
    free(entry);
    return sound || point_at(error, node);
}

static bool check_riders(links *found, ff_error *error) {
    ff_leaves *nodes = &found->riders;
    if (found->carrier_changed) {
        nodes->count = 0;
        if (!ff_list_entries(found->scene->entries, FF_ENTRY_NODE, nodes)) {
            return ff_fail_memory(error);
        }
        found->check->work += nodes->count * sizeof(ff_leaf);
    }
    ff_sort_entries(nodes);
    for (size_t index = 0; index < nodes->count; index++) {
        if (rides_on_part(nodes->items[index]) && !check_rider(found, nodes->items[index], error)) {
            return false;
        }
    }
    return true;
}

bool ff_check_links(const ff_scene *before, const ff_scene *after, ff_check *check,
                    ff_error *error) {
    links found = {after, check};
    bool sound =
        !after->uses ||
        ((ff_trie_diff(before ? before->entries : NULL, after->entries, note_change, &found) ||
          ff_fail_memory(error)) &&
         (!found.missed || complain_of_removal(after, found.missed, error)) &&
         (!found.orphan || complain_of_orphan(after, found.orphan, error)) &&
         check_cycles(&found, error) && check_riders(&found, error));
    free(found.riders.items);
    free(found.rehung.items);
    return sound;
}

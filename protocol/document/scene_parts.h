// The inside of a scene, for this folder's files.
#pragma once

#include "protocol/document/numbering.h"
#include "protocol/document/references.h"
#include "protocol/document/scene.h"

struct ff_scene {
    atomic_uint references;
    uint64_t lineage;
    ff_meter *meter; // the lineage's
    // The settings' text is the document's top level, with each map that it has left empty.
    ff_trie *entries;
    ff_trie *uses; // how often each node, material and asset is referred to, if at all
    ff_numbering numbering;
    size_t counts[FF_ENTRY_KIND_COUNT];
    uint64_t instances;
    size_t size, memory;
    uint64_t next_number;
};

typedef struct {
    const char *key; // of its map in a scene
    const char *noun;
    const ff_type *type;
} ff_section;

extern const ff_section ff_sections[FF_ENTRY_KIND_COUNT];

// The kind of entry in the map of this name; FF_ENTRY_SETTINGS for any other member.
ff_entry_kind ff_section_kind(const char *key);

typedef FF_ARRAY(const ff_leaf *) ff_leaves;

// False if there is no memory.
bool ff_leaves_add(ff_leaves *leaves, const ff_leaf *leaf);
// Into the document's order.
void ff_sort_entries(ff_leaves *leaves);
// Adds the entries of one kind, in that order. False if there is no memory.
bool ff_list_entries(const ff_trie *entries, ff_entry_kind kind, ff_leaves *leaves);

// Steps through a leaf's uses; `cursor` starts at 0.
bool ff_next_use(ff_bytes uses, size_t *cursor, ff_key *key);

// NULL for a root.
const ff_leaf *ff_parent_of(const ff_scene *scene, const ff_leaf *node);
bool ff_has_same_parent(const ff_leaf *node, const ff_leaf *other);

// A copy to change, or with NULL an empty scene of a new lineage. NULL if there is no memory.
ff_scene *ff_scene_fork(const ff_scene *scene);

// ff_scene_patch, or with a NULL `scene` ff_scene_parse, as part of a larger check.
ff_scene *ff_scene_apply(const ff_scene *scene, const cJSON *json, ff_check *check,
                         ff_error *error);

// Merges a patch, which a scene has accepted, into a draft: a scene of texts that are neither
// checked nor drawn. `draft` may be NULL.
ff_scene *ff_draft_apply(const ff_scene *draft, const cJSON *patch, ff_error *error);

// Whether the nodes and materials that a patch touched still hang together.
bool ff_check_links(const ff_scene *before, const ff_scene *after, ff_check *check,
                    ff_error *error);

// A persistent hash trie. A trie is a pointer to its root, NULL when empty. Changing one copies the
// path to the change and shares the rest, so any thread may read or change its own reference.
#pragma once

#include <stdatomic.h>

#include "protocol/base/buffer.h"
#include "protocol/document/meter.h"

typedef struct {
    atomic_uint references;
    bool is_leaf;
    ff_meter *meter; // counts this block, or is NULL
} ff_trie;

// A key is a sort of thing and a name.
typedef struct {
    uint64_t hash;
    const char *name;
    uint8_t sort;
} ff_key;

// What a node's record says of its ids. Where there is no id, it is 0.
typedef struct {
    uint32_t own, automatic;
    uint32_t wanted; // its text's `automatic_id`
    bool has_content;
    bool gives_more; // its instances, parts, materials or mesh may have ids
} ff_node_ids;

// Immutable once it is in a trie. One block holds all that it points to.
typedef struct {
    ff_trie head;
    ff_key key;
    uint64_t number;    // an entry's place in its document, or a count of uses
    uint64_t instances; // of a node
    ff_node_ids ids;    // likewise
    const char *text;   // JSON
    size_t text_size;
    ff_bytes record;
    ff_bytes uses; // for each thing that it refers to: the sort, the name and a NUL
} ff_leaf;

ff_key ff_key_of(uint8_t sort, const char *name);

// The bytes that a leaf takes in a trie, with about its share of the branches.
size_t ff_leaf_memory(const ff_leaf *leaf);

ff_trie *ff_trie_retain(ff_trie *trie);
void ff_trie_release(ff_trie *trie);

const ff_leaf *ff_trie_find(const ff_trie *trie, ff_key key);
// Adds or replaces with a copy of `leaf`, which `meter` counts. These two return false if there is
// no memory.
bool ff_trie_put(ff_trie **trie, const ff_leaf *leaf, ff_meter *meter);
bool ff_trie_remove(ff_trie **trie, ff_key key);

// One of the two may be NULL. Return false to stop.
typedef bool ff_trie_visitor(void *context, const ff_leaf *before, const ff_leaf *after);

// Visits each key whose leaf the two do not share. With NULL `before`, that is every leaf.
bool ff_trie_diff(const ff_trie *before, const ff_trie *after, ff_trie_visitor *visit,
                  void *context);

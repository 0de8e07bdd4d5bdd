#include "protocol/document/trie.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/base/map.h"

// Copying a branch touches the count of each child, so narrow branches make the cheapest patches.
enum { DIGIT_BITS = 3, WIDTH = 1 << DIGIT_BITS, HASH_DIGITS = 64 / DIGIT_BITS, BYTE_DIGITS = 3 };

typedef struct {
    ff_trie head;
    ff_trie *children[WIDTH];
} branch;

ff_key ff_key_of(uint8_t sort, const char *name) {
    return (ff_key){ff_hash(FF_KEY(name)) ^ sort, name, sort};
}

// Past the hash, the digits are the name's own, so that different keys always part.
static unsigned digit(const ff_key *key, size_t depth) {
    if (depth < HASH_DIGITS) {
        return key->hash >> (depth * DIGIT_BITS) & (WIDTH - 1);
    }
    size_t at = (depth - HASH_DIGITS) / BYTE_DIGITS;
    uint8_t letter = (uint8_t)key->name[strnlen(key->name, at)];
    return letter >> ((depth - HASH_DIGITS) % BYTE_DIGITS * DIGIT_BITS) & (WIDTH - 1);
}

static bool has_key(const ff_trie *leaf, const ff_key *key) {
    const ff_key *own = &((const ff_leaf *)leaf)->key;
    return own->hash == key->hash && strcmp(own->name, key->name) == 0;
}

ff_trie *ff_trie_retain(ff_trie *trie) {
    if (trie) {
        atomic_fetch_add_explicit(&trie->references, 1, memory_order_relaxed);
    }
    return trie;
}

static size_t block_size(const ff_leaf *leaf) {
    return sizeof *leaf + strlen(leaf->key.name) + 1 + leaf->text_size + 1 + leaf->record.size +
           leaf->uses.size;
}

static void free_block(ff_trie *trie) {
    ff_meter_subtract(trie->meter, trie->is_leaf ? block_size((ff_leaf *)trie) : sizeof(branch));
    free(trie);
}

void ff_trie_release(ff_trie *trie) {
    if (!trie || atomic_fetch_sub_explicit(&trie->references, 1, memory_order_acq_rel) > 1) {
        return;
    }
    for (unsigned index = 0; !trie->is_leaf && index < WIDTH; index++) {
        ff_trie_release(((branch *)trie)->children[index]);
    }
    free_block(trie);
}

const ff_leaf *ff_trie_find(const ff_trie *trie, ff_key key) {
    for (size_t depth = 0; trie && !trie->is_leaf; depth++) {
        trie = ((const branch *)trie)->children[digit(&key, depth)];
    }
    return trie && has_key(trie, &key) ? (const ff_leaf *)trie : NULL;
}

// Makes what is at `link` a branch that nobody else has.
static branch *own_branch(ff_trie **link, size_t depth, ff_meter *meter) {
    ff_trie *old = *link;
    if (!old->is_leaf && atomic_load_explicit(&old->references, memory_order_acquire) == 1) {
        return (branch *)old;
    }
    branch *made = calloc(1, sizeof *made);
    if (!made) {
        return NULL;
    }
    atomic_init(&made->head.references, 1);
    made->head.meter = meter;
    ff_meter_add(meter, sizeof *made);
    if (old->is_leaf) {
        made->children[digit(&((ff_leaf *)old)->key, depth)] = old;
    } else {
        for (unsigned index = 0; index < WIDTH; index++) {
            made->children[index] = ff_trie_retain(((branch *)old)->children[index]);
        }
        ff_trie_release(old);
    }
    *link = &made->head;
    return made;
}

static const void *place(uint8_t **next, const void *data, size_t size) {
    uint8_t *placed = *next;
    if (size) {
        memcpy(placed, data, size);
    }
    *next += size;
    return placed;
}

size_t ff_leaf_memory(const ff_leaf *leaf) {
    return block_size(leaf) + sizeof(branch);
}

static ff_trie *copy_leaf(const ff_leaf *leaf, ff_meter *meter) {
    size_t name_size = strlen(leaf->key.name) + 1;
    ff_leaf *copy = malloc(block_size(leaf));
    if (!copy) {
        return NULL;
    }
    *copy = *leaf;
    atomic_init(&copy->head.references, 1);
    copy->head.is_leaf = true;
    copy->head.meter = meter;
    ff_meter_add(meter, block_size(leaf));
    uint8_t *next = (uint8_t *)(copy + 1);
    copy->key.name = place(&next, leaf->key.name, name_size);
    copy->text = place(&next, leaf->text, leaf->text_size);
    *next++ = '\0';
    copy->uses.data = place(&next, leaf->uses.data, leaf->uses.size);
    copy->record.data = place(&next, leaf->record.data, leaf->record.size);
    return &copy->head;
}

bool ff_trie_put(ff_trie **trie, const ff_leaf *leaf, ff_meter *meter) {
    for (size_t depth = 0; *trie && !((*trie)->is_leaf && has_key(*trie, &leaf->key)); depth++) {
        branch *owned = own_branch(trie, depth, meter);
        if (!owned) {
            return false;
        }
        trie = &owned->children[digit(&leaf->key, depth)];
    }
    ff_trie *copy = copy_leaf(leaf, meter);
    if (copy) {
        ff_trie_release(*trie);
        *trie = copy;
    }
    return copy != NULL;
}

// The key is in the trie. A branch that is left with one leaf gives way to it.
static bool remove_below(ff_trie **link, const ff_key *key, size_t depth) {
    if ((*link)->is_leaf) {
        ff_trie_release(*link);
        *link = NULL;
        return true;
    }
    branch *owned = own_branch(link, depth, (*link)->meter);
    if (!owned || !remove_below(&owned->children[digit(key, depth)], key, depth + 1)) {
        return false;
    }
    ff_trie *last = NULL;
    for (unsigned index = 0; index < WIDTH; index++) {
        ff_trie *child = owned->children[index];
        if (child && (last || !child->is_leaf)) {
            return true;
        }
        last = child ? child : last;
    }
    *link = last;
    free_block(&owned->head);
    return true;
}

bool ff_trie_remove(ff_trie **trie, ff_key key) {
    return !ff_trie_find(*trie, key) || remove_below(trie, &key, 0);
}

// A leaf counts as a branch whose only child it is.
static const ff_trie *child_of(const ff_trie *trie, size_t depth, unsigned index) {
    if (trie && !trie->is_leaf) {
        return ((const branch *)trie)->children[index];
    }
    return trie && digit(&((const ff_leaf *)trie)->key, depth) == index ? trie : NULL;
}

static bool diff_below(const ff_trie *before, const ff_trie *after, size_t depth,
                       ff_trie_visitor *visit, void *context) {
    if (before == after) {
        return true;
    }
    if ((!before || before->is_leaf) && (!after || after->is_leaf) &&
        (!before || !after || has_key(before, &((const ff_leaf *)after)->key))) {
        return visit(context, (const ff_leaf *)before, (const ff_leaf *)after);
    }
    for (unsigned index = 0; index < WIDTH; index++) {
        if (!diff_below(child_of(before, depth, index), child_of(after, depth, index), depth + 1,
                        visit, context)) {
            return false;
        }
    }
    return true;
}

bool ff_trie_diff(const ff_trie *before, const ff_trie *after, ff_trie_visitor *visit,
                  void *context) {
    return diff_below(before, after, 0, visit, context);
}

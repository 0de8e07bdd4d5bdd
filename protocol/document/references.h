// The context in which tables are read: it checks references and notes what each entry uses.
#pragma once

#include "protocol/base/map.h"
#include "protocol/document/sources.h"
#include "protocol/document/trie.h"
#include "protocol/fields/type.h"

// The sorts of key are the kinds of entry, and these: an asset, and a node on whose model's parts
// others ride.
enum { FF_SORT_ASSET = FF_ENTRY_KIND_COUNT, FF_SORT_CARRIER };

// One document's check. Start with ff_check_start and end with ff_check_free.
typedef struct {
    ff_sources sources;
    ff_limits limits;
    ff_arena arena;
    ff_map assets;
    const ff_trie *entries; // where named materials are looked up
    ff_buffer uses;         // of the entry being read, as in ff_leaf
    uint64_t work;          // about the bytes of earlier entries that patches have gone through
    uint64_t made;          // about the bytes of the entries that they have made
} ff_check;

ff_check ff_check_start(const ff_sources *sources);
void ff_check_free(ff_check *check);

// Texts that refer to something. A parent's existence is checked once all nodes are there.
extern const ff_type ff_model_id_type, ff_image_id_type, ff_panorama_id_type, ff_font_id_type;
extern const ff_type ff_material_name_type, ff_parent_name_type;

typedef enum {
    FF_MODEL_PART,
    FF_MODEL_ANIMATION,
    FF_MODEL_VARIANT,
    FF_MODEL_MATERIAL,
    FF_MODEL_JOINT,
    FF_MODEL_LIST_COUNT
} ff_model_list;

// Fails unless the model has something of that name, or that many animations.
bool ff_check_model_name(ff_reader *reader, const char *id, ff_model_list list, const char *name);
bool ff_check_animation_index(ff_reader *reader, const char *id, uint32_t index);
// Fails unless the scene's node has a model with this part. `is_camera` tells whether the part is
// one of the model's cameras, and is true if assets go unchecked.
bool ff_check_carrier(ff_reader *reader, const ff_leaf *node, const char *part, bool *is_camera);
// The entry being read rides on a part of this node's model.
void ff_note_carrier(ff_reader *reader, const char *name);
// Of a model that the check has met; none if assets go unchecked.
ff_uint32s ff_check_model_ids(const ff_check *check, const char *id);

// "no node is named …", with the nearest name among `entries`.
bool ff_fail_no_entry(ff_error *error, const ff_trie *entries, ff_entry_kind kind,
                      const char *name);

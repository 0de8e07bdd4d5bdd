// The automatic ids of a scene's nodes. A document numbers its nodes in name order, with the ids
// that they ask for or else the lowest that neither it nor its models give. From then on each node
// keeps its id, unless a patch gives that very id to something else.
#pragma once

#include "protocol/document/scene.h"
#include "protocol/document/trie.h"

typedef struct {
    ff_trie *holders;   // by id in decimal; the text is the name of the node that has it
    ff_trie *promised;  // by the name of a node that some view adds; the number is its id
    ff_trie *reserved;  // by id in decimal: those in the files of any model that the scene has had
    uint64_t next, end; // new nodes take their ids from this range, in which none is in use
    bool has_history;   // reading its document afresh may give other ids
} ff_numbering;

// These change a scene that nobody else has yet, and return false if there is no memory.

// Keeps automatic ids clear of those in a model's file. One of the next three must follow.
bool ff_reserve_ids(ff_scene *scene, ff_uint32s ids);
// Numbers a scene that has just been read.
bool ff_number_document(ff_scene *scene);
// The same with the list that ff_scene_write_ids made, which may also fail by not fitting.
bool ff_number_as_written(ff_scene *scene, const cJSON *ids, ff_error *error);
// Gives the nodes that `scene` shares with `before` the ids that they have there, and numbers the
// others. It takes time in proportion to the difference.
bool ff_number_changes(ff_scene *scene, const ff_scene *before);

// These replace the reference with one to a scene that differs only in its ids.

// As ff_number_changes.
bool ff_keep_ids(ff_scene **scene, const ff_scene *before);
// `patched` came from `*scene` by a view's patch. Afterwards, `*scene` and whatever is made of it
// have the ids that the patch handed out. `added` gathers the nodes that only views have.
bool ff_share_ids(ff_scene **scene, const ff_scene *patched, ff_trie **added);
// Frees the ids that were promised to nodes other than those in `added`.
bool ff_drop_promises(ff_scene **scene, const ff_trie *added);

// The classes and ids that a script's nodes can have, in any frame and with any seed.
#pragma once

#include "clients/cli/capture/script/script.h"

// Either callback may be NULL.
typedef struct {
    const char *key; // "class" or "id"
    // The node, or its `part` if that is not NULL, may have any label from `low` to `high`.
    void (*visit_labels)(void *context, const char *node, const char *part, uint32_t low,
                         uint32_t high);
    void (*visit_node)(void *context, const char *name, const cJSON *node);
    void *context;
} ff_label_search;

// Goes through the scene, the models' nodes, the views' patches, the random patch and the rig's
// patches, in that order.
void ff_search_labels(const ff_label_search *search, const ff_script *script, const cJSON *scene);

bool ff_has_content(const cJSON *node);
// NULL if it has none.
const char *ff_parent_name(const cJSON *node);
// The name of the node of one of a pile's objects.
const char *ff_clutter_node_name(ff_trees *trees, size_t number);
// The nodes that have content only in some frames, each with an empty mesh; NULL if there are none.
// In every request's patch they get the same automatic ids, whichever frames the request has.
const cJSON *ff_reserve_nodes(ff_trees *trees, const ff_script *script, const cJSON *scene);

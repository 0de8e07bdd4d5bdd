// A scene document: checked, immutable and reference-counted, so threads may share it. A patched
// scene shares all that did not change with the scene that it came from.
#pragma once

#include "protocol/document/meter.h"
#include "protocol/document/sources.h"
#include "protocol/json/parse.h"
#include "protocol/json/writer.h"

// These return a new reference, or NULL with a pointer into `json` or `patch`. They keep nothing
// of their arguments. With NULL `sources`, for input that was accepted before, neither limits nor
// assets are checked.
ff_scene *ff_scene_parse(const cJSON *json, const ff_sources *sources, ff_error *error);
// A merge patch in which setting an alternative removes the others. It takes time in proportion to
// the entries that it names.
ff_scene *ff_scene_patch(const ff_scene *scene, const cJSON *patch, const ff_sources *sources,
                         ff_error *error);
// A scene that was accepted before, with the automatic ids that ff_scene_write_ids gave for it.
// With NULL `ids` it is numbered afresh.
ff_scene *ff_scene_restore(const cJSON *json, const cJSON *ids, ff_error *error);

enum { FF_MOST_PATCH_WARNINGS = 8, FF_PATCH_WARNING_SIZE = 384 };

typedef struct {
    size_t count;
    char items[FF_MOST_PATCH_WARNINGS][FF_PATCH_WARNING_SIZE];
} ff_patch_warnings;

// A sentence for each node that a patch has added with no content, and that nothing refers to. Only
// if there is one does it look at every node, for the nearest name.
bool ff_scene_warn_of_patch(const ff_scene *before, const ff_scene *after,
                            ff_patch_warnings *warnings, ff_error *error);

// Both accept NULL. Releasing clears the pointer.
ff_scene *ff_scene_retain(const ff_scene *scene);
void ff_scene_release(ff_scene **scene);

// The document as it was written, with members in their order.
void ff_scene_write(const ff_scene *scene, ff_json_writer *json, const char *key);
// The same with each node's `automatic_id`, so that a scene read from it has the same ids.
void ff_scene_write_numbered(const ff_scene *scene, ff_json_writer *json, const char *key);
// Whether patches may have left it with other automatic ids than its document alone would get.
bool ff_scene_ids_have_history(const ff_scene *scene);
// Whether a patch has brought a model with new ids, and so needs `sources` to be applied again.
bool ff_scene_ids_needed_sources(const ff_scene *before, const ff_scene *after);
// A list: the first and the end of the range that new nodes take their ids from, then each node's
// automatic id or 0, in the document's order, then the ids of the models that it has had.
void ff_scene_write_ids(const ff_scene *scene, ff_json_writer *json);

// Never 0. A scene shares it with its patched descendants, and with no other scene.
uint64_t ff_scene_lineage(const ff_scene *scene);
size_t ff_scene_count(const ff_scene *scene, ff_entry_kind kind);
// About the length of its JSON: a measure of the work in writing it or sending all of it.
size_t ff_scene_size(const ff_scene *scene);
// About the bytes that it holds, whether or not another scene shares them.
size_t ff_scene_memory(const ff_scene *scene);
// What all the scenes of its lineage hold together. It lasts at least as long as the scene.
const ff_meter *ff_scene_meter(const ff_scene *scene);
bool ff_scene_uses_asset(const ff_scene *scene, const char *id);

// `record` is for ff_record_read_entry, or empty if the entry is gone. It lasts as long as the
// scene does. Return false to stop.
typedef bool ff_scene_visitor(void *context, ff_entry_kind kind, const char *name, ff_bytes record);

// Visits, in no particular order, each entry that differs. `before` is any other scene, or NULL for
// nothing; within a lineage the time is in proportion to the change. False if it was stopped.
bool ff_scene_diff(const ff_scene *before, const ff_scene *after, ff_scene_visitor *visit,
                   void *context);

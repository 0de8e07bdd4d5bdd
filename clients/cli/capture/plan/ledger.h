// What has been captured. Each frame has a record, a small JSON file that lists the frame's files
// and is written just before they take their places, so no file is ever without one. Shards share
// nothing else, so they need no lock.
#pragma once

#include "clients/cli/capture/plan/plan.h"
#include "clients/cli/local/draft.h"

// One frame on its way to the disk. Starts with its first three members.
typedef struct {
    const ff_plan *plan;
    const ff_model *model;
    size_t frame;
    ff_trees trees;
    ff_drafts drafts;
    cJSON *sizes; // of the files so far, by name
} ff_ledger_entry;

// `name` starts at the output folder and must last as long as the entry.
bool ff_ledger_write(ff_ledger_entry *entry, const char *name, ff_bytes content, ff_error *error);
// Replaces the frame's earlier files and record. The record is `facts`, an object, with the stamp
// and the files added.
bool ff_ledger_commit(ff_ledger_entry *entry, cJSON *facts, ff_error *error);
// Discards what was not committed.
void ff_ledger_entry_free(ff_ledger_entry *entry);

// The record of a frame of this plan whose files are all there, for cJSON_Delete; else NULL.
cJSON *ff_ledger_read(const ff_plan *plan, const ff_model *model, size_t frame);
bool ff_ledger_is_complete(const ff_plan *plan, const ff_model *model);

// Visits the records of a complete model in order.
typedef bool ff_record_visitor(void *context, size_t frame, const cJSON *record, ff_error *error);
bool ff_ledger_visit(const ff_plan *plan, const ff_model *model, ff_record_visitor *visit,
                     void *context, ff_error *error);

// Notes that the model cannot be captured, and that `frame` is therefore missing.
bool ff_ledger_note_failure(const ff_plan *plan, const ff_model *model, size_t frame,
                            const char *reason, const cJSON *warnings, ff_error *error);
// Its "error" and "warnings" for cJSON_Delete, or NULL. It means nothing once the model is
// complete.
cJSON *ff_ledger_read_failure(const ff_plan *plan, const ff_model *model);

// Records a file that is no frame's, before it is written. `model` is NULL if it is about them all.
bool ff_ledger_note_product(const ff_plan *plan, const ff_model *model, const char *name,
                            ff_error *error);

// Such a file that takes the daemon to make, and so is made again only if its origin changes.
typedef struct {
    const ff_model *model; // or NULL
    const char *name;
    const cJSON *origin; // what it depends on, beside the script
} ff_product;

// Writes the file and its record. `note` may be NULL.
bool ff_ledger_keep_product(const ff_plan *plan, const ff_product *product, ff_bytes content,
                            const cJSON *note, ff_error *error);
// Its record, with that "note", if the file is still good; else NULL.
const cJSON *ff_ledger_read_product(const ff_plan *plan, ff_trees *trees,
                                    const ff_product *product);

// The path of a file that a record lists. NULL if the name leads out of the output folder.
char *ff_recorded_file(const ff_plan *plan, ff_arena *arena, const char *name);
// Removes the files that a record lists.
bool ff_remove_recorded_files(const ff_plan *plan, const cJSON *record, ff_error *error);

// The name of a hidden file of the frame, from the output folder.
const char *ff_hidden_file(ff_arena *arena, const ff_model *model, size_t frame,
                           const char *extension);

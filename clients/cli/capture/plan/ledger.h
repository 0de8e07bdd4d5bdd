// What has been captured. Each finished frame has a record, a small JSON file that is written after
// the frame's files and lists them. Shards share nothing else, so they need no lock.
#pragma once

#include "clients/cli/capture/plan/plan.h"

// One frame on its way to the disk. Free `trees` when it is over.
typedef struct {
    const ff_plan *plan;
    const ff_model *model;
    size_t frame;
    ff_trees trees;
    cJSON *sizes; // of the files so far, by name
} ff_ledger_entry;

// Withdraws the frame's old record, since its files are about to change.
bool ff_ledger_open(const ff_plan *plan, const ff_model *model, size_t frame,
                    ff_ledger_entry *entry, ff_error *error);
// `name` starts at the output folder and must last as long as the entry.
bool ff_ledger_write(ff_ledger_entry *entry, const char *name, ff_bytes content, ff_error *error);
// The record is `facts`, an object, with the stamp and the files added.
bool ff_ledger_close(ff_ledger_entry *entry, cJSON *facts, ff_error *error);

// The record of a frame of this plan whose files are all there, for cJSON_Delete; else NULL.
cJSON *ff_ledger_read(const ff_plan *plan, const ff_model *model, size_t frame);
bool ff_ledger_is_complete(const ff_plan *plan, const ff_model *model);

// Visits the records of a complete model in order.
typedef bool ff_record_visitor(void *context, size_t frame, const cJSON *record, ff_error *error);
bool ff_ledger_visit(const ff_plan *plan, const ff_model *model, ff_record_visitor *visit,
                     void *context, ff_error *error);

// Notes that the model cannot be captured, and that `frame` is therefore missing.
bool ff_ledger_note_failure(const ff_plan *plan, const ff_model *model, size_t frame,
                            const char *reason, ff_error *error);
// {"error": reason} for cJSON_Delete, or NULL. It means nothing once the model is complete.
cJSON *ff_ledger_read_failure(const ff_plan *plan, const ff_model *model);

// The name of a hidden file of the frame, from the output folder.
const char *ff_hidden_file(const ff_plan *plan, ff_arena *arena, const ff_model *model,
                           size_t frame, const char *extension);

// An output file that appears whole or not at all. One thread at a time.
#pragma once

#include <cjson/cJSON.h>
#include <stdio.h>

#include "protocol/base/buffer.h"

// Starts as {0}.
typedef struct {
    FILE *stream; // for the content; its errors are noticed on closing
    char *path;
    char *temporary; // NULL if `path` is "-", a pipe or a device, which are written directly
} ff_draft;

// Until the commit the content is in a hidden file in `folder`, or beside `path` if that is NULL.
// Missing folders on `path` are made.
bool ff_draft_open(ff_draft *draft, const char *path, const char *folder, ff_error *error);
// Closes the draft if it is open, replaces `path` with it, and leaves {0}, even on failure.
bool ff_draft_commit(ff_draft *draft, ff_error *error);
// Does nothing to a committed draft.
void ff_draft_discard(ff_draft *draft);

// Opens, writes and commits.
bool ff_write_file(const char *path, const char *folder, ff_bytes content, ff_error *error);
// The same for a buffer, which may have failed. Frees it.
bool ff_write_buffer(const char *path, const char *folder, ff_buffer *content, ff_error *error);
// Indented.
bool ff_write_json(const char *path, const char *folder, const cJSON *tree, ff_error *error);

// Files that replace their targets together, once all are written. Starts as {0}.
typedef FF_ARRAY(ff_draft) ff_drafts;

bool ff_drafts_add(ff_drafts *drafts, const char *path, const char *folder, ff_bytes content,
                   ff_error *error);
bool ff_drafts_commit(ff_drafts *drafts, ff_error *error);
// Discards what was not committed.
void ff_drafts_free(ff_drafts *drafts);

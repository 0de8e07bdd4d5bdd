// The bytes of a scene's file. Each line is a record,
//
//     CHECKSUM REVISION JSON
//
// where the checksum is the XXH64 of the revision, its space and the JSON, in 16 hex digits. The
// first record is a snapshot of the scene and the others are patches. A snapshot's JSON is followed
// by a tab, and perhaps the list of its automatic ids. Any thread; touches no file.
#pragma once

#include "server/bucket/bucket.h"
#include "server/store/scenes.h"

enum { FF_CHECKSUM_LENGTH = 16, FF_RECORD_HEAD = FF_CHECKSUM_LENGTH + FF_REVISION_LENGTH + 2 };

// How far a file has been read, and the scene that this gave. Starts as {0}.
typedef struct {
    ff_scene *scene; // a reference
    ff_revision revision;
    // The start of the last record, and its place. A file that has it there has all before it too.
    // The first record would not do, since a restored backup begins as the file that it replaced.
    char head[FF_RECORD_HEAD];
    size_t head_at;
    size_t snapshot_size;
    size_t size;             // of the records that were read
    double patch_seconds;    // that the patches took to apply
    size_t retry_size;       // at which a compaction that failed is tried again
    char etag[FF_ETAG_SIZE]; // of a bucket's object, if it is known
    double checked_at;       // when that was last found to be the latest
    bool name_is_durable;    // the folder has been flushed since the file got its name
    bool renumbers; // the snapshot has no tab, so each patch numbers the nodes afresh, as in 1.0.0
} ff_scene_state;

// Each fills an empty buffer with one record.
void ff_scene_log_snapshot(ff_buffer *record, const ff_revision *revision, const ff_scene *scene);
void ff_scene_log_patch(ff_buffer *record, const ff_revision *revision, const cJSON *patch);

// Moves the state past a record that gave `scene`, and takes that reference over.
void ff_scene_state_advance(ff_scene_state *state, ff_bytes record, ff_scene *scene);
// Goes back to the start, for another file. The scene stays, and is used if it is the snapshot.
void ff_scene_state_rewind(ff_scene_state *state);

// Applies the records in `rest`, the file from `state->size` on. It stops without fault at a torn
// tail: a crash can leave a line that is cut short or holds zeros, but never a bad snapshot, a
// whole line with other bytes than were written, or a sound record after a bad one.
bool ff_scene_log_replay(ff_scene_state *state, ff_bytes rest, ff_error *error);

// A scene's file on the disk. But for ff_scene_file_matches, the caller holds the scene's lock.
// `name` is a valid one. A write that fails leaves the file and the state as they were.
#pragma once

#include "server/store/directory.h"
#include "server/store/scene_log.h"

ff_store_path ff_scene_file_path(const char *name);
// Cuts a file's name down to its scene's. False if the file is no scene's.
bool ff_scene_file_name(char *file_name);

// Whether the file holds just what the state has read.
bool ff_scene_file_matches(const ff_directory *directory, const char *name,
                           const ff_scene_state *state);
// Brings the state, which may be empty or of an earlier file, up to date, and cuts off a torn tail.
bool ff_scene_file_catch_up(const ff_directory *directory, const char *name, ff_scene_state *state,
                            ff_error *error);

// Replaces the file by one that holds a snapshot of `scene`.
bool ff_scene_file_replace(ff_directory *directory, const char *name, ff_scene_state *state,
                           const ff_revision *revision, const ff_scene *scene, ff_error *error);
// Adds a patch, which gave `scene`, to a file with which the state has caught up.
bool ff_scene_file_append(const ff_directory *directory, const char *name, ff_scene_state *state,
                          ff_bytes record, const ff_scene *scene, ff_error *error);
bool ff_scene_file_remove(const ff_directory *directory, const char *name, ff_error *error);

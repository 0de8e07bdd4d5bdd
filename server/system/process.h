// Finding and starting the daemon's own programs. Any thread.
#pragma once

#include <limits.h>
#include <stddef.h>
#include <sys/types.h>

#include "protocol/base/error.h"

// Finds the program `name` beside the running one, or in ../libexec/farframe.
bool ff_find_program(const char *name, char path[PATH_MAX], ff_error *error);

enum { FF_SPAWN_DESCRIPTORS = 16 };

typedef struct {
    const char *const *arguments;   // ends with NULL; the first is the program's path
    const char *const *environment; // ends with NULL; NULL: ours, less the FARFRAME_*TOKEN* ones
    const int *descriptors;         // ours that become the child's 0, 1, 2...; -1 is /dev/null
    size_t descriptor_count;        // from 3 to FF_SPAWN_DESCRIPTORS
} ff_spawn_desc;

// Starts a child that inherits no other descriptor and has a process group of its own, so that a
// terminal's Ctrl-C reaches the daemon alone. The caller reaps it with waitpid.
// The kernel kills the child when the calling THREAD ends, which is how it dies with the daemon:
// call this from the loop's thread, or from one that waits for the child.
bool ff_spawn(const ff_spawn_desc *desc, pid_t *child, ff_error *error);

// Kills a child and reaps it; returns its wait status.
int ff_kill_child(pid_t child);

enum { FF_EXIT_TEXT_SIZE = 48 };

// A wait status in words: "exit status 3", "signal SIGSEGV". Returns `text`.
const char *ff_exit_text(int status, char text[FF_EXIT_TEXT_SIZE]);

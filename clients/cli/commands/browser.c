#include "clients/cli/commands/browser.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "clients/cli/local/files.h"
#include "clients/cli/local/terminal.h"
#include "clients/cli/remote/url.h"

static void start_browser(const char *address) {
    const char *browser = getenv("BROWSER");
    const char *const words[] = {browser && *browser ? browser : "xdg-open", address, NULL};
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&files);
    posix_spawnattr_init(&attributes);
    // Our Ctrl-C is not for the browser, and its chatter is not for our terminal.
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_RDWR, 0);
    }
    if (posix_spawnp(NULL, words[0], &files, &attributes, (char *const *)words, environ) != 0) {
        ff_note("%s cannot be started; open that address in a browser", words[0]);
    }
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
}

// A process of its own waits for the end of a pipe that only this one holds.
static bool remove_after_exit(const char *folder, unsigned seconds, ff_error *error) {
    int lifeline[2];
    pid_t remover = pipe2(lifeline, O_CLOEXEC) == 0 ? fork() : -1;
    if (remover < 0) {
        ff_fail_file(error, "start", "a process");
        ff_remove_tree(folder);
        return false;
    }
    if (remover == 0) {
        setsid();
        dup2(lifeline[0], STDIN_FILENO);
        closefrom(STDOUT_FILENO);
        char nothing;
        while (read(STDIN_FILENO, &nothing, 1) < 0 && errno == EINTR) {
        }
        ff_sleep(seconds);
        ff_remove_tree(folder);
        _exit(0);
    }
    close(lifeline[0]);
    return true;
}

static bool write_page(const char *path, const char *address, ff_error *error) {
    ff_buffer page = {0};
    ff_buffer_append_text(&page, "<!doctype html><meta charset=\"utf-8\"><title>farframe</title>\n"
                                 "<meta http-equiv=\"refresh\" content=\"0; url=");
    for (; *address; address++) {
        ff_buffer_printf(&page, strchr("&\"<", *address) ? "&#%d;" : "%c", *address);
    }
    ff_buffer_append_text(&page, "\">\n");
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    bool ok = (!page.failed || ff_fail_memory(error)) &&
              ((file >= 0 && write(file, page.data, page.size) == (ssize_t)page.size) ||
               ff_fail_file(error, "write", path));
    if (file >= 0) {
        close(file);
    }
    ff_buffer_free(&page);
    return ok;
}

static bool show_file(const char *path, ff_error *error) {
    char *whole = realpath(path, NULL);
    if (!whole) {
        return ff_fail_file(error, "find", path);
    }
    ff_buffer url = {0};
    ff_buffer_append_text(&url, "file://");
    for (char *rest = whole + 1, *step; (step = strsep(&rest, "/"));) {
        ff_buffer_append_text(&url, "/");
        ff_append_escaped(&url, step);
    }
    bool ok = !url.failed || ff_fail_memory(error);
    if (ok) {
        start_browser((char *)url.data);
    }
    ff_buffer_free(&url);
    free(whole);
    return ok;
}

bool ff_open_browser(const char *address, bool is_secret, unsigned seconds, ff_error *error) {
    if (!is_secret) {
        start_browser(address);
        return true;
    }
    ff_arena arena = {0};
    char *folder = ff_make_scratch_folder(&arena, error);
    char *page = ff_path_join(&arena, folder, "viewer.html");
    bool ok = folder && remove_after_exit(folder, seconds, error) &&
              (page || ff_fail_memory(error)) && write_page(page, address, error) &&
              show_file(page, error);
    ff_arena_free(&arena);
    return ok;
}

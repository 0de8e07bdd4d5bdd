#include "clients/cli/commands/machine.h"

#include <fcntl.h>
#include <glob.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clients/cli/local/files.h"
#include "clients/cli/local/terminal.h"
#include "clients/cli/local/trees.h"

static bool any_file_matches(const char *pattern) {
    glob_t found;
    bool matches = glob(pattern, GLOB_BRACE, NULL, &found) == 0;
    globfree(&found);
    return matches;
}

static void advise_on_nvidia(void) {
    if (access("/dev/nvidiactl", F_OK) != 0) {
        return;
    }
    if (!any_file_matches("/usr/{lib,lib64,lib/*,local/nvidia/lib64}/libEGL_nvidia.so.0")) {
        ff_print("missing   libEGL_nvidia.so.0: install the driver's graphics libraries; in a "
                 "container, set NVIDIA_DRIVER_CAPABILITIES=graphics,utility,compute");
    }
    if (!getenv("__EGL_VENDOR_LIBRARY_FILENAMES") && !getenv("__EGL_VENDOR_LIBRARY_DIRS") &&
        !any_file_matches("{/usr/share,/etc}/glvnd/egl_vendor.d/*nvidia*.json")) {
        ff_print("missing   /usr/share/glvnd/egl_vendor.d/10_nvidia.json, which should hold "
                 "{\"file_format_version\":\"1.0.0\",\"ICD\":{\"library_path\":\"libEGL_nvidia.so."
                 "0\"}}");
    }
}

static void advise_on_gpus(void) {
    advise_on_nvidia();
    glob_t nodes;
    size_t count = glob("/dev/dri/renderD*", 0, NULL, &nodes) == 0 ? nodes.gl_pathc : 0;
    for (size_t i = 0; i < count; i++) {
        if (access(nodes.gl_pathv[i], R_OK | W_OK) != 0) {
            ff_print("missing   access to %s: join its group, or give a container --group-add",
                     nodes.gl_pathv[i]);
        }
    }
    globfree(&nodes);
    if (!count && access("/dev/nvidiactl", F_OK) != 0) {
        ff_print("note      no GPU is visible, so rendering is in software; a container gets one "
                 "with --gpus all or --device /dev/dri");
    }
}

// In a process of its own, since a broken driver may crash it.
static cJSON *ask_worker(const char *program, ff_error *error) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        ff_fail_file(error, "run", program);
        return NULL;
    }
    const char *const words[] = {program, "--list-devices", NULL};
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, ends[1], STDOUT_FILENO);
    pid_t child;
    bool started = posix_spawn(&child, program, &files, NULL, (char *const *)words, environ) == 0;
    posix_spawn_file_actions_destroy(&files);
    close(ends[1]);
    ff_buffer text = {0};
    cJSON *list =
        ff_read_to_end(ends[0], &text) ? ff_json_parse(ff_buffer_bytes(&text), NULL, error) : NULL;
    ff_buffer_free(&text);
    close(ends[0]);
    if (started) {
        waitpid(child, NULL, 0);
    }
    if (!list) {
        ff_error_set(error, FF_ERR_INTERNAL, "%s ended without listing the devices", program);
    }
    return list;
}

static void print_device(const cJSON *device) {
    double index = ff_tree_get_number(device, "/index", 0);
    if (!cJSON_IsTrue(ff_json_member(device, "usable"))) {
        ff_print("device %-2.0f unusable: %s", index, ff_tree_get_text(device, "/problem", ""));
        return;
    }
    ff_print("device %-2.0f %s, OpenGL %s%s%s", index, ff_tree_get_text(device, "/renderer", ""),
             ff_tree_get_text(device, "/version", ""),
             cJSON_IsTrue(ff_json_member(device, "software")) ? ", software" : "",
             cJSON_IsTrue(ff_json_member(device, "duplicate")) ? ", the same GPU again" : "");
    const char *uuid = ff_tree_get_text(device, "/uuid", "");
    double cuda = ff_tree_get_number(device, "/cuda_index", -1);
    if (cuda >= 0) {
        ff_print("          cuda:%.0f %s", cuda, uuid);
    } else if (*uuid) {
        ff_print("          %s", uuid);
    }
}

static bool examine_devices(const char *worker, ff_error *error) {
    cJSON *list = ask_worker(worker, error);
    if (!list) {
        return false;
    }
    bool has_gpu = false;
    FF_JSON_EACH(device, ff_json_member(list, "devices")) {
        print_device(device);
        bool usable = cJSON_IsTrue(ff_json_member(device, "usable"));
        has_gpu |= usable && !cJSON_IsTrue(ff_json_member(device, "software"));
    }
    if (ff_json_member(list, "problem")) {
        ff_print("missing   %s", ff_tree_get_text(list, "/problem", ""));
    }
    if (!has_gpu) {
        advise_on_gpus();
    }
    cJSON_Delete(list);
    return true;
}

bool ff_examine_machine(ff_error *error) {
    ff_arena arena = {0};
    const char *worker = NULL;
    bool ok = ff_sibling_program(&arena, "farframed", error) &&
              ff_sibling_program(&arena, "farframe-importer", error) &&
              (worker = ff_sibling_program(&arena, "farframe-worker", error));
    if (ok) {
        ff_print("programs  version " FF_VERSION " in %.*s",
                 (int)(ff_path_name(worker) - worker - 1), worker);
        ok = examine_devices(worker, error);
    }
    ff_arena_free(&arena);
    return ok;
}

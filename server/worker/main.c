// farframe-worker: the one program that renders. The daemon starts it; users need not.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/json/writer.h"
#include "renderer/gl/device.h"
#include "server/worker/serve.h"

enum { USAGE_STATUS = 2 };
enum {
    DEVICE_ARGUMENT = 2,
    THREADS_ARGUMENT,
    MEMORY_ARGUMENT,
    VIEW_MEMORY_ARGUMENT,
    PACKS_ARGUMENT,
    SERVE_ARGUMENTS
};

static void write_device(ff_json_writer *json, const ff_device_info *device) {
    ff_json_begin_object(json, NULL);
    ff_json_integer(json, "index", device->index);
    ff_json_bool(json, "usable", device->usable);
    ff_json_bool(json, "software", device->software);
    ff_json_bool(json, "duplicate", device->duplicate);
    ff_json_integer(json, "cuda_index", device->cuda_index);
    ff_json_string(json, "uuid", device->uuid);
    ff_json_string(json, "renderer", device->renderer);
    ff_json_string(json, "version", device->version);
    ff_json_string(json, "problem", device->problem);
    ff_json_end_object(json);
}

static bool list_devices(void) {
    static ff_device_list list;
    ff_error error;
    bool listed = ff_device_list_all(&list, &error);
    ff_buffer text = {0};
    ff_json_writer json = {&text};
    ff_json_begin_object(&json, NULL);
    ff_json_begin_array(&json, "devices");
    for (size_t index = 0; listed && index < list.count; index++) {
        write_device(&json, &list.items[index]);
    }
    ff_json_end_array(&json);
    if (!listed) {
        ff_json_string(&json, "problem", error.detail);
    }
    ff_json_end_object(&json);
    bool printed = !text.failed && puts((const char *)text.data) >= 0 && fflush(stdout) == 0;
    ff_buffer_free(&text);
    return listed && printed;
}

static bool serve(char **arguments) {
    return ff_serve(
        &(ff_serve_desc){.device = arguments[DEVICE_ARGUMENT],
                         .llvmpipe_threads = arguments[THREADS_ARGUMENT],
                         .memory_budget = strtoull(arguments[MEMORY_ARGUMENT], NULL, 10),
                         .view_memory = strtoull(arguments[VIEW_MEMORY_ARGUMENT], NULL, 10),
                         .pack_folder = arguments[PACKS_ARGUMENT]});
}

int main(int count, char **arguments) {
    if (count == 2 && strcmp(arguments[1], "--list-devices") == 0) {
        return list_devices() ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    if (count == SERVE_ARGUMENTS && strcmp(arguments[1], "--serve") == 0) {
        return serve(arguments) ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    fputs("farframe-worker is started by farframed.\n"
          "usage: farframe-worker --list-devices\n"
          "       farframe-worker --serve DEVICE THREADS MEMORY_BYTES VIEW_BYTES PACK_FOLDER\n",
          stderr);
    return USAGE_STATUS;
}

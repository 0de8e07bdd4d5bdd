#include "server/queue/devices.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "server/system/io.h"
#include "server/system/process.h"
#include "server/wire/message.h"

enum { LISTING_MILLISECONDS = 60000, SPEC_SIZE = 32 };

static const char software[] = FF_CPU_DEVICE;

typedef struct {
    struct {
        int index; // -1: none, for the cpu back end
        bool software;
    } items[FF_MAX_WORKERS];
    uint32_t count;
} choice;

bool ff_devices_need_listing(const ff_device_wishes *wishes, bool may_have_gpu) {
    for (size_t spec = 0; spec < wishes->specs.count; spec++) {
        if (strcasecmp(wishes->specs.items[spec], software) != 0) {
            return true;
        }
    }
    return wishes->specs.count == 0 && (may_have_gpu || wishes->require_gpu);
}

cJSON *ff_devices_list(const char *program, ff_error *error) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        ff_error_set_errno(error, "cannot make a pipe");
        return NULL;
    }
    ff_spawn_desc desc = {.arguments = (const char *[]){program, "--list-devices", NULL},
                          .descriptors = (int[]){-1, ends[1], STDERR_FILENO},
                          .descriptor_count = 3};
    pid_t child;
    bool spawned = ff_spawn(&desc, &child, error);
    ff_close(&ends[1]);
    cJSON *listing = NULL;
    if (spawned) {
        ff_buffer text = {0};
        struct pollfd output = {ends[0], POLLIN, 0};
        bool answered = TEMP_FAILURE_RETRY(poll(&output, 1, LISTING_MILLISECONDS)) > 0;
        if (answered && ff_read_rest(ends[0], &text)) {
            listing = ff_json_parse(ff_buffer_bytes(&text), NULL, error);
        }
        char ending[FF_EXIT_TEXT_SIZE];
        ff_exit_text(ff_kill_child(child), ending);
        if (!listing) {
            ff_error_set(error, FF_ERR_INTERNAL, "cannot list the EGL devices: %s ended with %s",
                         program, answered ? ending : "no answer in a minute");
        }
        ff_buffer_free(&text);
    }
    ff_close(&ends[0]);
    return listing;
}

static const char *text_of(const cJSON *object, const char *key) {
    const char *text = cJSON_GetStringValue(ff_json_member(object, key));
    return text ? text : "";
}

static int number_of(const cJSON *object, const char *key) {
    const cJSON *number = ff_json_member(object, key);
    return number ? number->valueint : -1;
}

static bool is(const cJSON *device, const char *key) {
    return cJSON_IsTrue(ff_json_member(device, key));
}

static void choose(choice *chosen, int index, bool is_software) {
    if (chosen->count < FF_MAX_WORKERS) {
        chosen->items[chosen->count].index = index;
        chosen->items[chosen->count++].software = is_software;
    }
}

static bool matches(const cJSON *device, const char *spec) {
    static const char nvidia_prefix[] = "GPU-";
    char index[SPEC_SIZE];
    char cuda[SPEC_SIZE];
    snprintf(index, sizeof index, "%d", number_of(device, "index"));
    snprintf(cuda, sizeof cuda, "cuda:%d", number_of(device, "cuda_index"));
    bool prefixed = strncasecmp(spec, nvidia_prefix, strlen(nvidia_prefix)) == 0;
    const char *uuid = prefixed ? spec + strlen(nvidia_prefix) : spec;
    return strcmp(spec, index) == 0 ||
           (number_of(device, "cuda_index") >= 0 && strcasecmp(spec, cuda) == 0) ||
           (uuid[0] && strcasecmp(uuid, text_of(device, "uuid")) == 0);
}

static bool choose_by_spec(const cJSON *devices, const char *spec, choice *chosen,
                           ff_error *error) {
    if (strcasecmp(spec, software) == 0) {
        choose(chosen, -1, true);
        return true;
    }
    const cJSON *unusable = NULL;
    FF_JSON_EACH(device, devices) {
        if (matches(device, spec) && is(device, "usable")) {
            choose(chosen, number_of(device, "index"), is(device, "software"));
            return true;
        }
        unusable = matches(device, spec) ? device : unusable;
    }
    if (unusable) {
        return ff_fail(error, FF_ERR_INVALID_VALUE, "the device \"%s\" cannot be used: %s", spec,
                       text_of(unusable, "problem"));
    }
    return ff_fail(error, FF_ERR_INVALID_VALUE,
                   "there is no device \"%s\"; --device takes an index, cuda:N, a UUID or "
                   "software, and `farframe doctor` lists the devices",
                   spec);
}

static bool choose_every_gpu(const cJSON *devices, bool required, choice *chosen, ff_error *error) {
    const char *problem = "";
    FF_JSON_EACH(device, devices) {
        if (is(device, "usable") && !is(device, "software") && !is(device, "duplicate")) {
            choose(chosen, number_of(device, "index"), false);
        }
        problem = problem[0] ? problem : text_of(device, "problem");
    }
    return chosen->count > 0 || !required ||
           ff_fail(error, FF_ERR_UNSUPPORTED,
                   "--require-gpu is set, but EGL has no usable GPU%s%s; `farframe doctor` says "
                   "what is missing",
                   problem[0] ? ": " : "", problem);
}

// Workers take the devices in turn. Unless their number is given, software gets one a core.
static void assign_workers(const ff_device_wishes *wishes, const choice *chosen,
                           ff_worker_plan *plan) {
    uint32_t on_software = 0;
    uint32_t turns = wishes->workers ? wishes->workers : chosen->count;
    for (uint32_t turn = 0; turn < turns; turn++) {
        int index = chosen->items[turn % chosen->count].index;
        bool is_software = chosen->items[turn % chosen->count].software;
        uint32_t copies = is_software && !wishes->workers ? wishes->cores - on_software : 1;
        for (; copies > 0 && plan->worker_count < FF_MAX_WORKERS; copies--) {
            char *device = plan->devices[plan->worker_count++];
            snprintf(device, FF_DEVICE_ARGUMENT_SIZE, index < 0 ? software : "%d", index);
            on_software += is_software;
        }
    }
    plan->software_threads = FF_MAX(wishes->cores / FF_MAX(on_software, 1), 1);
}

bool ff_devices_plan(const ff_device_wishes *wishes, const cJSON *listing, ff_worker_plan *plan,
                     ff_error *error) {
    *plan = (ff_worker_plan){0};
    if (wishes->workers > FF_MAX_WORKERS) {
        return ff_fail(error, FF_ERR_INVALID_VALUE, "--workers is at most %d", FF_MAX_WORKERS);
    }
    // Without EGL there is still the cpu back end, unless a device is wanted.
    if (text_of(listing, "problem")[0] && ff_devices_need_listing(wishes, false)) {
        return ff_fail(error, FF_ERR_UNSUPPORTED, "%s", text_of(listing, "problem"));
    }
    const cJSON *devices = ff_json_member(listing, "devices");
    choice chosen = {0};
    for (size_t spec = 0; spec < wishes->specs.count; spec++) {
        if (!choose_by_spec(devices, wishes->specs.items[spec], &chosen, error)) {
            return false;
        }
        if (wishes->require_gpu && chosen.items[chosen.count - 1].software) {
            return ff_fail(error, FF_ERR_INVALID_VALUE,
                           "--require-gpu is set, but the device \"%s\" renders in software",
                           wishes->specs.items[spec]);
        }
    }
    if (chosen.count == 0 && !choose_every_gpu(devices, wishes->require_gpu, &chosen, error)) {
        return false;
    }
    if (chosen.count == 0) {
        plan->fell_back = true;
        choose(&chosen, -1, true);
    }
    assign_workers(wishes, &chosen, plan);
    return true;
}

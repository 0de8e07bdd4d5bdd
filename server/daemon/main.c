// farframed: the one process that users start.
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "server/bucket/bucket.h"
#include "server/daemon/copying.h"
#include "server/daemon/daemon.h"
#include "server/daemon/token.h"
#include "server/queue/machine.h"
#include "server/system/log.h"

enum {
    EXIT_USAGE = 2,
    SPARE_ENCODER_THREADS = 4,
    OTHER_DESCRIPTORS = 1024 // for workers, frames, importers, uploads and refused connections
};

// Afterwards `store` is a bucket or NULL. A private daemon's store is its own, whatever its
// environment says.
static bool settle_store(ff_options *options, ff_error *error) {
    const char *given = options->is_private ? NULL : options->store;
    options->store = given && ff_is_bucket_url(given) ? given : NULL;
    if (!given || options->store) {
        return true;
    }
    if (strstr(given, "://")) {
        return ff_fail(error, FF_ERR_INVALID_VALUE,
                       "a store is a directory or s3://BUCKET/PREFIX, not \"%s\"", given);
    }
    if (options->data_dir && strcmp(options->data_dir, given) != 0 && !options->copy_from) {
        return ff_fail(error, FF_ERR_INVALID_VALUE,
                       "--store names a directory and --data-dir another; give one");
    }
    options->data_dir = given;
    return true;
}

static bool settle_data_dir(ff_options *options, ff_arena *arena, ff_error *error) {
    const char *data_home = ff_variable("XDG_DATA_HOME");
    const char *home = ff_variable("HOME");
    if (options->data_dir) {
        return true;
    }
    if (!data_home && !home) {
        return ff_fail(error, FF_ERR_MISSING_FIELD, "HOME is not set, so give --data-dir");
    }
    options->data_dir = data_home ? ff_arena_printf(arena, "%s/farframe", data_home)
                                  : ff_arena_printf(arena, "%s/.local/share/farframe", home);
    return options->data_dir || ff_fail_memory(error);
}

static bool set_log_level(const char *name, ff_error *error) {
    ff_log_level level;
    if (!ff_log_level_parse(name, &level)) {
        return ff_fail(error, FF_ERR_INVALID_VALUE,
                       "--log-level takes debug, info, warning, error or quiet, not \"%s\"", name);
    }
    ff_log_set_level(level);
    return true;
}

// Connections get a 503 before they can take the descriptors that rendering needs.
static void fit_descriptors(uint64_t *connections) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) < 0) {
        return;
    }
    if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max}) == 0) {
        limit.rlim_cur = limit.rlim_max;
    }
    uint64_t room = limit.rlim_cur - FF_MIN(OTHER_DESCRIPTORS, limit.rlim_cur * 3 / 8);
    if (room < *connections) {
        *connections = room;
        ff_log(FF_LOG_INFO, "the descriptor limit lowers --max-connections",
               FF_LOG_NUMBER("connections", room));
    }
}

static void prepare_process(ff_options *options) {
    signal(SIGPIPE, SIG_IGN);
    fit_descriptors(&options->api.server_limits.connections);
    char threads[sizeof "4294967295"];
    snprintf(threads, sizeof threads, "%u", ff_machine_cores() + SPARE_ENCODER_THREADS);
    setenv("UV_THREADPOOL_SIZE", threads, false);
}

static bool serve(ff_options *options, ff_arena *arena, ff_error *error) {
    ff_access *access = &options->api.access;
    if (!settle_store(options, error) || !settle_data_dir(options, arena, error)) {
        return false;
    }
    if (options->copy_from) {
        return ff_run_copy(options->copy_from, options->store ? options->store : options->data_dir,
                           error);
    }
    if (!ff_token_read(options->token_file, "FARFRAME_TOKEN", arena, &access->token, error) ||
        !ff_token_read(options->read_token_file, "FARFRAME_READ_TOKEN", arena, &access->read_token,
                       error)) {
        return false;
    }
    prepare_process(options);
    return ff_daemon_run(options, error);
}

int main(int argc, char **argv) {
    ff_arena arena = {0};
    ff_error error = {0};
    ff_options options;
    int status = EXIT_SUCCESS;
    if (!ff_options_read(&options, argv + (argc > 0), &arena, &error) ||
        (options.log_level && !set_log_level(options.log_level, &error))) {
        fprintf(stderr, "farframed: %s\nTry farframed --help.\n", error.detail);
        status = EXIT_USAGE;
    } else if (options.page) {
        options.page(options.flags, stdout);
    } else if (!serve(&options, &arena, &error)) {
        fprintf(stderr, "farframed: %s\n", error.detail);
        status = EXIT_FAILURE;
    }
    ff_arena_free(&arena);
    return status;
}

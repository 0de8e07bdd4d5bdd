#include "server/system/log.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "protocol/json/writer.h"
#include "server/system/io.h"

enum { TIME_SIZE = 48, NANOSECONDS_PER_MILLISECOND = 1000000 };

static const char *const level_names[] = {"debug", "info", "warning", "error", "quiet"};
static _Atomic ff_log_level least_level = FF_LOG_INFO;
static _Atomic uint64_t dropped_lines;
static pthread_mutex_t output_mutex = PTHREAD_MUTEX_INITIALIZER;

void ff_log_set_level(ff_log_level level) {
    least_level = level;
}

bool ff_log_level_parse(const char *name, ff_log_level *level) {
    for (size_t i = 0; i < FF_COUNT(level_names); i++) {
        if (strcmp(name, level_names[i]) == 0) {
            *level = (ff_log_level)i;
            return true;
        }
    }
    return false;
}

bool ff_log_enabled(ff_log_level level) {
    return level >= least_level;
}

static void write_time(ff_json_writer *json) {
    struct timespec now;
    struct tm parts;
    clock_gettime(CLOCK_REALTIME, &now);
    char text[TIME_SIZE];
    size_t length = strftime(text, sizeof text, "%FT%T", gmtime_r(&now.tv_sec, &parts));
    snprintf(text + length, sizeof text - length, ".%03ldZ",
             now.tv_nsec / NANOSECONDS_PER_MILLISECOND);
    ff_json_string(json, "time", text);
}

// A reader of the log that has stopped must not stop the program.
static bool has_room(void) {
    return poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, 0) != 0;
}

uint64_t ff_log_dropped_lines(void) {
    return dropped_lines;
}

void ff_log_write(ff_log_level level, const char *message, const ff_log_field *fields) {
    int number = errno;
    ff_buffer line = {0};
    ff_json_writer json = {&line};
    ff_json_begin_object(&json, NULL);
    write_time(&json);
    ff_json_string(&json, "level", level_names[level]);
    ff_json_string(&json, "message", message);
    for (const ff_log_field *field = fields; field->key; field++) {
        if (field->is_number) {
            ff_json_number(&json, field->key, field->number);
        } else if (field->text) {
            ff_json_string(&json, field->key, field->text);
        }
    }
    ff_json_end_object(&json);
    ff_buffer_append_text(&line, "\n");
    if (!line.failed) {
        pthread_mutex_lock(&output_mutex);
        if (has_room()) {
            ff_write_all(STDERR_FILENO, line.data, line.size);
        } else {
            dropped_lines++;
        }
        pthread_mutex_unlock(&output_mutex);
    }
    ff_buffer_free(&line);
    errno = number;
}

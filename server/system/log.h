// JSON lines on standard error. Any thread; lines never interleave.
//
//     ff_log(FF_LOG_INFO, "request", FF_LOG_TEXT("request_id", id), FF_LOG_NUMBER("status", 200));
//     {"time":"2026-01-02T03:04:05.678Z","level":"info","message":"request","request_id":"7",...}
#pragma once

#include "protocol/base/buffer.h"

// Lines below the level that is set are dropped; FF_LOG_QUIET drops all.
typedef enum { FF_LOG_DEBUG, FF_LOG_INFO, FF_LOG_WARNING, FF_LOG_ERROR, FF_LOG_QUIET } ff_log_level;

typedef struct {
    const char *key; // NULL ends a list
    bool is_number;
    const char *text; // any bytes; NULL leaves the field out
    double number;
} ff_log_field;

#define FF_LOG_TEXT(name, value) ((ff_log_field){.key = (name), .text = (value)})
#define FF_LOG_NUMBER(name, value)                                                                 \
    ((ff_log_field){.key = (name), .is_number = true, .number = (double)(value)})
#define FF_LOG_REQUEST(id) FF_LOG_TEXT("request_id", id)
#define FF_LOG_FAILURE(error)                                                                      \
    FF_LOG_TEXT("code", ff_code_name((error)->code)), FF_LOG_TEXT("detail", (error)->detail)

// ff_log(level, message, fields...). A dropped line's arguments are not evaluated.
#define ff_log(level, ...) FF_LOG_LINE(level, __VA_ARGS__, {0})
#define FF_LOG_LINE(level, message, ...)                                                           \
    (ff_log_enabled(level) ? ff_log_write(level, message, (const ff_log_field[]){__VA_ARGS__})     \
                           : (void)0)

// FF_LOG_INFO until it is set.
void ff_log_set_level(ff_log_level level);
// Reads "debug", "info", "warning", "error" or "quiet".
bool ff_log_level_parse(const char *name, ff_log_level *level);
bool ff_log_enabled(ff_log_level level);
// Lines that found standard error full. One of up to PIPE_BUF bytes never waits for it.
uint64_t ff_log_dropped_lines(void);
void ff_log_write(ff_log_level level, const char *message, const ff_log_field *fields);

// Errors as values. A function that can fail returns false (or NULL) and fills an ff_error.
#pragma once

#include <stdbool.h>

// Name, HTTP status, wire code, meaning. The wire codes are part of the API: add, never rename.
#define FF_ERRORS(X)                                                                               \
    X(BAD_REQUEST, 400, "bad_request", "The HTTP message or a query parameter is malformed")       \
    X(INVALID_JSON, 400, "invalid_json", "The body is not JSON")                                   \
    X(UNAUTHORIZED, 401, "unauthorized", "The token or signature is missing or wrong")             \
    X(FORBIDDEN, 403, "forbidden", "The origin, the host or this token is not allowed to do that") \
    X(NOT_FOUND, 404, "not_found", "No such route, stored scene or asset")                         \
    X(METHOD_NOT_ALLOWED, 405, "method_not_allowed", "The route does not take this method")        \
    X(REQUEST_TIMEOUT, 408, "request_timeout", "The request arrived too slowly")                   \
    X(IN_USE, 409, "in_use", "A stored scene uses this asset")                                     \
    X(STALE_REVISION, 412, "stale_revision", "If-Match or If-None-Match does not hold")            \
    X(TOO_LARGE, 413, "too_large", "The body has too many bytes")                                  \
    X(INVALID_VALUE, 422, "invalid_value", "A value has the wrong type or makes no sense")         \
    X(UNKNOWN_FIELD, 422, "unknown_field", "An object has a field that does not exist")            \
    X(REPEATED_FIELD, 422, "repeated_field", "An object has the same field twice")                 \
    X(MISSING_FIELD, 422, "missing_field", "A required field is absent")                           \
    X(UNKNOWN_REFERENCE, 422, "unknown_reference", "A name or an asset id refers to nothing")      \
    X(OVER_LIMIT, 422, "over_limit", "A count or a size is past one of the daemon's limits")       \
    X(BAD_ASSET, 422, "bad_asset", "The uploaded file cannot be read")                             \
    X(UNSUPPORTED, 422, "unsupported", "The file or request needs a feature that is absent")       \
    X(HEAD_TOO_LARGE, 431, "head_too_large", "The URL and the headers have too many bytes")        \
    X(RENDERER_CRASHED, 500, "renderer_crashed", "This request crashes the renderer")              \
    X(INTERNAL, 500, "internal", "A fault in farframe or its machine")                             \
    X(OUT_OF_MEMORY, 503, "out_of_memory", "There is not enough memory right now")                 \
    X(BUSY, 503, "busy", "The daemon is full, stopping or cut off from its store")                 \
    X(DEADLINE, 504, "deadline_exceeded", "The work took longer than its timeout")                 \
    X(DISK_FULL, 507, "disk_full", "The data directory has no room")

typedef enum {
    FF_OK,
#define FF_ERROR_NAME(name, status, code, meaning) FF_ERR_##name,
    FF_ERRORS(FF_ERROR_NAME)
#undef FF_ERROR_NAME
        FF_ERROR_COUNT
} ff_code;

enum { FF_POINTER_SIZE = 384, FF_DETAIL_SIZE = 512 };

// Holds no pointers, so it may be copied between threads and processes.
typedef struct {
    ff_code code;
    char pointer[FF_POINTER_SIZE]; // RFC 6901 pointer to the value at fault; may be empty
    char detail[FF_DETAIL_SIZE];   // one sentence that names the cause; valid UTF-8
} ff_error;

#define FF_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

// Sets the code and the detail and empties the pointer. The arguments may point into `error`.
void ff_error_set(ff_error *error, ff_code code, const char *format, ...) FF_PRINTF(3);

// Puts one escaped segment in front of the pointer. Callers add theirs as the failure unwinds.
void ff_error_prefix(ff_error *error, const char *format, ...) FF_PRINTF(2);

// The same as expressions that are false, for `return ff_fail(error, ...);`.
#define ff_fail(...) (ff_error_set(__VA_ARGS__), ff_false())
#define ff_fail_within(...) (ff_error_prefix(__VA_ARGS__), ff_false())
#define ff_fail_memory(error) ff_fail(error, FF_ERR_OUT_OF_MEMORY, "out of memory")

static inline bool ff_false(void) {
    return false;
}

int ff_code_status(ff_code code);
const char *ff_code_name(ff_code code);
const char *ff_code_meaning(ff_code code);

// Who may do what: tokens, signed URLs, origins and hosts. Any thread.
#pragma once

#include "protocol/base/arena.h"
#include "protocol/scene.h"
#include "server/net/head.h"

// Each includes those before it.
typedef enum { FF_ROLE_NONE, FF_ROLE_READ, FF_ROLE_WRITE } ff_role;

typedef struct {
    const char *token, *read_token; // each may be NULL; with neither, everyone may write
    ff_names origins;               // "*" allows all
    ff_names hosts;
    bool loopback;
} ff_access;

static inline bool ff_access_needs_token(const ff_access *access) {
    return access->token || access->read_token;
}

// Takes the same time however much of the token is right. `token` may be NULL.
ff_role ff_access_role(const ff_access *access, const char *token);
// The token of an "Authorization: Bearer" header, or NULL.
const char *ff_bearer_token(const ff_head *head);

// The password of an "Authorization: Basic" header, in `arena`, or NULL.
const char *ff_basic_password(const ff_head *head, ff_arena *arena);

// Checks `sig` and `expires`, and gives the seconds that the URL has left.
bool ff_access_check_signature(const ff_access *access, const ff_head *head, int64_t now,
                               int64_t *seconds_left, ff_error *error);

// Refuses a foreign Host where that could be DNS rebinding, a foreign Origin, and, if there is no
// token, another site's page that is not allowed. `shared` becomes the origin if it is foreign but
// allowed, which calls for CORS, and else NULL.
bool ff_access_check_source(const ff_access *access, const ff_head *head, const char **shared,
                            ff_error *error);

#include "server/api/dispatch.h"

#include <string.h>
#include <time.h>

#include "server/api/parameters.h"

static bool check_source(ff_call *call, bool *shared) {
    const ff_access *access = &call->api->desc.access;
    ff_exchange *exchange = call->exchange;
    const char *origin;
    if (access->origins.count > 0) {
        ff_exchange_header(exchange, "Vary", "Origin");
    }
    if (!ff_access_check_source(access, &exchange->head, &origin, &call->error)) {
        return false;
    }
    *shared = origin;
    if (origin) {
        ff_exchange_header(exchange, "Access-Control-Allow-Origin", "%s", origin);
        ff_exchange_header(exchange, "Access-Control-Expose-Headers",
                           "ETag, Location, Retry-After, X-Request-Id, Farframe-Warning");
    }
    return true;
}

static bool find_route(ff_call *call) {
    const ff_head *head = &call->exchange->head;
    const char *method = strcmp(head->method, "HEAD") == 0 ? "GET" : head->method;
    for (const ff_route *route = ff_routes; route < ff_routes + ff_route_count; route++) {
        ff_bytes found[FF_PATH_ARGUMENTS] = {0};
        if (strcmp(route->method, method) != 0 || !ff_route_matches(route, head->path, found)) {
            continue;
        }
        call->route = route;
        for (size_t i = 0; i < FF_PATH_ARGUMENTS && found[i].data; i++) {
            call->arguments[i] =
                ff_arena_printf(&call->arena, "%.*s", (int)found[i].size, found[i].data);
            if (!call->arguments[i]) {
                return ff_fail_memory(&call->error);
            }
        }
        break;
    }
    return true;
}

// The methods that the path takes; empty if there is no such path.
static const char *allowed_methods(ff_call *call) {
    const char *list = "";
    for (const ff_route *route = ff_routes; list && route < ff_routes + ff_route_count; route++) {
        if (ff_route_matches(route, call->exchange->head.path, (ff_bytes[FF_PATH_ARGUMENTS]){0})) {
            list = ff_arena_printf(&call->arena, "%s%s%s%s", list, *list ? ", " : "", route->method,
                                   strcmp(route->method, "GET") == 0 ? ", HEAD" : "");
        }
    }
    return list ? list : "";
}

static void answer_options(ff_call *call, bool shared) {
    const char *methods = allowed_methods(call);
    ff_exchange_header(call->exchange, "Allow", "%s", methods);
    if (shared) {
        ff_exchange_header(call->exchange, "Access-Control-Allow-Methods", "%s", methods);
        ff_exchange_header(call->exchange, "Access-Control-Allow-Headers",
                           "Authorization, Content-Type, If-Match, If-None-Match, X-Request-Id");
        ff_exchange_header(call->exchange, "Access-Control-Max-Age", "%d", FF_DAY_SECONDS);
    }
    call->status = 204;
    ff_call_reply(call);
}

static bool check_capacity(ff_call *call) {
    if (call->route && (call->route->flags & FF_ROUTE_PROBE)) {
        return true;
    }
    if (call->exchange->surplus) {
        return ff_fail(&call->error, FF_ERR_BUSY, "too many connections (--max-connections)");
    }
    return !call->api->draining || ff_fail_draining(&call->error);
}

static bool check_role(ff_call *call) {
    const ff_access *access = &call->api->desc.access;
    const ff_head *head = &call->exchange->head;
    ff_role needed = call->route ? call->route->role : FF_ROLE_READ;
    unsigned flags = call->route ? call->route->flags : 0;
    if (needed == FF_ROLE_NONE) {
        return true;
    }
    const char *token = ff_bearer_token(head);
    if (!token && (flags & FF_ROUTE_BASIC)) {
        token = ff_basic_password(head, &call->arena);
    }
    call->role = ff_access_role(access, token);
    if (call->role == FF_ROLE_NONE && (flags & FF_ROUTE_SIGNED) && ff_head_parameter(head, "sig")) {
        call->is_signed = true;
        return ff_access_check_signature(access, head, time(NULL), &call->signed_seconds,
                                         &call->error);
    }
    if (call->role == FF_ROLE_NONE) {
        return (!token && (flags & FF_ROUTE_LATE_TOKEN)) ||
               ff_fail(&call->error, FF_ERR_UNAUTHORIZED,
                       token ? "the token is wrong" : "send the token as Authorization: Bearer");
    }
    return ff_require_role(call->role, needed, &call->error);
}

static bool check_route(ff_call *call) {
    const ff_head *head = &call->exchange->head;
    if (call->route) {
        return true;
    }
    const char *methods = allowed_methods(call);
    if (!*methods) {
        return ff_fail(&call->error, FF_ERR_NOT_FOUND, "there is no route %s", head->path);
    }
    ff_exchange_header(call->exchange, "Allow", "%s", methods);
    return ff_fail(&call->error, FF_ERR_METHOD_NOT_ALLOWED, "%s takes %s, not %s", head->path,
                   methods, head->method);
}

static bool read_query(ff_call *call) {
    const ff_pairs *pairs = &call->exchange->head.query;
    if (!call->route->query) {
        return true;
    }
    call->query = ff_read_parameters(call->route->query, pairs->items, pairs->count,
                                     &call->query_tree, &call->arena, &call->error);
    return call->query;
}

void ff_dispatch(ff_call *call) {
    bool shared = false;
    bool routed = check_source(call, &shared) && find_route(call);
    if (routed && strcmp(call->exchange->head.method, "OPTIONS") == 0) {
        answer_options(call, shared);
    } else if (routed && check_capacity(call) && check_role(call) && check_route(call) &&
               read_query(call)) {
        call->route->handle(call);
    } else {
        ff_call_fail(call, &call->error);
    }
}

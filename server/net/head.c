#include "server/net/head.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool decode(char *text, bool plus_is_space, ff_error *error) {
    char *out = text;
    for (const char *at = text; *at; at++) {
        if (*at != '%') {
            *out++ = *at == '+' && plus_is_space ? ' ' : *at;
            continue;
        }
        if (!isxdigit((unsigned char)at[1]) || !isxdigit((unsigned char)at[2])) {
            return ff_fail(error, FF_ERR_BAD_REQUEST,
                           "the URL has a %% without two hex digits; write it as %%25");
        }
        char byte = (char)strtol((char[]){at[1], at[2], 0}, NULL, 16);
        if (byte == 0) {
            return ff_fail(error, FF_ERR_BAD_REQUEST, "the URL has an encoded NUL");
        }
        *out++ = byte;
        at += 2;
    }
    *out = 0;
    return true;
}

static bool add_pair(ff_pairs *pairs, const char *name, const char *value, ff_error *error) {
    ff_pair *pair = ff_array_push(pairs);
    if (!pair) {
        return ff_fail_memory(error);
    }
    *pair = (ff_pair){name, value};
    return true;
}

static bool split_target(ff_head *head, char *target, ff_error *error) {
    char *query = target;
    char *path = strsep(&query, "?");
    char *authority = *path == '/' ? NULL : strstr(path, "://");
    if (authority) {
        path = strchrnul(authority + strlen("://"), '/');
    }
    if (!decode(path, false, error)) {
        return false;
    }
    head->path = *path ? path : "/";
    while (query) {
        char *value = strsep(&query, "&");
        char *name = strsep(&value, "=");
        if (!*name && !value) {
            continue;
        }
        if (!decode(name, true, error) || (value && !decode(value, true, error)) ||
            !add_pair(&head->query, name, value ? value : "", error)) {
            return false;
        }
    }
    return true;
}

bool ff_head_split(ff_head *head, ff_error *error) {
    char *target = (char *)head->text.data;
    char *end = target + head->text.size;
    for (char *name = target + strlen(target) + 1; name < end;) {
        char *value = name + strlen(name) + 1;
        size_t length = strlen(value);
        if (!add_pair(&head->headers, name, value, error)) {
            return false;
        }
        name = value + length + 1;
        while (length > 0 && isblank((unsigned char)value[length - 1])) {
            value[--length] = 0;
        }
    }
    return split_target(head, target, error);
}

void ff_head_free(ff_head *head) {
    free(head->query.items);
    free(head->headers.items);
    ff_buffer_free(&head->text);
    *head = (ff_head){0};
}

static const char *find(const ff_pairs *pairs, const char *name,
                        int (*compare)(const char *, const char *)) {
    for (size_t i = 0; i < pairs->count; i++) {
        if (compare(pairs->items[i].name, name) == 0) {
            return pairs->items[i].value;
        }
    }
    return NULL;
}

const char *ff_head_header(const ff_head *head, const char *name) {
    return find(&head->headers, name, strcasecmp);
}

const char *ff_head_parameter(const ff_head *head, const char *name) {
    return find(&head->query, name, strcmp);
}

static bool any_item(const ff_head *head, const char *name, const char *wanted,
                     bool (*matches)(const char *item, size_t length, const char *wanted)) {
    for (size_t i = 0; i < head->headers.count; i++) {
        const ff_pair *header = &head->headers.items[i];
        if (strcasecmp(header->name, name) != 0) {
            continue;
        }
        for (const char *item = header->value; *(item += strspn(item, ", \t"));) {
            size_t length = strcspn(item, ",");
            if (matches(item, length, wanted)) {
                return true;
            }
            item += length;
        }
    }
    return false;
}

static bool is_token(const char *item, size_t length, const char *wanted) {
    size_t token = strcspn(item, ",; \t");
    const char *weight = memmem(item + token, length - token, "q=", 2);
    return token == strlen(wanted) && strncasecmp(item, wanted, token) == 0 &&
           (!weight || strtod(weight + 2, NULL) > 0);
}

bool ff_head_lists(const ff_head *head, const char *name, const char *item) {
    return any_item(head, name, item, is_token);
}

// Proxies that compress make tags weak, and people leave the quotes out.
static bool is_tag(const char *item, size_t length, const char *wanted) {
    (void)length;
    if (*item == '*') {
        return true;
    }
    item += strncmp(item, "W/", 2) == 0 ? 2 : 0;
    item += *item == '"';
    size_t size = strcspn(item, "\", \t");
    return size == strlen(wanted) && memcmp(item, wanted, size) == 0;
}

bool ff_head_has_tag(const ff_head *head, const char *name, const char *tag) {
    return any_item(head, name, tag, is_tag);
}

void ff_url_encode(ff_buffer *out, const char *text) {
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (isalnum(*at) || strchr("-._~", *at)) {
            ff_buffer_append(out, at, 1);
        } else {
            ff_buffer_printf(out, "%%%02X", *at);
        }
    }
}

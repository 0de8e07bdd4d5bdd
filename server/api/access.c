#include "server/api/access.h"

#include <arpa/inet.h>
#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "server/system/hex.h"

// Comparing digests hides the secret's length as well.
static bool secrets_match(const char *secret, const char *offered) {
    unsigned char digests[2][SHA256_DIGEST_LENGTH];
    return secret && SHA256((const unsigned char *)secret, strlen(secret), digests[0]) &&
           SHA256((const unsigned char *)offered, strlen(offered), digests[1]) &&
           CRYPTO_memcmp(digests[0], digests[1], SHA256_DIGEST_LENGTH) == 0;
}

ff_role ff_access_role(const ff_access *access, const char *token) {
    if (!ff_access_needs_token(access)) {
        return FF_ROLE_WRITE;
    }
    bool writes = token && secrets_match(access->token, token);
    bool reads = token && secrets_match(access->read_token, token);
    return writes ? FF_ROLE_WRITE : reads ? FF_ROLE_READ : FF_ROLE_NONE;
}

static const char *credentials(const ff_head *head, const char *scheme) {
    const char *value = ff_head_header(head, "Authorization");
    if (!value || strncasecmp(value, scheme, strlen(scheme)) != 0) {
        return NULL;
    }
    value += strlen(scheme);
    return value + strspn(value, " ");
}

const char *ff_bearer_token(const ff_head *head) {
    return credentials(head, "Bearer ");
}

const char *ff_basic_password(const ff_head *head, ff_arena *arena) {
    const char *encoded = credentials(head, "Basic ");
    size_t length = encoded ? strlen(encoded) : 0;
    unsigned char *pair = encoded ? FF_NEW(arena, unsigned char, length + 1) : NULL;
    if (!pair || EVP_DecodeBlock(pair, (const unsigned char *)encoded, (int)length) < 0) {
        return NULL;
    }
    const char *colon = strchr((const char *)pair, ':');
    return colon ? colon + 1 : NULL;
}

static int compare_pairs(const void *a, const void *b) {
    const ff_pair *left = a;
    const ff_pair *right = b;
    int order = strcmp(left->name, right->name);
    return order ? order : strcmp(left->value, right->value);
}

// The path, then every parameter but `sig` in sorted order, spelled in one way.
static ff_buffer canonical_url(const ff_head *head) {
    ff_buffer sorted = {0};
    ff_buffer_append(&sorted, head->query.items, head->query.count * sizeof(ff_pair));
    ff_buffer url = {.failed = sorted.failed};
    if (!sorted.failed) {
        ff_pair *pairs = (ff_pair *)sorted.data;
        qsort(pairs, head->query.count, sizeof *pairs, compare_pairs);
        ff_buffer_append_text(&url, head->path);
        const char *separator = "?";
        for (size_t i = 0; i < head->query.count; i++) {
            if (strcmp(pairs[i].name, "sig") != 0) {
                ff_buffer_append_text(&url, separator);
                ff_url_encode(&url, pairs[i].name);
                ff_buffer_append_text(&url, "=");
                ff_url_encode(&url, pairs[i].value);
                separator = "&";
            }
        }
    }
    ff_buffer_free(&sorted);
    return url;
}

static bool signed_by(const char *key, const ff_buffer *url, const char *signature) {
    unsigned char digest[SHA256_DIGEST_LENGTH];
    char expected[2 * SHA256_DIGEST_LENGTH + 1];
    if (!key || !HMAC(EVP_sha256(), key, (int)strlen(key), url->data, url->size, digest, NULL)) {
        return false;
    }
    ff_hex_encode((ff_bytes){digest, sizeof digest}, expected);
    return secrets_match(expected, signature);
}

bool ff_access_check_signature(const ff_access *access, const ff_head *head, int64_t now,
                               int64_t *seconds_left, ff_error *error) {
    const char *signature = ff_head_parameter(head, "sig");
    const char *expires = ff_head_parameter(head, "expires");
    if (!signature || !expires || !*expires || expires[strspn(expires, "0123456789")]) {
        return ff_fail(error, FF_ERR_UNAUTHORIZED,
                       "a signed URL needs `sig`, and `expires` in whole seconds since 1970");
    }
    ff_buffer url = canonical_url(head);
    bool failed = url.failed;
    bool genuine = !failed && (signed_by(access->token, &url, signature) ||
                               signed_by(access->read_token, &url, signature));
    ff_buffer_free(&url);
    if (!genuine) {
        return failed ? ff_fail_memory(error)
                      : ff_fail(error, FF_ERR_UNAUTHORIZED, "`sig` does not match the URL");
    }
    *seconds_left = strtoll(expires, NULL, 10) - now;
    return *seconds_left >= 0 || ff_fail(error, FF_ERR_UNAUTHORIZED, "the signed URL has expired");
}

static bool is_listed(ff_names names, const char *name) {
    for (size_t i = 0; i < names.count; i++) {
        if (strcmp(names.items[i], "*") == 0 || strcasecmp(names.items[i], name) == 0) {
            return true;
        }
    }
    return false;
}

static bool is_own_host(const ff_access *access, const char *host) {
    static const char local_domain[] = ".localhost";
    char name[256];
    size_t length = *host == '[' ? strcspn(host, "]") + 1 : strcspn(host, ":");
    if (length >= sizeof name) {
        return false;
    }
    snprintf(name, sizeof name, "%.*s", (int)length, host);
    const char *dot = strrchr(name, '.');
    struct in_addr address;
    return strcasecmp(name, "localhost") == 0 || (dot && strcasecmp(dot, local_domain) == 0) ||
           strcmp(name, "[::1]") == 0 ||
           (inet_pton(AF_INET, name, &address) == 1 &&
            ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET) ||
           is_listed(access->hosts, name) || is_listed(access->hosts, host);
}

static bool has_header(const ff_head *head, const char *name, const char *value) {
    const char *given = ff_head_header(head, name);
    return given && strcasecmp(given, value) == 0;
}

static bool is_referrer_allowed(const ff_access *access, const ff_head *head) {
    const char *referrer = ff_head_header(head, "Referer");
    const char *authority = referrer ? strstr(referrer, "://") : NULL;
    char origin[512] = "";
    if (authority) {
        authority += strlen("://");
        snprintf(origin, sizeof origin, "%.*s",
                 (int)(authority + strcspn(authority, "/?#") - referrer), referrer);
    }
    return is_listed(access->origins, origin);
}

// For a request without Origin, such as an <img> makes. Where there is a token, a page needs that
// or a signature anyway.
static bool check_site(const ff_access *access, const ff_head *head, ff_error *error) {
    bool by_person = has_header(head, "Sec-Fetch-Mode", "navigate") &&
                     has_header(head, "Sec-Fetch-Dest", "document") &&
                     has_header(head, "Sec-Fetch-User", "?1");
    return ff_access_needs_token(access) || !has_header(head, "Sec-Fetch-Site", "cross-site") ||
           by_person || is_referrer_allowed(access, head) ||
           ff_fail(error, FF_ERR_FORBIDDEN,
                   "a page of another site made this request; see --allow-origin");
}

bool ff_access_check_source(const ff_access *access, const ff_head *head, const char **shared,
                            ff_error *error) {
    *shared = NULL;
    const char *host = ff_head_header(head, "Host");
    if (host && access->loopback && !ff_access_needs_token(access) && !is_own_host(access, host)) {
        return ff_fail(error, FF_ERR_FORBIDDEN, "the Host \"%s\" is foreign; see --allow-host",
                       host);
    }
    const char *origin = ff_head_header(head, "Origin");
    const char *authority = origin ? strstr(origin, "://") : NULL;
    if (!origin) {
        return check_site(access, head, error);
    }
    if (host && authority && strcasecmp(authority + strlen("://"), host) == 0) {
        return true;
    }
    if (!is_listed(access->origins, origin)) {
        return ff_fail(error, FF_ERR_FORBIDDEN, "the Origin \"%s\" is foreign; see --allow-origin",
                       origin);
    }
    *shared = origin;
    return true;
}

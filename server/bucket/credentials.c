#include "server/bucket/credentials.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "protocol/base/maths.h"
#include "server/system/io.h"
#include "server/xml/search.h"

enum { RETRY_SECONDS = 10 };

const char *ff_aws_region(void) {
    const char *region = ff_aws_variable("AWS_REGION", "AWS_DEFAULT_REGION");
    return region ? region : "us-east-1";
}

static bool copy_variable(const char *name, bool needed, char *to, size_t size, ff_error *error) {
    const char *value = ff_aws_variable(name, NULL);
    if (!value && needed) {
        return ff_fail(error, FF_ERR_MISSING_FIELD,
                       "%s is not set: a bucket needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, "
                       "or AWS_WEB_IDENTITY_TOKEN_FILE and AWS_ROLE_ARN",
                       name);
    }
    // A secret that was made from a file often ends with a line break.
    size_t length = value ? strcspn(value, "\r\n") : 0;
    snprintf(to, size, "%.*s", (int)length, value ? value : "");
    return length < size ||
           ff_fail(error, FF_ERR_OVER_LIMIT, "%s has more than %zu bytes", name, size - 1);
}

// The file is read each time, since Kubernetes replaces it.
static bool write_form(const char *token_path, const char *role, ff_buffer *form, ff_error *error) {
    ff_buffer token = {0};
    int file = open(token_path, O_RDONLY | O_CLOEXEC);
    bool readable = (file >= 0 && ff_read_rest(file, &token)) ||
                    ff_fail_errno(error, "cannot read AWS_WEB_IDENTITY_TOKEN_FILE, %s", token_path);
    ff_close(&file);
    const char *session = ff_aws_variable("AWS_ROLE_SESSION_NAME", NULL);
    ff_buffer_append_text(form, "Action=AssumeRoleWithWebIdentity&Version=2011-06-15&RoleArn=");
    ff_append_encoded(form, role, false);
    ff_buffer_append_text(form, "&RoleSessionName=");
    ff_append_encoded(form, session ? session : "farframe", false);
    ff_buffer_append_text(form, "&WebIdentityToken=");
    if (token.size) {
        ff_buffer_truncate(&token, strcspn((const char *)token.data, "\r\n"));
        ff_append_encoded(form, (const char *)token.data, false);
    }
    ff_buffer_free(&token);
    return readable && (!form->failed || ff_fail_memory(error));
}

static bool take_lent_keys(ff_credentials *credentials, ff_bytes reply) {
    ff_keys keys;
    char end[64];
    struct tm time_of_end = {0};
    ff_xml_copy_text(reply, "AccessKeyId", keys.id, sizeof keys.id);
    ff_xml_copy_text(reply, "SecretAccessKey", keys.secret, sizeof keys.secret);
    ff_xml_copy_text(reply, "SessionToken", keys.session, sizeof keys.session);
    ff_xml_copy_text(reply, "Expiration", end, sizeof end);
    if (!*keys.id || !*keys.secret || !strptime(end, "%Y-%m-%dT%H:%M:%S", &time_of_end)) {
        return false;
    }
    time_t now = time(NULL);
    pthread_mutex_lock(&credentials->mutex);
    credentials->keys = keys;
    credentials->end = timegm(&time_of_end);
    credentials->renewal = now + (credentials->end - now) / 2;
    pthread_mutex_unlock(&credentials->mutex);
    return true;
}

static bool borrow(ff_credentials *credentials, const char *token_path, const char *role,
                   const atomic_bool *interrupted, ff_error *error) {
    char regional[128];
    snprintf(regional, sizeof regional, "https://sts.%s.amazonaws.com/", ff_aws_region());
    const char *endpoint = ff_aws_variable("AWS_ENDPOINT_URL_STS", "AWS_ENDPOINT_URL");
    ff_buffer form = {0};
    ff_buffer reply = {0};
    CURL *curl = curl_easy_init();
    bool fine = (curl || ff_fail_memory(error)) && write_form(token_path, role, &form, error);
    ff_transfer transfer = {"POST", endpoint ? endpoint : regional, ff_buffer_bytes(&form),
                            interrupted, &reply};
    fine = fine && ff_transfer_run(curl, &transfer, error) &&
           (take_lent_keys(credentials, ff_buffer_bytes(&reply)) ||
            ff_fail(error, FF_ERR_BUSY, "STS lends no keys for %s: %s", role, transfer.cause));
    curl_easy_cleanup(curl);
    ff_buffer_free(&reply);
    ff_buffer_free(&form);
    return fine;
}

bool ff_credentials_get(ff_credentials *credentials, const atomic_bool *interrupted, ff_keys *keys,
                        ff_error *error) {
    const char *token_path = ff_aws_variable("AWS_WEB_IDENTITY_TOKEN_FILE", NULL);
    const char *role = ff_aws_variable("AWS_ROLE_ARN", NULL);
    if (!token_path || !role || ff_aws_variable("AWS_ACCESS_KEY_ID", NULL)) {
        return copy_variable("AWS_ACCESS_KEY_ID", true, keys->id, sizeof keys->id, error) &&
               copy_variable("AWS_SECRET_ACCESS_KEY", true, keys->secret, sizeof keys->secret,
                             error) &&
               copy_variable("AWS_SESSION_TOKEN", false, keys->session, sizeof keys->session,
                             error);
    }
    // While one call renews keys that still hold, the others go on with them.
    pthread_mutex_lock(&credentials->mutex);
    time_t now = time(NULL);
    bool is_due = now >= FF_MIN(credentials->renewal, credentials->end);
    credentials->renewal = is_due ? now + RETRY_SECONDS : credentials->renewal;
    pthread_mutex_unlock(&credentials->mutex);
    bool borrowed = is_due && borrow(credentials, token_path, role, interrupted, error);
    pthread_mutex_lock(&credentials->mutex);
    bool usable = !is_due || borrowed || time(NULL) < credentials->end;
    *keys = credentials->keys;
    pthread_mutex_unlock(&credentials->mutex);
    return usable;
}

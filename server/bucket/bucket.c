#include "server/bucket/bucket.h"

#include <openssl/sha.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "protocol/base/maths.h"
#include "server/bucket/credentials.h"
#include "server/system/hex.h"
#include "server/system/io.h"
#include "server/xml/search.h"

#define SCHEME "s3://"
#define NOTE_HEADER "x-amz-meta-note"

enum {
    MOST_PREFIX_BYTES = 512,
    MOST_IDLE_HANDLES = 32,
    MOST_TRIES = 8,
    TRYING_SECONDS = 8,
    SMALL_BODY_BYTES = 1 << 20,
    PAUSE_SECONDS = 1
};

struct ff_bucket {
    char *url;
    ff_buffer root;   // the bucket's URL, with a slash at its end
    ff_buffer prefix; // empty, or with a slash at its end
    ff_credentials credentials;
    atomic_bool interrupted;

    pthread_mutex_t mutex;
    CURL *idle[MOST_IDLE_HANDLES]; // with their open connections
    size_t idle_count;
    double pause_end; // 0 while the bucket answers; infinite while one call finds out
    ff_error outage;
};

bool ff_is_bucket_url(const char *text) {
    return strncasecmp(text, SCHEME, strlen(SCHEME)) == 0;
}

static void locate(ff_buffer *root, const char *name, int length) {
    const char *endpoint = ff_aws_variable("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL");
    if (endpoint) {
        ff_buffer_printf(root, "%s%s%.*s/", endpoint,
                         endpoint[strlen(endpoint) - 1] == '/' ? "" : "/", length, name);
    } else if (memchr(name, '.', (size_t)length)) { // no certificate would match it as a host
        ff_buffer_printf(root, "https://s3.%s.amazonaws.com/%.*s/", ff_aws_region(), length, name);
    } else {
        ff_buffer_printf(root, "https://%.*s.s3.%s.amazonaws.com/", length, name, ff_aws_region());
    }
}

// Leaves out empty parts. False if one is . or .., which a URL would not keep.
static bool tidy_prefix(const char *text, ff_buffer *prefix) {
    ff_buffer_append_text(prefix, "");
    while (*(text += strspn(text, "/"))) {
        size_t length = strcspn(text, "/");
        if (length <= 2 && strspn(text, ".") == length) {
            return false;
        }
        ff_buffer_printf(prefix, "%.*s/", (int)length, text);
        text += length;
    }
    return prefix->size <= MOST_PREFIX_BYTES;
}

bool ff_bucket_open(const char *url, ff_bucket **bucket, ff_error *error) {
    ff_bucket *self = *bucket = malloc(sizeof *self);
    if (!self) {
        return ff_fail_memory(error);
    }
    *self = (ff_bucket){strdup(url), .credentials = FF_NO_CREDENTIALS,
                        .mutex = PTHREAD_MUTEX_INITIALIZER};
    const char *name = url + strlen(SCHEME);
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789.-");
    locate(&self->root, name, (int)length);
    bool fine = (length >= 3 && (!name[length] || name[length] == '/') &&
                 tidy_prefix(name + length, &self->prefix)) ||
                ff_fail(error, FF_ERR_INVALID_VALUE,
                        "\"%.200s\" is not s3://BUCKET/PREFIX, with a bucket of lower-case "
                        "letters, digits, dots and dashes, and a prefix of up to %d bytes",
                        url, MOST_PREFIX_BYTES);
    fine = fine &&
           ((self->url && !self->root.failed && !self->prefix.failed) || ff_fail_memory(error));
    if (!fine) {
        ff_bucket_close(bucket);
    }
    return fine;
}

void ff_bucket_interrupt(ff_bucket *bucket) {
    bucket->interrupted = true;
}

void ff_bucket_close(ff_bucket **bucket) {
    ff_bucket *self = *bucket;
    if (!self) {
        return;
    }
    while (self->idle_count > 0) {
        curl_easy_cleanup(self->idle[--self->idle_count]);
    }
    ff_buffer_free(&self->root);
    ff_buffer_free(&self->prefix);
    free(self->url);
    free(self);
    *bucket = NULL;
}

const char *ff_bucket_url(const ff_bucket *bucket) {
    return bucket->url;
}

void ff_back_off(int try) {
    enum { FIRST_MICROSECONDS = 16000, MOST_DOUBLINGS = 5 };
    usleep(arc4random_uniform((uint32_t)FIRST_MICROSECONDS << FF_MIN(try, MOST_DOUBLINGS)));
}

static bool add_header(struct curl_slist **headers, const char *name, const char *value) {
    if (!value || !*value) {
        return true;
    }
    ff_buffer line = {0};
    ff_buffer_printf(&line, "%s: %s", name, value);
    struct curl_slist *longer =
        line.failed ? NULL : curl_slist_append(*headers, (const char *)line.data);
    ff_buffer_free(&line);
    *headers = longer ? longer : *headers;
    return longer != NULL;
}

static void copy_header(CURL *curl, const char *name, char *to, size_t size) {
    struct curl_header *header = NULL;
    bool found = curl_easy_header(curl, name, 0, CURLH_HEADER, -1, &header) == CURLHE_OK;
    snprintf(to, size, "%s", found ? header->value : "");
}

static bool sign(ff_bucket *bucket, CURL *curl, const ff_bucket_call *call,
                 struct curl_slist **headers, ff_error *error) {
    ff_keys keys;
    if (!ff_credentials_get(&bucket->credentials, &bucket->interrupted, &keys, error)) {
        return false;
    }
    uint8_t digest[SHA256_DIGEST_LENGTH];
    char hex[2 * sizeof digest + 1];
    ff_hex_encode((ff_bytes){SHA256(call->body.data, call->body.size, digest), sizeof digest}, hex);
    char scope[128];
    snprintf(scope, sizeof scope, "aws:amz:%s:s3", ff_aws_region());
    curl_easy_setopt(curl, CURLOPT_AWS_SIGV4, scope);
    curl_easy_setopt(curl, CURLOPT_USERNAME, keys.id);
    curl_easy_setopt(curl, CURLOPT_PASSWORD, keys.secret);
    bool added = add_header(headers, "x-amz-content-sha256", hex) &&
                 add_header(headers, "x-amz-security-token", keys.session) &&
                 add_header(headers, "If-Match", call->if_match) &&
                 add_header(headers, "If-None-Match", call->if_none_match) &&
                 add_header(headers, NOTE_HEADER, call->note) &&
                 add_header(headers, "Content-Type",
                            *call->method == 'P' ? "application/octet-stream" : NULL);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, *headers);
    return added || ff_fail_memory(error);
}

static bool try_once(ff_bucket *bucket, CURL *curl, const ff_bucket_call *call,
                     ff_transfer *transfer, ff_object *object, ff_error *error) {
    if (call->content) {
        ff_buffer_truncate(call->content, 0);
    } else if (call->file &&
               (ftruncate(*call->file, 0) != 0 || lseek(*call->file, 0, SEEK_SET) != 0)) {
        return ff_fail_errno(error, "cannot keep what the store sent");
    }
    struct curl_slist *headers = NULL;
    transfer->status = 0;
    bool tried =
        sign(bucket, curl, call, &headers, error) && ff_transfer_run(curl, transfer, error);
    curl_off_t size = 0;
    curl_easy_getinfo(curl, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &size);
    object->size = call->content ? call->content->size : (uint64_t)size;
    copy_header(curl, "ETag", object->etag, sizeof object->etag);
    copy_header(curl, NOTE_HEADER, object->note, sizeof object->note);
    char region[64];
    copy_header(curl, "x-amz-bucket-region", region, sizeof region);
    if (*region && strcmp(region, ff_aws_region()) != 0 &&
        (transfer->status == 301 || transfer->status == 400)) {
        snprintf(transfer->cause, sizeof transfer->cause,
                 "the bucket is in %s, and AWS_REGION is %.63s", region, ff_aws_region());
    }
    curl_easy_reset(curl);
    curl_slist_free_all(headers);
    return tried;
}

// 409 is S3's answer to two conditional writes at once.
static bool is_passing(const ff_transfer *transfer) {
    long status = transfer->status;
    return status == 0 || status == 409 || status == 429 || (status >= 500 && status != 501) ||
           strcmp(transfer->code, "RequestTimeout") == 0;
}

static bool has_changed_nothing(const ff_transfer *transfer) {
    long status = transfer->status;
    return (status >= 300 && status < 500) || status == 501 || status == 507;
}

// The others concern one object, which is no reason to pause the calls for all.
static bool is_outage(const ff_transfer *transfer) {
    return is_passing(transfer) && transfer->status != 409 && transfer->status != 500;
}

static ff_code code_of_refusal(const ff_transfer *transfer) {
    if (transfer->status == 507 || strstr(transfer->code, "Quota")) {
        return FF_ERR_DISK_FULL;
    }
    return transfer->status == 413 || strcmp(transfer->code, "EntityTooLarge") == 0
               ? FF_ERR_TOO_LARGE
               : FF_ERR_BUSY;
}

// A proxy that has lost its server may answer 404 too, but not with S3's code. HEAD gets no code.
static bool judge(const ff_bucket *bucket, const ff_bucket_call *call, const ff_transfer *transfer,
                  ff_object *object, ff_error *error) {
    bool absent = transfer->status == 404 &&
                  (*call->method == 'H' || strcmp(transfer->code, "NoSuchKey") == 0);
    if (transfer->status / 100 == 2) {
        object->outcome = FF_OBJECT_DONE;
    } else if (transfer->status == 304) {
        object->outcome = FF_OBJECT_UNCHANGED;
    } else if (transfer->status == 412 || (absent && call->if_match)) {
        object->outcome = FF_OBJECT_CONFLICT;
    } else if (absent && *call->method != 'P') {
        object->outcome = FF_OBJECT_ABSENT;
    } else {
        return ff_fail(error, code_of_refusal(transfer), "the store %s %s: %s", bucket->url,
                       is_outage(transfer) ? "cannot be reached" : "refuses", transfer->cause);
    }
    return true;
}

// Takes a handle, and says how many tries the call may have.
static CURL *begin_call(ff_bucket *bucket, int *tries, ff_error *error) {
    pthread_mutex_lock(&bucket->mutex);
    bool paused = ff_monotonic_seconds() < bucket->pause_end;
    CURL *curl = paused               ? NULL
                 : bucket->idle_count ? bucket->idle[--bucket->idle_count]
                                      : curl_easy_init();
    *tries = bucket->pause_end > 0 ? 1 : MOST_TRIES;
    if (paused) {
        *error = bucket->outage;
    } else if (!curl) {
        (void)ff_fail_memory(error);
    } else if (bucket->pause_end > 0) {
        bucket->pause_end = INFINITY;
    }
    pthread_mutex_unlock(&bucket->mutex);
    return curl;
}

static void end_call(ff_bucket *bucket, CURL *curl, const ff_error *outage) {
    pthread_mutex_lock(&bucket->mutex);
    bucket->pause_end = outage ? ff_monotonic_seconds() + PAUSE_SECONDS : 0;
    if (outage) {
        bucket->outage = *outage;
    }
    if (bucket->idle_count < MOST_IDLE_HANDLES) {
        bucket->idle[bucket->idle_count++] = curl;
        curl = NULL;
    }
    pthread_mutex_unlock(&bucket->mutex);
    curl_easy_cleanup(curl);
}

// A kept connection can die without a word, so a small call soon tries another. There is always a
// second try, however long the first took: it tells what became of a write.
static bool send_to(ff_bucket *bucket, const ff_buffer *url, const ff_bucket_call *call,
                    ff_object *object, ff_error *error) {
    int tries = 0;
    object->in_doubt = object->denied = false;
    CURL *curl = !url->failed || ff_fail_memory(error) ? begin_call(bucket, &tries, error) : NULL;
    if (!curl) {
        return false;
    }
    ff_transfer transfer = {call->method,
                            (const char *)url->data,
                            call->body,
                            &bucket->interrupted,
                            call->content,
                            call->file,
                            .impatient =
                                tries > 1 && !call->file && call->body.size <= SMALL_BODY_BYTES};
    const double end = ff_monotonic_seconds() + TRYING_SECONDS;
    bool tried = true;
    int turned_away = 0;
    for (int try = 0;; try++) {
        tried = try_once(bucket, curl, call, &transfer, object, error);
        turned_away += has_changed_nothing(&transfer);
        if (!tried || !is_passing(&transfer) || try + 1 == tries || bucket->interrupted ||
            (try > 0 && ff_monotonic_seconds() > end)) {
            break;
        }
        transfer.impatient = false;
        ff_back_off(try);
    }
    bool answered = tried && judge(bucket, call, &transfer, object, error);
    end_call(bucket, curl,
             !answered && error->code == FF_ERR_BUSY && is_outage(&transfer) ? error : NULL);
    object->in_doubt = transfer.sends > turned_away;
    object->denied = transfer.status == 403;
    if (!answered && object->in_doubt &&
        (call->if_match || (call->if_none_match && *call->method == 'P'))) {
        ff_error_set(error, error->code, FF_UNKNOWN_WRITE "%s", error->detail);
    }
    return answered;
}

bool ff_bucket_send(ff_bucket *bucket, const ff_bucket_call *call, ff_object *object,
                    ff_error *error) {
    ff_buffer url = {0};
    ff_buffer_append(&url, bucket->root.data, bucket->root.size);
    ff_append_encoded(&url, (const char *)bucket->prefix.data, true);
    ff_append_encoded(&url, call->key, true);
    bool answered = send_to(bucket, &url, call, object, error);
    ff_buffer_free(&url);
    return answered;
}

bool ff_bucket_swap(ff_bucket *bucket, const char *key, const ff_object *before, ff_bytes body,
                    const char *note, ff_object *after, ff_error *error) {
    bool is_new = before->outcome == FF_OBJECT_ABSENT;
    if (!is_new && !*before->etag) {
        return ff_fail(error, FF_ERR_UNSUPPORTED, "the store %s gives no ETag for %s", bucket->url,
                       key);
    }
    ff_bucket_call call = {"PUT", key, is_new ? NULL : before->etag, is_new ? "*" : NULL,
                           note,  body};
    return ff_bucket_send(bucket, &call, after, error);
}

// False unless it is a listing. Appends the token of the next page, if there is one.
static bool check_page(const ff_xml *page, ff_buffer *cursor) {
    const char *token = ff_xml_text(ff_xml_child(page, "NextContinuationToken"));
    const bool truncated = strcmp(ff_xml_text(ff_xml_child(page, "IsTruncated")), "true") == 0;
    ff_buffer_append_text(cursor, truncated ? token : "");
    return ff_xml_is(page, "ListBucketResult") && (!truncated || *token);
}

static bool visit_page(const ff_xml *page, size_t name_start, ff_key_visitor *visit,
                       void *context) {
    bool done = true;
    FF_XML_EACH(object, page, "Contents") {
        const char *key = ff_xml_text(ff_xml_child(object, "Key"));
        const uint64_t size = strtoull(ff_xml_text(ff_xml_child(object, "Size")), NULL, 10);
        done = done && (strlen(key) <= name_start || visit(context, key + name_start, size));
    }
    return done;
}

static void append_parameter(ff_buffer *url, const char *name, const ff_bucket *bucket,
                             const char *folder, const char *rest) {
    ff_buffer_printf(url, "&%s=", name);
    const char *parts[] = {(const char *)bucket->prefix.data, folder, "/", rest};
    for (size_t at = 0; at < FF_COUNT(parts); at++) {
        ff_append_encoded(url, parts[at], false);
    }
}

// The parameters are in the order of their names, as older libcurls need for the signature.
bool ff_bucket_list(ff_bucket *bucket, const char *folder, const char *after, ff_buffer *cursor,
                    ff_key_visitor *visit, void *context, ff_error *error) {
    ff_buffer url = {0};
    ff_buffer_printf(&url, "%s?", (const char *)bucket->root.data);
    if (cursor->size > 0) {
        ff_buffer_append_text(&url, "continuation-token=");
        ff_append_encoded(&url, (const char *)cursor->data, false);
        ff_buffer_append_text(&url, "&");
    }
    ff_buffer_append_text(&url, "list-type=2");
    append_parameter(&url, "prefix", bucket, folder, "");
    if (*after && cursor->size == 0) {
        append_parameter(&url, "start-after", bucket, folder, after);
    }
    ff_buffer_truncate(cursor, 0);
    ff_buffer content = {0};
    ff_object object;
    bool listed =
        send_to(bucket, &url, &(ff_bucket_call){"GET", .content = &content}, &object, error);
    ff_xml_document *document = listed ? ff_xml_parse(content.data, content.size, false,
                                                      &(const char *){NULL}, &(size_t){0})
                                       : NULL;
    const ff_xml *page = document ? ff_xml_root(document) : NULL;
    const size_t name_start = bucket->prefix.size + strlen(folder) + 1;
    listed = listed &&
             (check_page(page, cursor) ||
              ff_fail(error, FF_ERR_BUSY, "the store %s does not list its objects", bucket->url)) &&
             ((visit_page(page, name_start, visit, context) && !cursor->failed) ||
              ff_fail_memory(error));
    ff_xml_destroy(document);
    ff_buffer_free(&content);
    ff_buffer_free(&url);
    return listed;
}

#include "server/bucket/transfer.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/system/io.h"
#include "server/xml/search.h"

enum {
    CONNECT_SECONDS = 3,
    SILENT_SECONDS = 10,
    IMPATIENT_SECONDS = 3,
    MOST_COMPLAINT_BYTES = 64 << 10,
    MOST_CONTENT_BYTES = 1 << 30
};

typedef struct {
    CURL *curl;
    ff_transfer *transfer;
    double started_at;
    ff_buffer complaint;
    int failure; // an errno
} receiver;

static size_t receive(char *data, size_t one, size_t size, void *context) {
    (void)one;
    receiver *self = context;
    ff_buffer *content = self->transfer->content;
    long status = 0;
    curl_easy_getinfo(self->curl, CURLINFO_RESPONSE_CODE, &status);
    if (status / 100 != 2) {
        ff_buffer_append(&self->complaint, data,
                         self->complaint.size < MOST_COMPLAINT_BYTES ? size : 0);
    } else if (content) {
        ff_buffer_append(content, data, size);
        self->failure = content->failed || content->size > MOST_CONTENT_BYTES ? ENOMEM : 0;
    } else if (self->transfer->file && !ff_write_all(*self->transfer->file, data, size)) {
        self->failure = errno;
    }
    return self->failure ? 0 : size;
}

static int is_given_up(void *context, curl_off_t to_get, curl_off_t got, curl_off_t to_send,
                       curl_off_t sent) {
    (void)to_get;
    (void)to_send;
    (void)sent;
    const receiver *self = context;
    return *self->transfer->interrupted ||
           (self->transfer->impatient && got == 0 &&
            ff_monotonic_seconds() > self->started_at + IMPATIENT_SECONDS);
}

// libcurl repeats a request by itself if a connection that it had kept turns out to be closed.
static int count_send(void *sends, char *peer, char *own, int peer_port, int own_port) {
    (void)peer;
    (void)own;
    (void)peer_port;
    (void)own_port;
    ++*(int *)sends;
    return CURL_PREREQFUNC_OK;
}

static void set_options(CURL *curl, ff_transfer *transfer, receiver *into) {
    curl_easy_setopt(curl, CURLOPT_URL, transfer->url);
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "farframe/" FF_VERSION);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)SILENT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_PREREQFUNCTION, count_send);
    curl_easy_setopt(curl, CURLOPT_PREREQDATA, &transfer->sends);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, is_given_up);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, into);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, into);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, transfer->method);
    curl_easy_setopt(curl, CURLOPT_NOBODY, (long)(strcmp(transfer->method, "HEAD") == 0));
    if (*transfer->method == 'P') {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)transfer->body.size);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS,
                         transfer->body.size ? (const char *)transfer->body.data : "");
    }
    const char *authorities = ff_aws_variable("AWS_CA_BUNDLE", NULL);
    if (authorities) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, authorities);
    }
}

bool ff_transfer_run(CURL *curl, ff_transfer *transfer, ff_error *error) {
    receiver into = {curl, transfer, ff_monotonic_seconds()};
    set_options(curl, transfer, &into);
    CURLcode result = curl_easy_perform(curl);
    transfer->status = 0;
    *transfer->code = '\0';
    if (result == CURLE_OK) {
        char message[FF_DETAIL_SIZE / 4] = "";
        curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &transfer->status);
        if (into.complaint.size) {
            ff_xml_copy_text(ff_buffer_bytes(&into.complaint), "Code", transfer->code,
                             sizeof transfer->code);
            ff_xml_copy_text(ff_buffer_bytes(&into.complaint), "Message", message, sizeof message);
        }
        snprintf(transfer->cause, sizeof transfer->cause, "HTTP %ld%s%s%s%s", transfer->status,
                 *transfer->code ? " " : "", transfer->code, *message ? ", " : "", message);
    } else {
        snprintf(transfer->cause, sizeof transfer->cause, "%s", curl_easy_strerror(result));
    }
    ff_buffer_free(&into.complaint);
    errno = into.failure;
    return !into.failure || ff_fail_errno(error, "cannot keep what the store sent");
}

void ff_append_encoded(ff_buffer *url, const char *text, bool in_path) {
    while (*text) {
        size_t length = in_path ? strcspn(text, "/") : strlen(text);
        char *encoded = length ? curl_easy_escape(NULL, text, (int)length) : NULL;
        url->failed |= length && !encoded;
        ff_buffer_append_text(url, encoded ? encoded : "/");
        curl_free(encoded);
        text += length ? length : 1;
    }
}

const char *ff_aws_variable(const char *name, const char *other) {
    const char *value = getenv(name);
    return value && *value ? value : other ? ff_aws_variable(other, NULL) : NULL;
}

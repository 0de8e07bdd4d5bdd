#include "clients/cli/remote/remote.h"

#include <ctype.h>
#include <curl/curl.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "clients/cli/local/terminal.h"
#include "clients/cli/local/trees.h"
#include "protocol/base/maths.h"
#include "protocol/base/unix_address.h"

enum {
    DEFAULT_RETRIES = 10,
    FIRST_CONTACT_RETRIES = 2, // a mistyped address should not take half a minute to show
    CONNECT_SECONDS = 10,
    KEEP_ALIVE_SECONDS = 10,
    TRANSFER_BUFFER_SIZE = 512 << 10,
    PROBLEM_SIZE = 64 << 10,
    DEATH_MILLISECONDS = 200
};
static const double first_pause = 0.1;
static const double longest_pause = 5;
static const double longest_retry_after = 300;

const ff_flag ff_server_flags[] = {
    {"server", FF_FLAG_TEXT, "URL",
     "The daemon to use: http, https or unix:PATH. Without it, a private one is started",
     .letter = 's'},
    {"token-file", FF_FLAG_PATH, "FILE", "A file that holds the server's token"},
    {"ca-file", FF_FLAG_PATH, "FILE", "The certificates to trust for https, as PEM"},
    {"retries", FF_FLAG_INTEGER, "N",
     "Attempts in a row after a busy reply or a lost connection (10)", .most = 1e6},
    {"quiet", FF_FLAG_SWITCH, NULL, "Show only warnings and errors", .letter = 'q'},
    {"verbose", FF_FLAG_SWITCH, NULL, "Show each request, and the private daemon's log",
     .letter = 'v'},
    {0}};

const ff_flag ff_device_flags[] = {
    {"device", FF_FLAG_LIST, "SPEC", "An index, cuda:N, a UUID or software; may be repeated"},
    {"require-gpu", FF_FLAG_SWITCH, NULL, "Fail rather than render in software"},
    {"workers", FF_FLAG_INTEGER, "N", "Render processes (as many as the job can use)", .least = 1,
     .most = 1024},
    {0}};

struct ff_remote {
    ff_arena arena;
    const char *url; // NULL for a private daemon
    const char *token;
    const char *ca_file;
    const char *root;
    ff_private_daemon daemon;
    ff_unix_address address; // once it is needed
    CURL *curl;
    uint32_t retries, first_contact_retries;
    bool has_answered;
    bool verbose;
};

typedef struct {
    ff_remote *remote;
    const ff_call *call;
    ff_answer *answer;
    ff_error *error;
    bool stopped; // by the receiver, which has set the error
} transfer;

static bool read_token(ff_remote *remote, const char *path, ff_error *error) {
    const char *text = getenv("FARFRAME_TOKEN");
    if (path) {
        ff_file file;
        if (!ff_file_open(path, &file, error)) {
            return false;
        }
        text = ff_arena_printf(&remote->arena, "%.*s", (int)FF_MIN(file.bytes.size, PROBLEM_SIZE),
                               file.bytes.data);
        ff_file_close(&file);
        if (!text) {
            return ff_fail_memory(error);
        }
    } else if (!text || !*text) {
        return true;
    }
    text += strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    text += strspn(text, " \t\r\n");
    size_t length = strcspn(text, "\r\n");
    bool is_one_line = !text[length + strspn(text + length, " \t\r\n")];
    while (length && isspace((uint8_t)text[length - 1])) {
        length--;
    }
    if (!length || !is_one_line) {
        return ff_fail(error, FF_ERR_UNAUTHORIZED, "%s must hold a token on one line",
                       path ? path : "FARFRAME_TOKEN");
    }
    remote->token = ff_arena_printf(&remote->arena, "%.*s", (int)length, text);
    return remote->token || ff_fail_memory(error);
}

static bool use_server(ff_remote *remote, const char *server, const ff_arguments *arguments,
                       ff_error *error) {
    bool is_unix = ff_unix_path_of(server) != NULL;
    bool has_scheme = is_unix || strstr(server, "://");
    if (has_scheme && !is_unix && strncasecmp(server, "http://", strlen("http://")) != 0 &&
        strncasecmp(server, "https://", strlen("https://")) != 0) {
        return ff_fail(error, FF_ERR_BAD_REQUEST,
                       "--server takes an http or https URL or unix:PATH, not '%s'", server);
    }
    size_t length = strlen(server);
    while (length && server[length - 1] == '/') {
        length--;
    }
    remote->url =
        ff_arena_printf(&remote->arena, "%s%.*s", has_scheme ? "" : "http://", (int)length, server);
    remote->ca_file = ff_flag_text(arguments, "ca-file");
    return (remote->url || ff_fail_memory(error)) &&
           read_token(remote, ff_flag_text(arguments, "token-file"), error);
}

static bool start_daemon(ff_remote *remote, const ff_arguments *arguments, uint32_t workers,
                         ff_private_daemon_desc desc, ff_error *error) {
    const cJSON *devices = ff_flag_value(arguments, "device");
    const char **flags = FF_NEW(&remote->arena, const char *, 2 * cJSON_GetArraySize(devices) + 3);
    if (!flags) {
        return ff_fail_memory(error);
    }
    const char **next = flags;
    FF_JSON_EACH(device, devices) {
        *next++ = "--device";
        *next++ = device->valuestring;
    }
    if (ff_flag_is_on(arguments, "require-gpu")) {
        *next++ = "--require-gpu";
    }
    workers = (uint32_t)ff_flag_number(arguments, "workers", workers);
    *next = workers ? ff_arena_printf(&remote->arena, "--workers=%u", workers) : NULL;
    remote->token = remote->daemon.token;
    desc.flags = desc.flags ? desc.flags : flags;
    desc.verbose = remote->verbose;
    return ff_private_daemon_start(&remote->daemon, &desc, error);
}

ff_remote *ff_remote_open(const ff_arguments *arguments, uint32_t workers, ff_error *error) {
    return ff_remote_open_with(arguments, workers, (ff_private_daemon_desc){0}, error);
}

ff_remote *ff_remote_open_with(const ff_arguments *arguments, uint32_t workers,
                               ff_private_daemon_desc daemon, ff_error *error) {
    ff_remote *remote = calloc(1, sizeof *remote);
    if (!remote) {
        ff_error_set(error, FF_ERR_OUT_OF_MEMORY, "out of memory");
        return NULL;
    }
    remote->address.folder = -1;
    remote->verbose = ff_flag_is_on(arguments, "verbose");
    remote->retries = (uint32_t)ff_flag_number(arguments, "retries", DEFAULT_RETRIES);
    remote->first_contact_retries =
        (uint32_t)ff_flag_number(arguments, "retries", FIRST_CONTACT_RETRIES);
    const char *server = ff_flag_text(arguments, "server");
    remote->root = ff_flag_text(arguments, "root");
    bool ok =
        (!remote->root || ff_path_is_folder(remote->root) ||
         ff_fail(error, FF_ERR_BAD_REQUEST, "--root takes a folder, not '%s'", remote->root)) &&
        (server ? use_server(remote, server, arguments, error)
                : start_daemon(remote, arguments, workers, daemon, error));
    remote->curl = ok ? curl_easy_init() : NULL;
    if (!ok || !(remote->curl || ff_fail_memory(error))) {
        ff_remote_close(&remote);
    }
    return remote;
}

void ff_remote_close(ff_remote **remote) {
    if (*remote) {
        ff_private_daemon_stop(&(*remote)->daemon);
        curl_easy_cleanup((*remote)->curl);
        ff_unix_address_close(&(*remote)->address);
        ff_arena_free(&(*remote)->arena);
        free(*remote);
        *remote = NULL;
    }
}

bool ff_with_remote(const ff_arguments *arguments, uint32_t workers, ff_remote_work *work,
                    ff_error *error) {
    ff_remote *remote = ff_remote_open(arguments, workers, error);
    bool ok = remote && work(remote, arguments, error);
    ff_remote_close(&remote);
    return ok;
}

bool ff_remote_is_private(const ff_remote *remote) {
    return !remote->url;
}

const char *ff_remote_url(ff_remote *remote, ff_error *error) {
    if (remote->url) {
        return remote->url;
    }
    return ff_private_daemon_wait(&remote->daemon, error) ? remote->daemon.url : NULL;
}

const char *ff_remote_token(const ff_remote *remote) {
    return remote->token;
}

const char *ff_remote_root(const ff_remote *remote) {
    return ff_remote_is_private(remote) ? "/" : remote->root;
}

bool ff_remote_serve(ff_remote *remote, ff_error *error) {
    enum { LOOK_MILLISECONDS = 1000 };
    while (!ff_interrupt()) {
        if (!ff_private_daemon_check(&remote->daemon, LOOK_MILLISECONDS, error)) {
            return false;
        }
    }
    return true;
}

void ff_read_problem(const cJSON *problem, long status, ff_error *error) {
    const char *name = ff_tree_get_text(problem, "/code", "");
    ff_code code = status / 100 == 4 ? FF_ERR_INVALID_VALUE : FF_ERR_BUSY;
    for (int candidate = FF_ERROR_COUNT - 1; candidate > FF_OK; candidate--) {
        if (strcmp(ff_code_name(candidate), name) == 0) {
            code = candidate;
            break;
        }
        // With no code it is a proxy's word, and its 504 says nothing about the request.
        code = ff_code_status(candidate) == status && status <= 500 ? (ff_code)candidate : code;
    }
    const char *detail = ff_tree_get_text(problem, "/detail", NULL);
    const char *hint = code == FF_ERR_UNAUTHORIZED ? "; see --token-file" : "";
    if (detail) {
        ff_error_set(error, code, "%s%s", detail, hint);
    } else {
        ff_error_set(error, code, "the server answered with HTTP status %ld%s", status, hint);
    }
    snprintf(error->pointer, sizeof error->pointer, "%s",
             ff_tree_get_text(problem, "/pointer", ""));
}

static long status_of(CURL *curl) {
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

static size_t on_body(char *data, size_t one, size_t size, void *context) {
    (void)one;
    transfer *t = context;
    bool is_success = status_of(t->remote->curl) / 100 == 2;
    if (is_success && t->call->receive) {
        t->stopped =
            !t->call->receive(t->call->context, (ff_bytes){(uint8_t *)data, size}, t->error);
    } else if (is_success || t->answer->body.size < PROBLEM_SIZE) {
        ff_buffer_append(&t->answer->body, data, size);
        t->stopped = t->answer->body.failed && !ff_fail_memory(t->error);
    }
    return t->stopped ? 0 : size;
}

static int on_progress(void *context, curl_off_t a, curl_off_t b, curl_off_t c, curl_off_t d) {
    (void)context;
    (void)a;
    (void)b;
    (void)c;
    (void)d;
    return ff_interrupt();
}

static bool is_loopback(const char *url) {
    const char *host = strstr(url, "://") + strlen("://");
    size_t length = strcspn(host, ":/");
    return strncmp(host, "[::1]", strlen("[::1]")) == 0 ||
           (length == strlen("localhost") && strncmp(host, "localhost", length) == 0) ||
           (strncmp(host, "127.", strlen("127.")) == 0 && strspn(host, "0123456789.") == length);
}

// Whether to send it a second time could undo what another client has done in between.
static bool is_write(const ff_call *call) {
    return strcmp(call->method, "GET") != 0 && strcmp(call->method, "POST") != 0;
}

static void configure(transfer *t, const char *url, struct curl_slist *headers, char *reason) {
    CURL *curl = t->remote->curl;
    curl_easy_reset(curl); // keeps the connection
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, t->call->method);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "farframe/" FF_VERSION);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, reason);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, t);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(curl, CURLOPT_TCP_KEEPIDLE, (long)KEEP_ALIVE_SECONDS);
    curl_easy_setopt(curl, CURLOPT_TCP_KEEPINTVL, (long)KEEP_ALIVE_SECONDS);
    curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, (long)TRANSFER_BUFFER_SIZE);
    // libcurl sends a request again by itself if a connection that it has reused gives no reply.
    curl_easy_setopt(curl, CURLOPT_FRESH_CONNECT, (long)is_write(t->call));
    if (t->call->body.data) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, t->call->body.data);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)t->call->body.size);
    }
    if (t->remote->ca_file) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, t->remote->ca_file);
    }
    if (t->remote->address.socket.sun_path[0]) {
        curl_easy_setopt(curl, CURLOPT_UNIX_SOCKET_PATH, t->remote->address.socket.sun_path);
    }
    if (is_loopback(url)) {
        curl_easy_setopt(curl, CURLOPT_NOPROXY, "*");
    }
}

static bool add_header(struct curl_slist **headers, const char *line) {
    struct curl_slist *longer = line ? curl_slist_append(*headers, line) : NULL;
    *headers = longer ? longer : *headers;
    return longer != NULL;
}

static bool list_headers(const transfer *t, ff_arena *arena, struct curl_slist **headers) {
    const ff_call *call = t->call;
    const char *token = t->remote->token;
    const char *type = call->content_type ? call->content_type : "application/json";
    return (!token ||
            add_header(headers, ff_arena_printf(arena, "Authorization: Bearer %s", token))) &&
           (!call->header || add_header(headers, call->header)) &&
           (!call->body.data ||
            add_header(headers, ff_arena_printf(arena, "Content-Type: %s", type)));
}

static bool could_pass(CURLcode result) {
    static const CURLcode passing[] = {CURLE_COULDNT_RESOLVE_HOST, CURLE_COULDNT_CONNECT,
                                       CURLE_OPERATION_TIMEDOUT,   CURLE_PARTIAL_FILE,
                                       CURLE_GOT_NOTHING,          CURLE_SEND_ERROR,
                                       CURLE_RECV_ERROR,           CURLE_HTTP2,
                                       CURLE_HTTP2_STREAM,         CURLE_SSL_CONNECT_ERROR};
    for (size_t i = 0; i < FF_COUNT(passing); i++) {
        if (result == passing[i]) {
            return true;
        }
    }
    return false;
}

static bool judge(transfer *t, CURLcode result, const char *base, const char *reason) {
    ff_remote *remote = t->remote;
    long status = status_of(remote->curl);
    remote->has_answered |= status != 0;
    if (t->stopped || !ff_check_interrupt(t->error)) {
        return false;
    }
    if (ff_remote_is_private(remote) && (result != CURLE_OK || status == 503) &&
        !ff_private_daemon_check(&remote->daemon, DEATH_MILLISECONDS, t->error)) {
        return false;
    }
    if (status >= 300) {
        cJSON *problem = ff_json_parse(ff_buffer_bytes(&t->answer->body), NULL, t->error);
        ff_read_problem(problem, status, t->error);
        cJSON_Delete(problem);
        curl_off_t seconds = 0;
        curl_easy_getinfo(remote->curl, CURLINFO_RETRY_AFTER, &seconds);
        t->answer->retry_after = (double)seconds;
        t->answer->may_retry = status == 408 || status == 429 ||
                               (status > 500 && ff_code_status(t->error->code) == 503);
        return false;
    }
    if (result == CURLE_OK) {
        struct curl_header *etag;
        if (curl_easy_header(remote->curl, "ETag", 0, CURLH_HEADER, -1, &etag) == CURLHE_OK) {
            snprintf(t->answer->etag, sizeof t->answer->etag, "%s", etag->value);
        }
        return true;
    }
    t->answer->may_retry = could_pass(result);
    return ff_fail(t->error, FF_ERR_BUSY, "%s %s: %s%s",
                   status ? "lost the connection to" : "cannot reach", base,
                   *reason ? reason : curl_easy_strerror(result),
                   result == CURLE_PEER_FAILED_VERIFICATION ? "; see --ca-file" : "");
}

// A 408, a 429 and a 503 are refusals. After any other passing failure the outcome is unknown.
static void forbid_second_write(const transfer *t) {
    long status = status_of(t->remote->curl);
    long sent = 0;
    curl_easy_getinfo(t->remote->curl, CURLINFO_REQUEST_SIZE, &sent);
    if (t->answer->may_retry && sent > 0 && status != 408 && status != 429 && status != 503) {
        t->answer->may_retry = false;
        ff_error cause = *t->error;
        ff_error_set(t->error, cause.code, "%s; the change may have been made", cause.detail);
    }
}

// What the URLs of calls begin with.
static const char *find_origin(ff_remote *remote, const char *base, ff_error *error) {
    const char *path = ff_unix_path_of(base);
    if (path && !remote->address.socket.sun_path[0] &&
        !ff_unix_address_open(&remote->address, path)) {
        ff_error_set(error, FF_ERR_BUSY, "cannot reach %s: %s", base, strerror(errno));
        ff_unix_address_close(&remote->address);
        remote->address.socket.sun_path[0] = '\0';
        return NULL;
    }
    return path ? "http://localhost" : base;
}

bool ff_remote_attempt(ff_remote *remote, const ff_call *call, ff_answer *answer, ff_error *error) {
    *answer = (ff_answer){0};
    const char *base = ff_check_interrupt(error) ? ff_remote_url(remote, error) : NULL;
    const char *origin = base ? find_origin(remote, base, error) : NULL;
    if (!origin) {
        return false;
    }
    transfer t = {remote, call, answer, error};
    ff_arena arena = {0};
    struct curl_slist *headers = NULL;
    char *url = ff_arena_printf(&arena, "%s%s", origin, call->path);
    bool ok = (url && list_headers(&t, &arena, &headers)) || ff_fail_memory(error);
    if (ok) {
        char reason[CURL_ERROR_SIZE] = "";
        double start = ff_now();
        configure(&t, url, headers, reason);
        ok = judge(&t, curl_easy_perform(remote->curl), base, reason);
        if (is_write(call)) {
            forbid_second_write(&t);
        }
        curl_easy_setopt(remote->curl, CURLOPT_ERRORBUFFER, NULL);
        if (remote->verbose) {
            ff_say("http", "%s %s: %ld in %.0f ms", call->method, call->path,
                   status_of(remote->curl), (ff_now() - start) * 1e3);
        }
    }
    curl_slist_free_all(headers);
    ff_arena_free(&arena);
    return ok;
}

bool ff_remote_back_off(ff_remote *remote, const ff_answer *answer, uint32_t failures,
                        ff_error *error) {
    uint32_t retries = remote->has_answered ? remote->retries : remote->first_contact_retries;
    if (!answer->may_retry || failures > retries) {
        return false;
    }
    double pause = fmin(ldexp(first_pause, (int)failures - 1), longest_pause);
    pause = fmax(pause, fmin(answer->retry_after, longest_retry_after));
    if (remote->has_answered || pause >= 1) {
        ff_note("%s; trying again in %.1f s", error->detail, pause);
    }
    ff_sleep(pause);
    return ff_check_interrupt(error);
}

bool ff_remote_call(ff_remote *remote, const ff_call *call, ff_answer *answer, ff_error *error) {
    for (uint32_t failures = 1; !ff_remote_attempt(remote, call, answer, error); failures++) {
        ff_buffer_free(&answer->body);
        if (!ff_remote_back_off(remote, answer, failures, error)) {
            return false;
        }
    }
    return true;
}

cJSON *ff_remote_call_json(ff_remote *remote, const ff_call *call, ff_error *error) {
    ff_answer answer;
    if (!ff_remote_call(remote, call, &answer, error)) {
        return NULL;
    }
    cJSON *json = ff_json_parse(ff_buffer_bytes(&answer.body), NULL, error);
    ff_buffer_free(&answer.body);
    if (!cJSON_IsObject(json)) {
        cJSON_Delete(json);
        ff_error_set(error, FF_ERR_BUSY, "%s is not a farframe daemon: its reply is not JSON",
                     ff_remote_url(remote, error));
        return NULL;
    }
    return json;
}

// farframe sign.
#include <openssl/hmac.h>
#include <openssl/sha.h>
#include <time.h>

#include "clients/cli/bundle/bundle.h"
#include "clients/cli/commands/commands.h"
#include "clients/cli/commands/request.h"
#include "clients/cli/remote/url.h"
#include "protocol/base/unix_address.h"

enum { DEFAULT_LIFETIME = 24 * 60 * 60 };

static const ff_flag flags[] = {
    {"expires-in", FF_FLAG_INTEGER, "SECONDS", "How long the address works (86400, a day)",
     .least = 1, .most = INT32_MAX},
    {"round-to", FF_FLAG_INTEGER, "SECONDS",
     "Round its end up to a multiple of this, so that it stays the same and browsers cache it",
     .least = 1, .most = INT32_MAX},
    {"format", FF_FLAG_CHOICE, "png|jpeg|webp", "The picture's format (png)", "/outputs/color"},
    {0}};

// The daemon signs the parameters in the order of their names, which is this one.
static bool print_signed(const char *base, const char *token, double expires, const char *request,
                         ff_error *error) {
    ff_buffer route = {0};
    ff_buffer_printf(&route, "/v1/render?expires=%.0f", expires);
    ff_append_parameter(&route, "request", request);
    uint8_t digest[SHA256_DIGEST_LENGTH];
    bool ok = (!route.failed && HMAC(EVP_sha256(), token, (int)strlen(token), route.data,
                                     route.size, digest, NULL)) ||
              ff_fail_memory(error);
    if (ok) {
        char signature[2 * sizeof digest + 1];
        ff_hex(digest, sizeof digest, signature);
        printf("%s%s&sig=%s\n", base, (char *)route.data, signature);
    }
    ff_buffer_free(&route);
    return ok;
}

static bool sign(ff_remote *remote, const ff_arguments *arguments, ff_error *error) {
    const char *token = ff_remote_token(remote);
    if (!token) {
        return ff_fail(error, FF_ERR_UNAUTHORIZED,
                       "a signature is made with a token: give --token-file or FARFRAME_TOKEN");
    }
    if (ff_unix_path_of(ff_flag_text(arguments, "server"))) {
        return ff_fail(error, FF_ERR_BAD_REQUEST, "a Unix socket has no URL to sign");
    }
    ff_trees trees = {0};
    ff_subject subject;
    const cJSON *request = ff_subject_read(arguments, &trees, &subject, error)
                               ? ff_subject_request(remote, arguments, &trees, &subject, error)
                               : NULL;
    const char *text = ff_tree_format(&trees, request);
    double expires = (double)time(NULL) + ff_flag_number(arguments, "expires-in", DEFAULT_LIFETIME);
    double step = ff_flag_number(arguments, "round-to", 1);
    expires = ceil(expires / step) * step;
    bool ok = request && ff_trees_check(&trees, error) &&
              print_signed(ff_remote_url(remote, error), token, expires, text, error);
    ff_trees_free(&trees);
    return ok;
}

static bool run(const ff_arguments *arguments, ff_error *error) {
    return ff_flag_text(arguments, "server")
               ? ff_with_remote(arguments, 1, sign, error)
               : ff_fail(error, FF_ERR_BAD_REQUEST, "sign needs --server");
}

const ff_command ff_sign_command = {
    "sign",
    "Make a picture's address that works without the token",
    "MODEL\nFILE.json\n--scene NAME",
    "Prints an address for an <img> tag. It renders one picture, chosen as for render, and nothing "
    "else, until it expires. Files are uploaded first. Either of the server's tokens can sign.",
    .most_operands = 1,
    .groups = {{"Signing", flags},
               {"Subject", ff_subject_flags},
               {"Camera", ff_camera_flags},
               {"Look", ff_look_flags},
               {"Server", ff_server_flags}},
    .examples =
        {"sign chair.glb --size 256 --server https://render.example --token-file token",
         "sign --scene kitchen --format webp --expires-in 600 --server https://render.example"},
    .run = run};

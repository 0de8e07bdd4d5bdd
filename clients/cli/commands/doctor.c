// farframe doctor.
#include <stdlib.h>

#include "clients/cli/commands/commands.h"
#include "clients/cli/commands/machine.h"
#include "clients/cli/local/terminal.h"
#include "clients/cli/local/trees.h"
#include "clients/cli/remote/assets.h"
#include "clients/cli/remote/frames.h"

// A matte square, lit square on, two metres away, that covers the picture's top left quarter.
enum { SIDE = 8, METRES = 2, ID = 7, COLOR_TOLERANCE = 2 };
static const uint8_t square_color[] = {0x20, 0x80, 0xc0, 0xff};
static const double depth_tolerance = 1e-4;
static const char known_request[] =
    "{\"scene\":{\"nodes\":{\"square\":{\"shape\":\"quad\",\"position\":[-5,5,-2],\"scale\":10,"
    "\"id\":7,\"material\":{\"color\":\"#2080c0\",\"roughness\":1,\"specular\":0}}},"
    "\"lights\":{\"sun\":{\"type\":\"directional\",\"direction\":[0,0,-1],\"intensity\":3.14159}}},"
    "\"camera\":{\"width\":8,\"height\":8,\"eye\":[0,0,0],\"target\":[0,0,-1]},"
    "\"effects\":{\"tone_map\":\"none\",\"antialias\":\"none\"},"
    "\"outputs\":{\"color\":\"raw\",\"depth\":\"raw\",\"id\":\"raw\"}}";

static const char known_model[] = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\n"
                                  "property float y\nproperty float z\nelement face 1\n"
                                  "property list uchar int vertex_indices\nend_header\n"
                                  "0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n";

static bool check_frame(void *context, const ff_received_frame *frame, ff_error *error) {
    (void)context;
    const uint8_t *colors = ff_raw_samples(frame, FF_OUTPUT_COLOR, error);
    const float *depths = ff_raw_samples(frame, FF_OUTPUT_DEPTH, error);
    const uint32_t *ids = ff_raw_samples(frame, FF_OUTPUT_ID, error);
    if (!colors || !depths || !ids) {
        return false;
    }
    for (uint32_t pixel = 0; pixel < frame->width * frame->height; pixel++) {
        bool hit = pixel % SIDE < SIDE / 2 && pixel / SIDE < SIDE / 2;
        const uint8_t *color = colors + pixel * sizeof square_color;
        bool right = ids[pixel] == (hit ? ID : 0) &&
                     fabs(depths[pixel] - (hit ? METRES : 0.0)) <= depth_tolerance &&
                     color[3] == (hit ? UINT8_MAX : 0);
        for (size_t channel = 0; hit && channel < sizeof square_color; channel++) {
            right &= abs(color[channel] - square_color[channel]) <= COLOR_TOLERANCE;
        }
        if (!right) {
            return ff_fail(error, FF_ERR_INTERNAL,
                           "the known frame is wrong: pixel %u,%u has colour %u,%u,%u,%u, depth %g "
                           "and id %u",
                           pixel % SIDE, pixel / SIDE, color[0], color[1], color[2], color[3],
                           depths[pixel], ids[pixel]);
        }
    }
    return true;
}

static bool check_rendering(ff_remote *remote, ff_error *error) {
    cJSON *request = cJSON_Parse(known_request);
    bool ok = (request || ff_fail_memory(error)) &&
              ff_render_frames(remote, request, check_frame, NULL, error);
    cJSON_Delete(request);
    if (ok) {
        ff_print("render    a known frame has the right colour, depth and ids");
    }
    return ok;
}

static bool check_importing(ff_remote *remote, ff_error *error) {
    ff_bundle bundle = {.body.bytes = ff_text_bytes(known_model), .name = "triangle.ply"};
    cJSON *description = ff_upload_bundle(remote, &bundle, "the known model", error);
    bool ok = description && (ff_tree_get_number(description, "/triangles", 0) == 1 ||
                              ff_fail(error, FF_ERR_INTERNAL, "the known model was misread"));
    cJSON_Delete(description);
    if (ok) {
        ff_print("import    a known model is read inside the sandbox");
    }
    return ok;
}

static bool list_workers(ff_remote *remote, ff_error *error) {
    cJSON *info = ff_remote_call_json(remote, &(ff_call){"GET", "/v1/info"}, error);
    if (!info) {
        return false;
    }
    if (!ff_remote_is_private(remote)) {
        ff_print("server    version %s at %s", ff_tree_get_text(info, "/version", "unknown"),
                 ff_remote_url(remote, error));
    }
    FF_JSON_EACH(worker, ff_json_member(info, "workers")) {
        ff_print("worker    %s back end on %s%s", ff_tree_get_text(worker, "/backend", "gl"),
                 ff_tree_get_text(worker, "/renderer", ""),
                 cJSON_IsTrue(ff_json_member(worker, "software")) ? ", software" : "");
    }
    cJSON_Delete(info);
    return true;
}

// Nothing is written to a server that is not ours.
static bool examine_daemon(ff_remote *remote, const ff_arguments *arguments, ff_error *error) {
    (void)arguments;
    return check_rendering(remote, error) &&
           (!ff_remote_is_private(remote) || check_importing(remote, error)) &&
           list_workers(remote, error);
}

static bool run(const ff_arguments *arguments, ff_error *error) {
    return (ff_flag_text(arguments, "server") || ff_examine_machine(error)) &&
           ff_with_remote(arguments, 0, examine_daemon, error);
}

const ff_command ff_doctor_command = {
    "doctor",
    "Check that this machine, or a server, can render",
    "",
    "Lists the EGL devices, names what is missing for a GPU to work, imports a known model and "
    "checks "
    "a known frame. With --server it checks that server's frame and lists its workers.",
    .groups = {FF_REMOTE_GROUPS},
    .examples = {"doctor", "doctor --require-gpu", "doctor --server https://render.example"},
    .run = run};

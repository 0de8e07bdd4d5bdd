#include "server/api/routes.h"

#include <string.h>

#include "protocol/frame/frame.h"

#define JSON "application/json"
#define PICTURES "image/png image/jpeg image/webp application/zip application/octet-stream"

// clang-format off
const ff_route ff_routes[] = {
    {"GET", "/healthz", "health", FF_ROLE_NONE, ff_handle_health,
     "Whether the daemon is alive", FF_ROUTE_PROBE, .reply = {"text/plain"}},
    {"GET", "/readyz", "readiness", FF_ROLE_NONE, ff_handle_readiness,
     "Whether the daemon can render now", FF_ROUTE_PROBE, .reply = {"text/plain"}},

    {"POST", "/v1/render", "render", FF_ROLE_READ, ff_handle_render,
     "Render views of a scene, as a file, a zip or frames",
     .body = {JSON, "RenderRequest"}, .reply = {PICTURES " video/mp4 video/webm " FF_FRAMES_TYPE}},
    {"GET", "/v1/render", "picture", FF_ROLE_READ, ff_handle_picture,
     "Render a picture that browsers may cache", FF_ROUTE_SIGNED, &ff_picture_query,
     .reply = {PICTURES}},
    {"POST", "/v1/batch", "batch", FF_ROLE_READ, ff_handle_batch,
     "Render views of a scene for each row of a table of poses, as frames of stacked planes",
     .body = {FF_FRAMES_TYPE, "BatchRequest"}, .reply = {FF_FRAMES_TYPE, "BatchFrame"}},
    {"GET", "/v1/stream", "stream", FF_ROLE_READ, ff_handle_stream,
     "Open a WebSocket for JSON-RPC calls and live streams", FF_ROUTE_LATE_TOKEN},
    {"POST", "/render", "renderForDrake", FF_ROLE_READ, ff_handle_drake,
     "Render by Drake's glTF render-server protocol", FF_ROUTE_BASIC,
     .body = {"multipart/form-data", "DrakeForm"}, .reply = {"image/png image/tiff"}},

    {"POST", "/v1/assets", "uploadAsset", FF_ROLE_WRITE, ff_handle_upload,
     "Upload a model, an image, an environment or a font", FF_ROUTE_CREATES, &ff_upload_query,
     .body = {"application/octet-stream"}, .reply = {JSON, "Asset"}},
    {"GET", "/v1/assets", "listAssets", FF_ROLE_READ, ff_handle_list_assets,
     "List the assets", .query = &ff_page_query, .reply = {JSON, "AssetPage"}},
    {"GET", "/v1/assets/{id}", "getAsset", FF_ROLE_READ, ff_handle_get_asset,
     "Describe an asset", .reply = {JSON, "Asset"}},
    {"DELETE", "/v1/assets/{id}", "deleteAsset", FF_ROLE_WRITE, ff_handle_delete_asset,
     "Remove an asset that no stored scene uses"},
    {"GET", "/v1/assets/{id}/atlas.png", "getAtlas", FF_ROLE_READ, ff_handle_baked_picture,
     "An environment's prefiltered RGBP atlas", FF_ROUTE_SIGNED, &ff_atlas_query,
     .reply = {"image/png"}},
    {"GET", "/v1/assets/{id}/skybox/{face}.png", "getSkybox", FF_ROLE_READ, ff_handle_baked_picture,
     "One face of an environment's cube: px, nx, py, ny, pz or nz", FF_ROUTE_SIGNED,
     &ff_skybox_query, .reply = {"image/png"}},

    {"GET", "/v1/scenes", "listScenes", FF_ROLE_READ, ff_handle_list_scenes,
     "List the stored scenes", .query = &ff_page_query, .reply = {JSON, "ScenePage"}},
    {"GET", "/v1/scenes/{name}/numbered", "getNumberedScene", FF_ROLE_READ,
     ff_handle_get_numbered_scene, "A stored scene with each node's automatic id",
     FF_ROUTE_CONDITIONAL, .reply = {JSON, "Scene"}},
    {"GET", "/v1/scenes/{name}", "getScene", FF_ROLE_READ, ff_handle_get_scene,
     "A stored scene as it was written", FF_ROUTE_CONDITIONAL, .reply = {JSON, "Scene"}},
    {"PUT", "/v1/scenes/{name}", "putScene", FF_ROLE_WRITE, ff_handle_write_scene,
     "Store a scene", FF_ROUTE_CONDITIONAL | FF_ROUTE_CREATES,
     .body = {JSON, "Scene"}, .reply = {JSON, "SceneRevision"}},
    {"PATCH", "/v1/scenes/{name}", "patchScene", FF_ROLE_WRITE, ff_handle_write_scene,
     "Merge a patch into a stored scene", FF_ROUTE_CONDITIONAL,
     .body = {"application/merge-patch+json " JSON, "ScenePatch"}, .reply = {JSON, "SceneRevision"}},
    {"DELETE", "/v1/scenes/{name}", "deleteScene", FF_ROLE_WRITE, ff_handle_delete_scene,
     "Remove a stored scene", FF_ROUTE_CONDITIONAL},

    {"GET", "/v1/info", "getInfo", FF_ROLE_READ, ff_handle_info,
     "The version, the limits and the workers", .reply = {JSON, "Info"}},
    {"GET", "/metrics", "getMetrics", FF_ROLE_READ, ff_handle_metrics,
     "Metrics for Prometheus", FF_ROUTE_PROBE, .reply = {"text/plain"}},
    {"GET", "/v1/openapi.json", "getOpenApi", FF_ROLE_READ, ff_handle_openapi,
     "This document", .reply = {JSON}},
    {"GET", "/v1/schemas/scene.json", "getSceneSchema", FF_ROLE_READ, ff_handle_scene_schema,
     "The JSON Schema of a scene", .reply = {"application/schema+json"}},
    {"GET", "/v1/schemas/request.json", "getRequestSchema", FF_ROLE_READ, ff_handle_request_schema,
     "The JSON Schema of a render request", .reply = {"application/schema+json"}},
    {"GET", "/", "getViewer", FF_ROLE_NONE, ff_handle_viewer,
     "The browser viewer", .reply = {"text/html"}},
    {"GET", "/viewer/{file}", "getViewerFile", FF_ROLE_NONE, ff_handle_viewer,
     "One of the viewer's files", .reply = {"*/*"}},
};
// clang-format on

const size_t ff_route_count = FF_COUNT(ff_routes);

bool ff_route_matches(const ff_route *route, const char *path,
                      ff_bytes arguments[FF_PATH_ARGUMENTS]) {
    const char *pattern = route->path;
    while (*pattern) {
        if (*pattern != '{') {
            if (*pattern++ != *path++) {
                return false;
            }
            continue;
        }
        pattern = strchr(pattern, '}') + 1;
        size_t length = strcspn(path, (char[]){'/', *pattern, 0});
        if (length == 0) {
            return false;
        }
        *arguments++ = (ff_bytes){(const uint8_t *)path, length};
        path += length;
    }
    return *path == 0;
}

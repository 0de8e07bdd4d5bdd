// farframe env.
#include "clients/cli/commands/commands.h"
#include "clients/cli/local/draft.h"
#include "clients/cli/local/terminal.h"
#include "clients/cli/remote/assets.h"
#include "clients/cli/remote/url.h"

static const ff_flag flags[] = {
    {"output", FF_FLAG_PATH, "FILE", "The atlas, a PNG (NAME-atlas.png)", .letter = 'o'},
    {"atlas-size", FF_FLAG_INTEGER, "PIXELS", "The atlas's side (512)", .least = 1, .most = 65536},
    {"reflection-samples", FF_FLAG_INTEGER, "N", "For each texel of the glossy levels (1024)",
     .least = 1, .most = INT32_MAX},
    {"ambient-samples", FF_FLAG_INTEGER, "N", "For each texel of the matte section (2048)",
     .least = 1, .most = INT32_MAX},
    {"skybox", FF_FLAG_PATH, "FOLDER", "Write the cube's faces there, as px.png to nz.png"},
    {"skybox-size", FF_FLAG_INTEGER, "PIXELS", "A face's side (a quarter of the panorama's width)",
     .least = 1, .most = 65536},
    FF_ROOT_FLAG,
    {0}};

// Frees `route`.
static bool fetch(ff_remote *remote, ff_buffer *route, const char *path, ff_drafts *drafts,
                  ff_error *error) {
    ff_answer answer = {0};
    bool ok = ((path && !route->failed) || ff_fail_memory(error)) &&
              ff_remote_call(remote, &(ff_call){"GET", (char *)route->data}, &answer, error) &&
              ff_drafts_add(drafts, path, NULL, ff_buffer_bytes(&answer.body), error);
    ff_buffer_free(&answer.body);
    ff_buffer_free(route);
    return ok;
}

static bool fetch_atlas(ff_remote *remote, const ff_arguments *arguments, const char *id,
                        const char *path, ff_drafts *drafts, ff_error *error) {
    ff_buffer route = {0};
    ff_buffer_printf(&route, "/v1/assets/%s/atlas.png", id);
    ff_append_value(&route, "size", ff_flag_value(arguments, "atlas-size"));
    ff_append_value(&route, "reflection_samples", ff_flag_value(arguments, "reflection-samples"));
    ff_append_value(&route, "ambient_samples", ff_flag_value(arguments, "ambient-samples"));
    return fetch(remote, &route, path, drafts, error);
}

static bool fetch_skybox(ff_remote *remote, const ff_arguments *arguments, const char *id,
                         ff_arena *arena, ff_drafts *drafts, ff_error *error) {
    static const char *const faces[] = {"px.png", "nx.png", "py.png", "ny.png", "pz.png", "nz.png"};
    bool ok = true;
    for (size_t i = 0; ok && i < FF_COUNT(faces); i++) {
        ff_buffer route = {0};
        ff_buffer_printf(&route, "/v1/assets/%s/skybox/%s", id, faces[i]);
        ff_append_value(&route, "size", ff_flag_value(arguments, "skybox-size"));
        ok = fetch(remote, &route, ff_path_join(arena, ff_flag_text(arguments, "skybox"), faces[i]),
                   drafts, error);
    }
    return ok;
}

static bool bake(ff_remote *remote, const ff_arguments *arguments, ff_error *error) {
    const char *source = ff_operand(arguments, 0);
    const char *skybox = ff_flag_text(arguments, "skybox");
    const char *atlas = ff_flag_text(arguments, "output");
    ff_arena arena = {0};
    if (!atlas) {
        const char *stem = ff_path_stem(&arena, source);
        atlas = stem ? ff_arena_printf(&arena, "%s-atlas.png", stem) : NULL;
    }
    ff_asset_id id;
    ff_drafts drafts = {0};
    bool ok = ff_upload_for_id(remote, source, NULL, id, error) &&
              fetch_atlas(remote, arguments, id, atlas, &drafts, error) &&
              (!skybox || fetch_skybox(remote, arguments, id, &arena, &drafts, error)) &&
              ff_drafts_commit(&drafts, error);
    if (ok) {
        ff_note("wrote %s%s%s", atlas, skybox ? " and six faces in " : "", skybox ? skybox : "");
    }
    ff_drafts_free(&drafts);
    ff_arena_free(&arena);
    return ok;
}

static bool run(const ff_arguments *arguments, ff_error *error) {
    const char *atlas = ff_flag_text(arguments, "output");
    if (atlas && *ff_path_extension(atlas) && !ff_path_has_extension(atlas, "png")) {
        return ff_fail(error, FF_ERR_BAD_REQUEST, "the atlas is a PNG, so it cannot be '%s'",
                       atlas);
    }
    return ff_with_remote(arguments, 1, bake, error);
}

const ff_command ff_env_command = {
    "env",
    "Bake a panorama into a lighting atlas and a skybox",
    "PANORAMA",
    "Prefilters an equirectangular .hdr, .exr or ordinary picture into an RGBP atlas: a sharp "
    "chain, "
    "six glossy levels and a matte section. A scene takes it as \"environment\": {\"atlas\": "
    "FILE}.",
    .least_operands = 1,
    .most_operands = 1,
    .groups = {{"Baking", flags}, FF_REMOTE_GROUPS},
    .examples = {"env sky.hdr -o atlas.png --skybox faces", "env sky.exr --atlas-size 1024"},
    .run = run};

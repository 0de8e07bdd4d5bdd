#include "server/importer/formats/assimp/scene.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/config.h>

// The extension chooses Assimp's reader, so its dozens of others never see an upload.
static const struct {
    const char *name, *path;
} formats[] = {[FF_OBJ] = {"OBJ", "model.obj"},
               [FF_STL] = {"STL", "model.stl"},
               [FF_FBX] = {"FBX", "model.fbx"},
               [FF_COLLADA] = {"Collada", "model.dae"}};

typedef struct {
    struct aiFile calls; // first, so that Assimp's pointer is ours
    ff_bytes bytes;
    size_t position;
} memory_file;

static size_t file_read(struct aiFile *handle, char *to, size_t item_size, size_t count) {
    memory_file *file = (memory_file *)handle;
    count = item_size ? FF_MIN(count, (file->bytes.size - file->position) / item_size) : 0;
    memcpy(to, file->bytes.data + file->position, count * item_size);
    file->position += count * item_size;
    return count;
}

static size_t file_tell(struct aiFile *handle) {
    return ((memory_file *)handle)->position;
}

static size_t file_size(struct aiFile *handle) {
    return ((memory_file *)handle)->bytes.size;
}

static enum aiReturn file_seek(struct aiFile *handle, size_t offset, enum aiOrigin from) {
    memory_file *file = (memory_file *)handle;
    offset += from == aiOrigin_CUR ? file->position : from == aiOrigin_END ? file->bytes.size : 0;
    if (offset > file->bytes.size) {
        return aiReturn_FAILURE;
    }
    file->position = offset;
    return aiReturn_SUCCESS;
}

static struct aiFile *file_open(struct aiFileIO *system, const char *path, const char *mode) {
    (void)mode;
    const ff_conversion *work = (const ff_conversion *)system->UserData;
    const ff_assimp_source *source = work->source;
    ff_bytes bytes = strcmp(path, formats[source->format].path) == 0 ? source->model
                     : source->materials && strcmp(path, FF_MATERIAL_LIBRARY) == 0
                         ? ff_buffer_bytes(&source->materials->text)
                         : (ff_bytes){0};
    memory_file *file = bytes.size ? FF_NEW(&work->import->arena, memory_file, 1) : NULL;
    if (file) {
        file->calls = (struct aiFile){.ReadProc = file_read,
                                      .TellProc = file_tell,
                                      .FileSizeProc = file_size,
                                      .SeekProc = file_seek};
        file->bytes = bytes;
    }
    return (struct aiFile *)file;
}

static void file_close(struct aiFileIO *system, struct aiFile *file) {
    (void)system;
    (void)file;
}

// None of Assimp's post-processing runs: we cut polygons, weld vertices and check indices.
static bool load(ff_conversion *work) {
    struct aiPropertyStore *options = aiCreatePropertyStore();
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_FBX_READ_CAMERAS, 0);
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_FBX_READ_LIGHTS, 0);
    struct aiFileIO system = {file_open, file_close, (aiUserData)work};
    work->scene =
        aiImportFileExWithProperties(formats[work->source->format].path, 0, &system, options);
    aiReleasePropertyStore(options);
    const char *cause = aiGetErrorString();
    return work->scene ||
           ff_import_refuse(work->import, "cannot read the %s file: %.*s",
                            formats[work->source->format].name, (int)strcspn(cause, "\r\n"), cause);
}

static bool allocate_tables(ff_conversion *work) {
    const struct aiScene *scene = work->scene;
    work->materials = ff_import_array(work->import, scene->mNumMaterials, sizeof *work->materials);
    work->meshes = FF_IMPORT_NEW(work->import, ff_mesh_range, scene->mNumMeshes);
    work->embedded = FF_IMPORT_NEW(work->import, ff_bytes, scene->mNumTextures);
    return work->materials && work->meshes && work->embedded;
}

bool ff_assimp_read(ff_import *import, const ff_assimp_source *source) {
    ff_conversion work = {import, source};
    bool done = load(&work) && allocate_tables(&work) && ff_assimp_add_meshes(&work) &&
                ff_assimp_add_nodes(&work) && ff_assimp_add_animations(&work);
    aiReleaseImport(work.scene);
    ff_map_free(&work.merged);
    ff_map_free(&work.bump_maps);
    ff_map_free(&work.nodes_by_name);
    return done;
}

// What a format's reader works with: the upload's files, the limits, and the asset that it builds.
// One thread. A function that returns false or NULL has filled `import->error`.
#pragma once

#include "protocol/base/map.h"
#include "protocol/pack.h"
#include "server/import_job.h"
#include "server/importer/context/earlier.h"

// Its bytes last as long as the import; they have no alignment and no NUL after them.
typedef struct {
    const char *path; // within the zip, or the upload's name; UTF-8
    ff_bytes bytes;
} ff_file;

typedef struct {
    const ff_import_job *job;
    ff_error *error;
    ff_file file;   // the one to read
    ff_arena arena; // for names and other small things; arrays come from ff_import_array

    ff_earlier earlier;

    ff_asset_kind kind;    // a model unless the reader says otherwise
    bool is_z_up;          // by its format's rules
    bool drops_lights;     // of the file, so that they need no warning
    bool ignores_profiles; // of the images that are mapped from now on
    FF_ARRAY(ff_mesh) meshes;
    FF_ARRAY(ff_material) materials;
    FF_ARRAY(ff_model_node) nodes;
    ff_pack pack; // readers set its skins, animations, lights, cameras and variants

    // Not for readers.
    struct ff_archive *archive;
    FF_ARRAY(struct ff_pending_texture *) textures;
    ff_map textures_by_source;
    FF_ARRAY(const char *) warnings;
    ff_arena *mesh_arenas; // one a mesh, so that they are prepared in parallel
    size_t mesh_arena_count;
    FF_ARRAY(void *) adopted;
    uint64_t decoded_bytes;
} ff_import;

// For `return ff_import_refuse(import, "why the file cannot be read");`.
#define ff_import_refuse(import, ...) ff_fail((import)->error, FF_ERR_BAD_ASSET, __VA_ARGS__)

// Borrows its arguments. Release the import whether or not anything succeeded.
void ff_import_init(ff_import *import, const ff_import_job *job, ff_bytes upload, ff_error *error);
void ff_import_release(ff_import *import);

// Fails with over_limit if `count` is past the limit of that name: ff_import_limit(import, nodes,
// n).
#define ff_import_limit(import, name, count)                                                       \
    ff_import_check_limit(import, #name, count, (import)->job->limits.name)
bool ff_import_check_limit(ff_import *import, const char *name, uint64_t count, uint64_t limit);

// Counts decoded data against the limit `unpacked_bytes`. Call it before spending the memory.
bool ff_import_spend(ff_import *import, uint64_t count, uint64_t item_size);
// Spends, then allocates zeroed memory that lasts as long as the import.
void *ff_import_array(ff_import *import, size_t count, size_t item_size);
#define FF_IMPORT_NEW(import, type, count) ((type *)ff_import_array(import, count, sizeof(type)))
// Takes over memory from malloc, even when it fails.
bool ff_import_adopt(ff_import *import, void *memory);
// A copy that is valid UTF-8. NULL becomes "", as does any text when there is no memory.
const char *ff_import_name(ff_import *import, const char *text);

// Names a node or a material. Text that is not UTF-8 is read as Windows-1252, with a warning.
void ff_import_set_name(ff_import *import, const char *text, const char **name,
                        const char **former_name);

enum { FF_MOST_WARNINGS = 100 };

// Repeats are dropped, and so is all that follows the first FF_MOST_WARNINGS.
void ff_import_warn(ff_import *import, const char *format, ...) FF_PRINTF(2);

// For a step that has failed. A stored upload must keep opening, though an earlier importer let by
// a fault that this one refuses; so for such an upload the refusal becomes a warning, and the
// result is true.
bool ff_import_excuse(ff_import *import);

// Warns of what a decoder remarked on an image, unless that is NULL.
void ff_import_remark(ff_import *import, const char *path, const char *remark);

// Looks for a file that `import->file` names, as forgivingly as is safe: backslashes, letter case,
// percent-encoding, accents, and last the base name alone. It never looks outside the upload.
// A file that is absent is no failure: `file->path` is then NULL.
bool ff_import_find(ff_import *import, const char *reference, ff_file *file);
// The same without the search by base name, for formats whose layout is fixed.
bool ff_import_find_exactly(ff_import *import, const char *reference, ff_file *file);

// Each adds one item, which stays at its address until the next of its kind is added.
// A mesh starts as triangles with no material, for which it gets a default one. The reader fills
// the counts, the arrays (from ff_import_array) and `origin`; absent `indices` mean each vertex
// in turn. ff_import_finish checks indices, deals with NaN and calls ff_mesh_prepare.
ff_mesh *ff_import_add_mesh(ff_import *import);
// With FF_DEFAULT_SURFACE and FF_DEFAULT_SAMPLING.
ff_material *ff_import_add_material(ff_import *import, const char *name);
// With no transform and no content; `parent` is an earlier node or FF_NO_INDEX. A model that has
// no nodes gets one that holds all its meshes.
ff_model_node *ff_import_add_node(ff_import *import, const char *name, uint32_t parent);
// Sets `matrix` and its nearest position, rotation and scale.
void ff_import_set_matrix(ff_model_node *node, const ff_affine *matrix);

// These set a material's map. Images are decoded later, on all cores and once each; one that is
// missing or cannot be decoded leaves the map empty, with a warning that names it.
bool ff_import_map_bytes(ff_import *import, ff_material *material, ff_map_slot slot, ff_file image);
bool ff_import_map_file(ff_import *import, ff_material *material, ff_map_slot slot,
                        const char *reference);
// Adds decoded texels, whose memory lasts as long as the import. With a `level_count` of 0 the mip
// levels are made later. The result is only for ff_texture_use; the pack's textures keep the order
// in which they were added.
const ff_texture *ff_import_add_texture(ff_import *import, const ff_texture *texture);

// The time of its last key, in seconds.
float ff_animation_duration(const ff_animation *animation);

// Completes `import->pack` from what the reader added.
bool ff_import_finish(ff_import *import);

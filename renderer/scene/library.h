// What scenes share: mapped packs, meshes built here, materials and posed models, each made once
// and counted by its users. One thread.
#pragma once

#include "protocol/pack.h"
#include "renderer/scene/digest.h"

typedef struct ff_library ff_library;

typedef struct {
    const char *pack_folder;
    uint64_t memory_budget;
    // Called for each mesh and texture before it is freed.
    void (*forget)(void *context, const void *mesh_or_texture);
    void *context;
    // What else counts towards the budget, and mostly goes with the resources. May be NULL.
    uint64_t (*other_bytes)(void *context);
} ff_library_desc;

typedef struct ff_resource ff_resource;

struct ff_resource {
    ff_arena arena;    // freed with it
    ff_pack pack;      // the meshes and textures that it owns
    ff_uint32s ids;    // the distinct ids of those meshes' vertices and elements, ascending
    const void *value; // a material, a figure or a lettering, in the arena
    bool lingers;      // worth keeping for a while after its last user has gone

    // The library's own.
    ff_library *library;
    ff_digest key;
    size_t users;
    uint64_t bytes;
    ff_bytes mapping;
    const char *path;
    struct ff_need *needs;
    ff_resource *texel_holder;
    ff_resource *older, *newer;
};

// NULL if there is no memory. Release every resource before destroying it.
ff_library *ff_library_create(const ff_library_desc *desc);
void ff_library_destroy(ff_library **library);

// Fills a new resource from `source`.
typedef bool ff_resource_maker(ff_resource *resource, const void *source, ff_error *error);

// The resource of this key, made if there is none. The caller becomes one of its users.
ff_resource *ff_library_obtain(ff_library *library, ff_digest key, ff_resource_maker *make,
                               const void *source, ff_error *error);
// The same for a pack in the pack folder. One that is absent or damaged is noted as missing.
ff_resource *ff_library_open(ff_library *library, const ff_recipe *recipe, ff_error *error);
// The same for an upload's pack of this kind. Images and environments each serve as both.
ff_resource *ff_library_open_asset(ff_library *library, const char *asset, ff_asset_kind kind,
                                   ff_error *error);

ff_resource *ff_resource_retain(ff_resource *resource);
// Tolerates NULL.
void ff_resource_release(ff_resource **resource);
// Hands the caller's use of `needed` over to `resource`. Passes NULL through.
ff_resource *ff_resource_keep(ff_resource *resource, ff_resource *needed, ff_error *error);
// Call it before one of the resource's textures is given the texels of `holder`, whose use it takes
// over in place of the holder before. That may be NULL.
void ff_resource_revise(ff_resource *resource, const ff_texture *texture, ff_resource *holder);

// Copies the recipes that were noted as missing into `arena`, and forgets them.
const ff_recipe *ff_library_take_missing(ff_library *library, ff_arena *arena, size_t *count);

// Frees all packs without users whose files are gone.
void ff_library_drop_deleted(ff_library *library);
// Frees resources without users, oldest first, until the budget is met. False if it is not.
bool ff_library_trim(ff_library *library);
// Gives the mapped packs' pages back to the file cache, once the device has its own copies.
void ff_library_shed_pages(const ff_library *library);

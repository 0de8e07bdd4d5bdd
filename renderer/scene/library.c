#include "renderer/scene/library.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "protocol/base/map.h"
#include "renderer/scene/id_set.h"

// Packs stay until the budget is reached or their asset is deleted; nothing tells us when a text
// or an inline mesh will not come again, so only the latest few stay.
enum { MOST_IDLE_BUILT = 32, MOST_IDLE_PACKS = 4096 };

struct ff_need {
    ff_resource *resource;
    struct ff_need *next;
};

typedef struct {
    ff_resource *oldest, *newest;
    size_t count;
} idle_list;

struct ff_library {
    ff_library_desc desc;
    ff_map resources;
    uint64_t bytes;
    idle_list idle_packs, idle_built;
    ff_resource *next_to_check; // an idle pack whose file may have been deleted
    FF_ARRAY(ff_recipe) missing;
    ff_map missing_names;
    ff_arena missing_text;
};

static idle_list *idle_list_of(const ff_resource *resource) {
    return resource->path ? &resource->library->idle_packs : &resource->library->idle_built;
}

static void enter_idle(ff_resource *resource) {
    idle_list *list = idle_list_of(resource);
    resource->older = list->newest;
    resource->newer = NULL;
    *(list->newest ? &list->newest->newer : &list->oldest) = resource;
    list->newest = resource;
    list->count++;
}

static void leave_idle(ff_resource *resource) {
    idle_list *list = idle_list_of(resource);
    if (resource->library->next_to_check == resource) {
        resource->library->next_to_check = resource->newer;
    }
    *(resource->older ? &resource->older->newer : &list->oldest) = resource->newer;
    *(resource->newer ? &resource->newer->older : &list->newest) = resource->older;
    list->count--;
}

static void free_resource(ff_resource *resource) {
    ff_library *library = resource->library;
    for (size_t at = 0; at < resource->pack.meshes.count; at++) {
        library->desc.forget(library->desc.context, &resource->pack.meshes.items[at]);
    }
    for (size_t at = 0; at < resource->pack.textures.count; at++) {
        const ff_texture *texture = &resource->pack.textures.items[at];
        library->desc.forget(library->desc.context, texture);
        if (texture->for_coverage) {
            library->desc.forget(library->desc.context, texture->for_coverage);
        }
    }
    for (struct ff_need *need = resource->needs; need; need = need->next) {
        ff_resource_release(&need->resource);
    }
    ff_resource_release(&resource->texel_holder);
    if (resource->mapping.data) {
        munmap((void *)resource->mapping.data, resource->mapping.size);
    }
    ff_map_remove(&library->resources, &resource->key, sizeof resource->key);
    library->bytes -= resource->bytes;
    ff_arena_free(&resource->arena);
    free(resource);
}

static void evict(ff_resource *resource) {
    leave_idle(resource);
    free_resource(resource);
}

static void forget_missing(ff_library *library) {
    library->missing.count = 0;
    ff_map_free(&library->missing_names);
    ff_arena_free(&library->missing_text);
}

ff_library *ff_library_create(const ff_library_desc *desc) {
    ff_library *library = calloc(1, sizeof *library);
    char *folder = strdup(desc->pack_folder);
    if (!library || !folder) {
        free(library);
        free(folder);
        return NULL;
    }
    library->desc = *desc;
    library->desc.pack_folder = folder;
    return library;
}

void ff_library_destroy(ff_library **library) {
    ff_library *self = *library;
    if (!self) {
        return;
    }
    self->desc.memory_budget = 0;
    ff_library_trim(self);
    forget_missing(self);
    free(self->missing.items);
    ff_map_free(&self->resources);
    free((void *)self->desc.pack_folder);
    free(self);
    *library = NULL;
}

ff_resource *ff_resource_retain(ff_resource *resource) {
    if (resource->users++ == 0) {
        leave_idle(resource);
    }
    return resource;
}

void ff_resource_release(ff_resource **resource) {
    ff_resource *self = *resource;
    *resource = NULL;
    if (!self || --self->users > 0) {
        return;
    }
    if (self->lingers) {
        enter_idle(self);
    } else {
        free_resource(self);
    }
}

ff_resource *ff_resource_keep(ff_resource *resource, ff_resource *needed, ff_error *error) {
    if (!needed) {
        return NULL;
    }
    struct ff_need *need = FF_NEW(&resource->arena, struct ff_need, 1);
    if (!need) {
        ff_resource_release(&needed);
        (void)ff_fail_memory(error);
        return NULL;
    }
    *need = (struct ff_need){needed, resource->needs};
    resource->needs = need;
    return needed;
}

void ff_resource_revise(ff_resource *resource, const ff_texture *texture, ff_resource *holder) {
    resource->library->desc.forget(resource->library->desc.context, texture);
    ff_resource_release(&resource->texel_holder);
    resource->texel_holder = holder;
}

static bool collect_ids(ff_resource *resource) {
    ff_id_set set = {0};
    for (size_t at = 0; at < resource->pack.meshes.count; at++) {
        ff_id_set_add_mesh(&set, &resource->pack.meshes.items[at]);
    }
    return ff_id_set_finish(&set, &resource->arena, &resource->ids);
}

ff_resource *ff_library_obtain(ff_library *library, ff_digest key, ff_resource_maker *make,
                               const void *source, ff_error *error) {
    ff_resource *resource = ff_map_get(&library->resources, &key, sizeof key);
    if (resource) {
        return ff_resource_retain(resource);
    }
    resource = calloc(1, sizeof *resource);
    if (!resource) {
        (void)ff_fail_memory(error);
        return NULL;
    }
    *resource = (ff_resource){.library = library, .key = key, .users = 1};
    bool made = make(resource, source, error);
    if (made && !((!resource->lingers || collect_ids(resource)) &&
                  ff_map_put(&library->resources, &key, sizeof key, resource))) {
        made = ff_fail_memory(error);
    }
    if (!made) {
        resource->pack = (ff_pack){0};
        free_resource(resource);
        return NULL;
    }
    resource->bytes = sizeof *resource + resource->arena.reserved + resource->mapping.size;
    library->bytes += resource->bytes;
    return resource;
}

static bool map_file(const char *path, ff_bytes *mapping) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return false;
    }
    struct stat status;
    void *data = fstat(descriptor, &status) == 0
                     ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0)
                     : MAP_FAILED;
    close(descriptor);
    if (data == MAP_FAILED) {
        return false;
    }
    *mapping = (ff_bytes){data, (size_t)status.st_size};
    return true;
}

static void shed_pages(const ff_resource *resource) {
    if (resource->mapping.data) {
        madvise((void *)resource->mapping.data, resource->mapping.size, MADV_DONTNEED);
    }
}

static bool map_pack(ff_resource *resource, const void *name, ff_error *error) {
    resource->lingers = true;
    resource->path = ff_arena_printf(&resource->arena, "%s/%s", resource->library->desc.pack_folder,
                                     (const char *)name);
    if (!resource->path) {
        return ff_fail_memory(error);
    }
    if (!map_file(resource->path, &resource->mapping)) {
        return ff_fail(error, FF_ERR_INTERNAL, "cannot map the pack %s", (const char *)name);
    }
    bool opened = ff_pack_open(resource->mapping, &resource->arena, &resource->pack, error);
    shed_pages(resource);
    return opened;
}

static bool copy_recipe(const ff_recipe *recipe, ff_arena *arena, ff_recipe *copy) {
    *copy = (ff_recipe){.kind = recipe->kind, .asset = ff_arena_text(arena, recipe->asset)};
    copy->text = recipe->text ? ff_arena_text(arena, recipe->text) : NULL;
    return copy->asset && (copy->text || !recipe->text);
}

static bool note_missing(ff_library *library, const ff_recipe *recipe, const char *name) {
    if (!ff_array_reserve(&library->missing, library->missing.count + 1) ||
        !copy_recipe(recipe, &library->missing_text,
                     &library->missing.items[library->missing.count]) ||
        !ff_map_put(&library->missing_names, FF_KEY(name), library)) {
        return false;
    }
    library->missing.count++;
    return true;
}

ff_resource *ff_library_open(ff_library *library, const ff_recipe *recipe, ff_error *error) {
    char name[FF_PACK_NAME_SIZE];
    ff_recipe_name(recipe, name);
    if (!ff_map_get(&library->missing_names, FF_KEY(name))) {
        ff_digest key = {0};
        ff_digest_text(&key, name);
        ff_resource *resource = ff_library_obtain(library, key, map_pack, name, error);
        if (resource || error->code == FF_ERR_OUT_OF_MEMORY) {
            return resource;
        }
        if (!note_missing(library, recipe, name)) {
            (void)ff_fail_memory(error);
            return NULL;
        }
    }
    ff_error_set(error, FF_ERR_INTERNAL, "the pack of asset %s is absent or damaged",
                 recipe->asset);
    return NULL;
}

static bool is_picture(ff_asset_kind kind) {
    return kind == FF_ASSET_IMAGE || kind == FF_ASSET_ENVIRONMENT;
}

ff_resource *ff_library_open_asset(ff_library *library, const char *asset, ff_asset_kind kind,
                                   ff_error *error) {
    static const char *const kinds[] = {"a model", "an image", "an environment", "a font"};
    ff_resource *resource = ff_library_open(library, &(ff_recipe){.asset = asset}, error);
    if (resource && resource->pack.kind != kind && is_picture(resource->pack.kind) &&
        is_picture(kind)) {
        ff_recipe other = {kind == FF_ASSET_IMAGE ? FF_RECIPE_IMAGE : FF_RECIPE_PANORAMA, asset};
        ff_resource_release(&resource);
        resource = ff_library_open(library, &other, error);
    }
    if (resource && resource->pack.kind != kind) {
        ff_error_set(error, FF_ERR_INVALID_VALUE, "asset %s is %s, not %s", asset,
                     kinds[resource->pack.kind], kinds[kind]);
        ff_resource_release(&resource);
    }
    return resource;
}

const ff_recipe *ff_library_take_missing(ff_library *library, ff_arena *arena, size_t *count) {
    *count = 0;
    if (library->missing.count == 0) {
        return NULL;
    }
    ff_recipe *copies = FF_NEW(arena, ff_recipe, library->missing.count);
    while (copies && *count < library->missing.count &&
           copy_recipe(&library->missing.items[*count], arena, &copies[*count])) {
        ++*count;
    }
    forget_missing(library);
    return copies;
}

// Looks at one idle pack a call, in turn.
static void evict_if_deleted(ff_library *library) {
    ff_resource *pack =
        library->next_to_check ? library->next_to_check : library->idle_packs.oldest;
    while (pack && access(pack->path, F_OK) != 0) {
        ff_resource *newer = pack->newer;
        evict(pack);
        pack = newer;
    }
    library->next_to_check = pack ? pack->newer : NULL;
}

void ff_library_drop_deleted(ff_library *library) {
    library->next_to_check = NULL;
    do {
        evict_if_deleted(library);
    } while (library->next_to_check);
}

bool ff_library_trim(ff_library *library) {
    evict_if_deleted(library);
    for (;;) {
        const ff_library_desc *desc = &library->desc;
        uint64_t other_bytes = desc->other_bytes ? desc->other_bytes(desc->context) : 0;
        bool over_budget = library->bytes + other_bytes > desc->memory_budget;
        if (library->idle_built.count > (over_budget ? 0 : MOST_IDLE_BUILT)) {
            evict(library->idle_built.oldest);
        } else if (library->idle_packs.count > (over_budget ? 0 : MOST_IDLE_PACKS)) {
            evict(library->idle_packs.oldest);
        } else {
            return !over_budget;
        }
    }
}

void ff_library_shed_pages(const ff_library *library) {
    size_t cursor = 0;
    for (const ff_resource *resource; (resource = ff_map_next(&library->resources, &cursor));) {
        shed_pages(resource);
    }
}

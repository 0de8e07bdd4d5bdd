#include "server/store/packs.h"

#include <stdio.h>

#include "server/store/description.h"
#include "server/store/internal.h"
#include "server/system/io.h"

typedef struct {
    ff_store *store;
    const char *asset;
    char name[FF_PACK_NAME_SIZE];
    ff_import_run run;
} build_order;

const char *ff_store_pack_folder(const ff_store *store) {
    return store->directory.pack_folder;
}

// Workers check a pack's checksum, so it need not be flushed; nothing checks a picture.
bool ff_pack_make(ff_store *store, ff_import_run run, const char *product, ff_buffer *report,
                  ff_error *error) {
    const ff_directory *directory = &store->directory;
    bool is_picture = run.job.kind == FF_IMPORT_ATLAS || run.job.kind == FF_IMPORT_SKYBOX;
    bool made = ff_file_create(directory, product, &run.product, error) &&
                ff_importer_run(&store->importer, &run, report, error) &&
                (!is_picture || ff_file_flush(directory, run.product, error));
    ff_close(&run.upload);
    ff_close(&run.product);
    if (!made) {
        ff_path_remove(directory, product);
    }
    return made;
}

static bool build(void *context, const ff_flight *flight, ff_error *error) {
    build_order *order = context;
    order->run.flight = flight;
    ff_store *store = order->store;
    const ff_storage *storage = ff_storage_of(store, order->asset);
    ff_store_path product = ff_temporary_path(&store->directory);
    ff_asset_texts texts = {0};
    ff_buffer report = {0};
    bool built = storage->read_asset(store, order->asset, &texts, error) &&
                 ff_origin_read(&texts.origin, order->asset, &order->run.job, error) &&
                 storage->open_upload(store, order->asset, &order->run.upload, error);
    ff_import_run run = order->run;
    run.text = run.text ? run.text : (const char *)texts.description.data;
    built = built && ff_pack_make(store, run, product.text, &report, error);
    if (built && run.job.kind == FF_IMPORT_ASSET) {
        ff_description_renew(store, order->asset, ff_buffer_bytes(&texts.description),
                             ff_buffer_bytes(&report));
    }
    built = built && ff_cache_install(store, product.text, order->name, error);
    ff_buffer_free(&report);
    ff_asset_texts_free(&texts);
    return built;
}

void ff_store_unpin(ff_store *store, int *pins) {
    if (*pins >= 0) {
        ff_close(pins);
        ff_cache_trim(store, false);
    }
}

bool ff_store_build_pack(ff_store *store, const ff_recipe *recipe, const atomic_bool *abandoned,
                         int *pins, ff_error *error) {
    static const ff_import_kind kinds[] = {[FF_RECIPE_ASSET] = FF_IMPORT_ASSET,
                                           [FF_RECIPE_PANORAMA] = FF_IMPORT_PANORAMA,
                                           [FF_RECIPE_IMAGE] = FF_IMPORT_IMAGE,
                                           [FF_RECIPE_TEXT] = FF_IMPORT_TEXT};
    bool is_text = recipe->kind == FF_RECIPE_TEXT;
    if ((size_t)recipe->kind >= FF_COUNT(kinds) || !recipe->asset || (is_text && !recipe->text)) {
        return ff_fail(error, FF_ERR_INTERNAL, "a pack's recipe is incomplete");
    }
    build_order order = {store, recipe->asset};
    order.run.job.kind = kinds[recipe->kind];
    order.run.text = is_text ? recipe->text : NULL;
    ff_recipe_name(recipe, order.name);
    if (ff_asset_check(store, recipe->asset, error) &&
        ff_pack_pin(&store->directory, order.name, pins, error) &&
        ff_flights_share(&store->imports, order.name, abandoned, build, &order, error)) {
        return true;
    }
    return error->code == FF_ERR_NOT_FOUND ? ff_fail(error, FF_ERR_UNKNOWN_REFERENCE,
                                                     "asset %.100s has been deleted", recipe->asset)
                                           : false;
}

static bool check_panorama(ff_store *store, const char *id, ff_error *error) {
    ff_arena arena = {0};
    ff_asset_facts facts = {0};
    bool found = ff_store_find_asset(store, id, &arena, &facts, error);
    ff_arena_free(&arena);
    return found && (facts.kind == FF_ASSET_ENVIRONMENT || facts.kind == FF_ASSET_IMAGE ||
                     ff_fail(error, FF_ERR_INVALID_VALUE,
                             "asset %s is neither an environment nor an image", id));
}

bool ff_store_read_picture(ff_store *store, const char *id, const ff_picture_desc *desc,
                           ff_buffer *png, ff_error *error) {
    if (!check_panorama(store, id, error)) {
        return false;
    }
    build_order order = {store, id};
    order.run.job = (ff_import_job){.kind = desc->kind,
                                    .size = desc->size,
                                    .reflection_samples = desc->reflection_samples,
                                    .ambient_samples = desc->ambient_samples,
                                    .face = desc->face};
    if (desc->kind == FF_IMPORT_ATLAS) {
        snprintf(order.name, sizeof order.name, "%s.atlas-%u-%u-%u.v%d.png", id, desc->size,
                 desc->reflection_samples, desc->ambient_samples, FF_PACK_VERSION);
    } else {
        snprintf(order.name, sizeof order.name, "%s.face%u-%u.v%d.png", id, desc->face, desc->size,
                 FF_PACK_VERSION);
    }
    ff_store_path path = ff_cache_path(order.name);
    int pins = -1;
    bool found =
        ff_file_read(&store->directory, path.text, png, error) ||
        (error->code == FF_ERR_NOT_FOUND &&
         ff_pack_pin(&store->directory, order.name, &pins, error) &&
         ff_flights_share(&store->imports, order.name, desc->abandoned, build, &order, error) &&
         ff_file_read(&store->directory, path.text, png, error));
    ff_store_unpin(store, &pins);
    return found;
}

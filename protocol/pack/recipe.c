#include "protocol/pack.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

void ff_recipe_name(const ff_recipe *recipe, char name[FF_PACK_NAME_SIZE]) {
    char kind[48] = "asset";
    if (recipe->kind == FF_RECIPE_PANORAMA) {
        strcpy(kind, "panorama");
    } else if (recipe->kind == FF_RECIPE_IMAGE) {
        strcpy(kind, "image");
    } else if (recipe->kind == FF_RECIPE_TEXT) {
        XXH128_hash_t hash = XXH3_128bits(recipe->text, strlen(recipe->text));
        snprintf(kind, sizeof kind, "text-%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
    }
    snprintf(name, FF_PACK_NAME_SIZE, "%.*s.%s.v%d.pack", FF_ASSET_ID_LENGTH, recipe->asset, kind,
             FF_PACK_VERSION);
}

#include "renderer/scene/materials.h"

#include <string.h>

void ff_material_digest(ff_digest *digest, const ff_material_desc *desc) {
    ff_digest_number(digest, desc != NULL);
    if (!desc) {
        return;
    }
    ff_digest_value(digest, desc->surface);
    ff_digest_value(digest, desc->given);
    for (int slot = 0; slot < FF_MAP_COUNT; slot++) {
        if (desc->textures[slot]) {
            ff_digest_value(digest, slot);
            ff_digest_text(digest, desc->textures[slot]);
        }
    }
    ff_digest_bytes(digest, desc->texture_matrix,
                    desc->has_texture_matrix ? sizeof desc->texture_matrix : 0);
}

ff_material ff_material_default(void) {
    ff_material material = {.name = "", .surface = FF_DEFAULT_SURFACE};
    for (int slot = 0; slot < FF_MAP_COUNT; slot++) {
        material.maps[slot].sampling = FF_DEFAULT_SAMPLING;
    }
    return material;
}

static bool set_texture(ff_texture_use *use, ff_map_slot slot, const char *asset,
                        ff_resource *owner, ff_error *error) {
    ff_resource *image = ff_resource_keep(
        owner, ff_library_open_asset(owner->library, asset, FF_ASSET_IMAGE, error), error);
    if (!image) {
        return false;
    }
    if (!use->texture) {
        use->sampling = FF_DEFAULT_SAMPLING;
    }
    int form = ff_map_is_srgb(slot) ? FF_IMAGE_SRGB : FF_IMAGE_LINEAR;
    use->texture = &image->pack.textures.items[form];
    return true;
}

// Tries every texture, so that all missing packs are noted at once.
static bool set_textures(ff_material *material, const ff_material_desc *desc, ff_resource *owner,
                         ff_error *error) {
    bool complete = true;
    for (int slot = 0; slot < FF_MAP_COUNT; slot++) {
        ff_texture_use *use = &material->maps[slot];
        if (desc->textures[slot]) {
            complete &= set_texture(use, slot, desc->textures[slot], owner, error);
        }
        if (desc->has_texture_matrix && use->texture) {
            memcpy(use->sampling.matrix, desc->texture_matrix, sizeof desc->texture_matrix);
        }
    }
    return complete;
}

bool ff_material_describe(ff_material *material, const ff_material_desc *desc, ff_resource *owner,
                          ff_error *error) {
    *material = ff_material_default();
    material->surface = desc->surface;
    return set_textures(material, desc, owner, error);
}

bool ff_material_apply_patch(ff_material *material, const ff_material_desc *patch,
                             ff_resource *owner, ff_error *error) {
    uint8_t *bytes = (uint8_t *)&material->surface;
    const uint8_t *values = (const uint8_t *)&patch->surface;
    const uint8_t *given = (const uint8_t *)&patch->given;
    float old_alpha = material->surface.color[3];
    for (size_t at = 0; at < sizeof material->surface; at++) {
        bytes[at] = given[at] ? values[at] : bytes[at];
    }
    float alpha = material->surface.color[3];
    if (!patch->given.alpha_mode && alpha != old_alpha && alpha < 1) {
        material->surface.alpha_mode = FF_ALPHA_BLEND;
    }
    return set_textures(material, patch, owner, error);
}

static bool make_material(ff_resource *resource, const void *source, ff_error *error) {
    ff_material *material = ff_arena_copy(&resource->arena, source, sizeof *material);
    if (!material) {
        return ff_fail_memory(error);
    }
    material->name = "";
    resource->value = material;
    return true;
}

const ff_material *ff_material_share(const ff_material *material, ff_resource *owner,
                                     ff_error *error) {
    ff_digest key = {0};
    ff_digest_value(&key, material->surface);
    ff_digest_value(&key, material->maps);
    ff_resource *shared = ff_resource_keep(
        owner, ff_library_obtain(owner->library, key, make_material, material, error), error);
    return shared ? shared->value : NULL;
}

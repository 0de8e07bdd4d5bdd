#include "renderer/scene/material_set.h"

#include <stdlib.h>

#include "renderer/scene/materials.h"

static const char EVERY_MATERIAL[] = "*";

static const ff_material_desc *resolve(ff_material_ref reference, const ff_map *materials) {
    const ff_entry *entry = reference.name ? ff_map_get(materials, FF_KEY(reference.name)) : NULL;
    return entry ? entry->material : reference.desc;
}

static bool digest_reference(ff_digest *digest, ff_material_ref reference, const ff_map *materials,
                             ff_error *error) {
    const ff_material_desc *desc = resolve(reference, materials);
    if (reference.name && !desc) {
        ff_error_set(error, FF_ERR_UNKNOWN_REFERENCE, "there is no material \"%s\"",
                     reference.name);
        return ff_fail_within(error, "material");
    }
    ff_material_digest(digest, desc);
    return true;
}

static void digest_maybe(ff_digest *digest, ff_maybe_double number) {
    ff_digest_bytes(digest, &number.value, number.given ? sizeof number.value : 0);
}

bool ff_material_set_digest(ff_digest *digest, const ff_node *node, const ff_map *materials,
                            ff_error *error) {
    for (size_t at = 0; at < node->parts.count; at++) {
        if (!digest_reference(digest, node->parts.items[at].material, materials, error)) {
            ff_error_prefix(error, "%s", node->parts.items[at].name);
            return ff_fail_within(error, "parts");
        }
    }
    for (size_t at = 0; at < node->material_patch.count; at++) {
        ff_digest_text(digest, node->material_patch.items[at].name);
        ff_material_digest(digest, &node->material_patch.items[at].patch);
    }
    ff_digest_text(digest, node->variant);
    if (node->ptex) {
        digest_maybe(digest, node->ptex->exposure);
        digest_maybe(digest, node->ptex->gamma);
        digest_maybe(digest, node->ptex->saturation);
    }
    return digest_reference(digest, node->material, materials, error);
}

// Leaves `shared` alone if there is no description.
static bool share_described(const ff_material_desc *desc, ff_resource *owner,
                            const ff_material **shared, ff_error *error) {
    ff_material material;
    if (!desc) {
        return true;
    }
    if (!ff_material_describe(&material, desc, owner, error)) {
        return false;
    }
    *shared = ff_material_share(&material, owner, error);
    return *shared != NULL;
}

static bool describe_image(ff_material *material, const char *image, ff_resource *owner,
                           ff_error *error) {
    ff_material_desc desc = {.surface = FF_DEFAULT_SURFACE, .textures = {[FF_MAP_COLOR] = image}};
    if (!ff_material_describe(material, &desc, owner, error)) {
        return false;
    }
    ff_texture_use *use = &material->maps[FF_MAP_COLOR];
    use->sampling.wrap[0] = FF_WRAP_CLAMP;
    use->sampling.wrap[1] = FF_WRAP_CLAMP;
    material->surface.model = FF_MODEL_UNLIT;
    material->surface.double_sided = true;
    bool opaque = use->texture->least_alpha == UINT8_MAX;
    material->surface.alpha_mode = opaque ? FF_ALPHA_OPAQUE : FF_ALPHA_BLEND;
    return true;
}

// Text and images keep their texture and stay unlit; the node's material only tints them.
static bool dress_picture(ff_material_set *material_set, const ff_node *node,
                          const ff_material_desc *tint, ff_resource *owner, ff_error *error) {
    ff_material material = ff_material_default();
    if (node->content == FF_CONTENT_IMAGE) {
        if (!describe_image(&material, node->image, owner, error)) {
            return false;
        }
    } else if (material_set->model->materials.count > 0) {
        material = material_set->model->materials.items[0];
        // Four texels of the next finer level make a pixel's mean, with less blur than two levels.
        material.maps[FF_MAP_COLOR].sampling.sharpen = 1;
    }
    if (tint) {
        memcpy(material.surface.color, tint->surface.color, sizeof tint->surface.color);
        material.surface.double_sided |= tint->surface.double_sided;
        material.surface.alpha_cutoff = tint->surface.alpha_cutoff;
        if (tint->surface.alpha_mode != FF_ALPHA_OPAQUE) {
            material.surface.alpha_mode = tint->surface.alpha_mode;
        }
    }
    material_set->replacement = ff_material_share(&material, owner, error);
    return material_set->replacement != NULL;
}

static int compare_patch(const void *name, const void *patch) {
    return strcmp(name, ((const ff_material_patch *)patch)->name);
}

static const ff_material_patch *find_patch(const ff_node *node, const char *name) {
    return node->material_patch.count
               ? bsearch(name, node->material_patch.items, node->material_patch.count,
                         sizeof *node->material_patch.items, compare_patch)
               : NULL;
}

static void tune(float *setting, ff_maybe_double value) {
    *setting = value.given ? (float)value.value : *setting;
}

static const ff_material *patch_own(const ff_material *own, const ff_node *node, ff_resource *owner,
                                    ff_error *error) {
    const ff_material_patch *patches[] = {find_patch(node, EVERY_MATERIAL),
                                          find_patch(node, own->name)};
    if (!patches[0] && !patches[1] && !(node->ptex && own->surface.ptex)) {
        return own;
    }
    ff_material material = *own;
    for (size_t at = 0; at < FF_COUNT(patches); at++) {
        if (patches[at] && !ff_material_apply_patch(&material, &patches[at]->patch, owner, error)) {
            return NULL;
        }
    }
    if (node->ptex) {
        tune(&material.surface.ptex_exposure, node->ptex->exposure);
        tune(&material.surface.ptex_gamma, node->ptex->gamma);
        tune(&material.surface.ptex_saturation, node->ptex->saturation);
    }
    return ff_material_share(&material, owner, error);
}

static bool check_patch_names(const ff_pack *model, const ff_node *node, ff_arena *scratch,
                              ff_error *error) {
    bool *found = FF_NEW(scratch, bool, node->material_patch.count);
    if (!found) {
        return ff_fail_memory(error);
    }
    for (size_t at = 0; at < model->materials.count; at++) {
        const ff_material_patch *patch = find_patch(node, model->materials.items[at].name);
        if (patch) {
            found[patch - node->material_patch.items] = true;
        }
    }
    for (size_t at = 0; at < node->material_patch.count; at++) {
        const char *name = node->material_patch.items[at].name;
        if (!found[at] && strcmp(name, EVERY_MATERIAL) != 0) {
            ff_error_set(error, FF_ERR_UNKNOWN_REFERENCE, "the model has no material \"%s\"", name);
            ff_error_prefix(error, "%s", name);
            return ff_fail_within(error, "material_patch");
        }
    }
    return true;
}

static bool find_variant(ff_material_set *material_set, const char *name, ff_error *error) {
    ff_names variants = material_set->model->variants;
    for (uint32_t at = 0; at < variants.count; at++) {
        if (strcmp(variants.items[at], name) == 0) {
            material_set->variant = at;
            return true;
        }
    }
    ff_error_set(error, FF_ERR_UNKNOWN_REFERENCE, "the model has no variant \"%s\"", name);
    return ff_fail_within(error, "variant");
}

static bool dress_model(ff_material_set *material_set, const ff_node *node, ff_resource *owner,
                        ff_arena *scratch, ff_error *error) {
    const ff_pack *model = material_set->model;
    if (!check_patch_names(model, node, scratch, error) ||
        (node->variant && !find_variant(material_set, node->variant, error))) {
        return false;
    }
    if (model->materials.count == 0 && !material_set->replacement) {
        ff_material plain = ff_material_default();
        material_set->replacement = ff_material_share(&plain, owner, error);
        return material_set->replacement != NULL;
    }
    material_set->own = FF_NEW(scratch, const ff_material *, model->materials.count);
    if (!material_set->own) {
        return ff_fail_memory(error);
    }
    for (size_t at = 0; !material_set->replacement && at < model->materials.count; at++) {
        material_set->own[at] = patch_own(&model->materials.items[at], node, owner, error);
        if (!material_set->own[at]) {
            return false;
        }
    }
    return true;
}

bool ff_material_set_fill(ff_material_set *material_set, const ff_pack *model, const ff_node *node,
                          const ff_map *materials, ff_resource *owner, ff_arena *scratch,
                          ff_error *error) {
    *material_set =
        (ff_material_set){.model = model, .variant = FF_NO_INDEX, .parts = node->parts.items};
    const ff_material_desc *desc = resolve(node->material, materials);
    if (node->content == FF_CONTENT_TEXT || node->content == FF_CONTENT_IMAGE) {
        return model && dress_picture(material_set, node, desc, owner, error);
    }
    material_set->for_parts = FF_NEW(scratch, const ff_material *, node->parts.count);
    if (!material_set->for_parts) {
        return ff_fail_memory(error);
    }
    bool complete = share_described(desc, owner, &material_set->replacement, error);
    for (size_t at = 0; at < node->parts.count; at++) {
        complete &= share_described(resolve(node->parts.items[at].material, materials), owner,
                                    &material_set->for_parts[at], error);
    }
    for (size_t at = 0; at < node->material_patch.count; at++) {
        ff_material unused;
        complete &=
            ff_material_describe(&unused, &node->material_patch.items[at].patch, owner, error);
    }
    return complete && model && dress_model(material_set, node, owner, scratch, error);
}

uint32_t ff_material_set_own_index(const ff_material_set *material_set, const ff_mesh *mesh) {
    for (size_t at = 0; at < mesh->variants.count; at++) {
        if (mesh->variants.items[at].variant == material_set->variant) {
            return mesh->variants.items[at].material;
        }
    }
    return material_set->model->materials.count ? mesh->material : FF_NO_INDEX;
}

const ff_material *ff_material_set_choose(const ff_material_set *material_set, const ff_mesh *mesh,
                                          const ff_part *part) {
    if (part) {
        return material_set->for_parts[part - material_set->parts];
    }
    if (material_set->replacement) {
        return material_set->replacement;
    }
    return material_set->own[ff_material_set_own_index(material_set, mesh)];
}

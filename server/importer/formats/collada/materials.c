// Materials, by the common profile of their effects, and the images that they use.
#include <ctype.h>

#include "server/importer/formats/collada/readers.h"

// The <newparam> that an element within an effect means by that name, or NULL.
static const ff_xml *find_parameter(const ff_xml *within, const char *name) {
    for (; within && !ff_xml_is(within, "library_effects"); within = ff_xml_parent(within)) {
        FF_XML_EACH(parameter, within, "newparam") {
            if (ff_xml_has(parameter, "sid", name)) {
                return parameter;
            }
        }
    }
    return NULL;
}

// Leaves `numbers` as they are if the property has none.
static void read_numbers(const ff_xml *property, double *numbers, size_t count) {
    const ff_xml *reference = ff_xml_child(property, "param");
    FF_XML_EACH(value,
                reference ? find_parameter(property, ff_xml_attribute(reference, "ref")) : property,
                NULL) {
        if (ff_scan_is_among(ff_scan_text(ff_xml_name(value)), "color float float3 float4")) {
            ff_xml_numbers(ff_xml_text(value), numbers, count);
        }
    }
}

static bool read_hexadecimal(ff_collada *file, const ff_xml *element, ff_bytes *bytes) {
    ff_bytes *known = ff_collada_recall(file, element);
    if (known) {
        *bytes = *known;
        return true;
    }
    const char *text = ff_xml_text(element);
    uint8_t *data = FF_IMPORT_NEW(file->import, uint8_t, strlen(text) / 2 + 1);
    size_t digits = 0;
    for (; data && *text; text++) {
        int digit = tolower((uint8_t)*text);
        if (isxdigit(digit)) {
            data[digits / 2] =
                (uint8_t)(data[digits / 2] << 4 | (digit <= '9' ? digit - '0' : digit - 'a' + 10));
            digits++;
        }
    }
    known = data ? FF_COLLADA_NEW(file, ff_bytes, 1) : NULL;
    if (known) {
        *bytes = *known = (ff_bytes){data, digits / 2};
    }
    return known && ff_collada_remember(file, element, known);
}

// Version 1.4 has the file's name in <init_from> or its bytes in <data>; 1.5 has <ref> or <hex>.
static bool read_image(ff_collada *file, const ff_xml *image, ff_phong_map *map) {
    const ff_xml *origin = ff_xml_child(image, "init_from");
    const ff_xml *reference = ff_xml_child(origin, "ref");
    const ff_xml *data = origin ? ff_xml_child(origin, "hex") : ff_xml_child(image, "data");
    const char *path = ff_xml_text(reference ? reference : origin);
    path += strncmp(path, "file://", strlen("file://")) == 0 ? strlen("file://") : 0;
    map->path = *path ? path : map->path;
    return !data || read_hexadecimal(file, data, &map->embedded);
}

static double setting(const ff_xml *texture, const char *name, double fallback) {
    const char *text = ff_xml_text(ff_xml_find(texture, name));
    ff_bytes word = ff_scan_text(text);
    return ff_scan_is_among(word, "true false") ? ff_scan_equals(word, "true")
                                                : ff_xml_number(text, fallback);
}

// Beside the sampler's wrapping, Maya's settings are what exporters write.
static void read_placement(const ff_xml *texture, const ff_xml *sampler, ff_phong_map *map) {
    static const struct {
        const char *mode, *repeats, *mirrors, *scale, *shift;
    } keys[] = {{"wrap_s", "wrapU", "mirrorU", "repeatU", "offsetU"},
                {"wrap_t", "wrapV", "mirrorV", "repeatV", "offsetV"}};
    for (int axis = 0; axis < 2; axis++) {
        ff_bytes mode = ff_scan_text(ff_xml_text(ff_xml_child(sampler, keys[axis].mode)));
        bool clamps =
            ff_scan_is_among(mode, "CLAMP BORDER") || setting(texture, keys[axis].repeats, 1) == 0;
        bool mirrors =
            ff_scan_equals(mode, "MIRROR") || setting(texture, keys[axis].mirrors, 0) != 0;
        map->wrap[axis] = clamps ? FF_WRAP_CLAMP : mirrors ? FF_WRAP_MIRROR : FF_WRAP_REPEAT;
        map->scale[axis] = setting(texture, keys[axis].scale, 1);
        map->shift[axis] = setting(texture, keys[axis].shift, 0);
    }
    map->rotation = ff_radians(setting(texture, "rotateUV", 0));
}

// A texture names a sampler, which names a surface, which names an image. Exporters skip steps.
static bool read_map(ff_collada *file, const ff_xml *property, ff_phong_map *map) {
    const ff_xml *texture = ff_xml_child(property, "texture");
    if (!texture) {
        return true;
    }
    const char *name = ff_xml_attribute(texture, "texture");
    const ff_xml *sampler = ff_xml_child(find_parameter(texture, name), "sampler2D");
    const ff_xml *instance = ff_xml_child(sampler, "instance_image");
    if (sampler) {
        name = instance ? ff_xml_attribute(instance, "url")
                        : ff_xml_text(ff_xml_child(sampler, "source"));
    }
    const ff_xml *surface = ff_xml_child(find_parameter(texture, name), "surface");
    name = surface ? ff_xml_text(ff_xml_child(surface, "init_from")) : name;
    *map = FF_PHONG_MAP(name);
    map->uv_set = ff_xml_attribute(texture, "texcoord");
    read_placement(texture, sampler, map);
    return read_image(file, ff_collada_find(file, "image", ff_scan_text(name)), map);
}

// Without <transparent>, <transparency> is the opacity.
static void read_opacity(const ff_xml *shader, ff_phong *phong) {
    const ff_xml *transparent = ff_xml_child(shader, "transparent");
    ff_bytes mode = ff_scan_text(ff_xml_attribute(transparent, "opaque"));
    bool by_grey = ff_scan_is_among(mode, "RGB_ZERO RGB_ONE");
    bool inverted = ff_scan_is_among(mode, "RGB_ZERO A_ZERO");
    double color[4] = {1, 1, 1, 1};
    double factor = 1;
    read_numbers(transparent, color, FF_COUNT(color));
    read_numbers(ff_xml_child(shader, "transparency"), &factor, 1);
    double level =
        factor *
        (by_grey ? 0.212671 * color[0] + 0.71516 * color[1] + 0.072169 * color[2] : color[3]);
    // Rounding must not leave a trace of a surface that counts as opaque at exactly 0.
    phong->opacity = round((inverted ? 1 - level : level) * 1e5) / 1e5;
    phong->opacity_source = inverted  ? (by_grey ? FF_CLEAR_BY_GREY : FF_CLEAR_BY_ALPHA)
                            : by_grey ? FF_OPAQUE_BY_GREY
                                      : FF_OPAQUE_BY_EITHER;
    if (inverted && phong->maps[FF_PHONG_OPACITY].path) {
        phong->opacity = 1;
        phong->maps[FF_PHONG_OPACITY].path = factor > 0 ? phong->maps[FF_PHONG_OPACITY].path : NULL;
    }
}

static bool read_effect(ff_collada *file, const ff_xml *effect, ff_phong *phong) {
    const ff_xml *shader = NULL;
    FF_XML_EACH(child, ff_xml_child(ff_xml_child(effect, "profile_COMMON"), "technique"), NULL) {
        bool shades =
            ff_scan_is_among(ff_scan_text(ff_xml_name(child)), "constant lambert phong blinn");
        shader = shades ? child : shader;
    }
    if (!shader) {
        ff_import_warn(file->import, "the material %s has no common profile, so it is plain",
                       phong->name);
    }
    const ff_xml *emission = ff_xml_child(shader, "emission");
    phong->unlit = ff_xml_is(shader, "constant") && emission && !ff_xml_child(shader, "diffuse");
    const ff_xml *properties[FF_PHONG_MAPS] = {
        [FF_PHONG_COLOR] = phong->unlit ? emission : ff_xml_child(shader, "diffuse"),
        [FF_PHONG_OPACITY] = ff_xml_child(shader, "transparent"),
        [FF_PHONG_EMISSIVE] = phong->unlit ? NULL : emission,
        [FF_PHONG_SPECULAR] = ff_xml_child(shader, "specular"),
        [FF_PHONG_BUMP] = ff_xml_find(effect, "bump")};
    phong->specular = FF_VEC3(0.4, 0.4, 0.4);
    phong->shininess = 10;
    read_numbers(properties[FF_PHONG_COLOR], phong->diffuse.at, 3);
    read_numbers(properties[FF_PHONG_EMISSIVE], phong->emissive.at, 3);
    read_numbers(properties[FF_PHONG_SPECULAR], phong->specular.at, 3);
    read_numbers(ff_xml_child(shader, "shininess"), &phong->shininess, 1);
    ff_phong_map reflection = {0};
    bool done = read_map(file, ff_xml_child(shader, "reflective"), &reflection);
    if (reflection.path) {
        ff_phong_warn_of_map(file->import, "reflection", reflection.path);
    }
    for (int slot = 0; done && slot < FF_PHONG_MAPS; slot++) {
        done = read_map(file, properties[slot], &phong->maps[slot]);
    }
    read_opacity(shader, phong);
    return done;
}

static const ff_phong *read_material(ff_collada *file, const ff_xml *material) {
    ff_phong *phong = ff_collada_recall(file, material);
    if (phong) {
        return phong;
    }
    phong = FF_COLLADA_NEW(file, ff_phong, 1);
    if (!phong || !ff_collada_remember(file, material, phong)) {
        return NULL;
    }
    const char *name = ff_xml_attribute(material, "name");
    *phong = FF_PHONG(*name ? name : ff_xml_attribute(material, "id"));
    const ff_xml *instance = ff_xml_child(material, "instance_effect");
    return read_effect(file, ff_collada_follow(file, "effect", instance, "url"), phong) ? phong
                                                                                        : NULL;
}

// The binding says which set a map's own name for its coordinates means. Else the name's last
// digits do, as in "CHANNEL2". A set that the faces lack means their first.
static uint32_t set_number(const ff_xml *binding, const char *name) {
    FF_XML_EACH(input, binding, "bind_vertex_input") {
        if (ff_xml_has(input, "semantic", name)) {
            return ff_xml_index_at(input, "input_set");
        }
    }
    return ff_xml_index(ff_scan_text(name + strcspn(name, "0123456789")));
}

bool ff_collada_bind_material(ff_collada *file, const ff_xml *instance, const ff_collada_slot *slot,
                              ff_phong_use *use) {
    const ff_xml *list = ff_xml_child(ff_xml_child(instance, "bind_material"), "technique_common");
    const ff_xml *binding = ff_xml_child(list, "instance_material");
    FF_XML_EACH(candidate, list, "instance_material") {
        if (ff_xml_has(candidate, "symbol", slot->symbol)) {
            binding = candidate;
            break;
        }
    }
    const char *url = binding ? ff_xml_attribute(binding, "target") : slot->symbol;
    const ff_xml *material = ff_collada_find(file, "material", ff_scan_text(url));
    *use = (ff_phong_use){material ? read_material(file, material) : NULL};
    if (binding && !material) {
        ff_import_warn(file->import, "the material %s is not in the Collada file", url);
    }
    for (int at = 0; use->phong && at < FF_PHONG_MAPS; at++) {
        const ff_phong_map *map = &use->phong->maps[at];
        uint32_t number = map->path ? set_number(binding, map->uv_set) : FF_NO_INDEX;
        if (number != FF_NO_INDEX && number != slot->uv_sets[0]) {
            use->on_second_uv |= (uintptr_t)(number == slot->uv_sets[1]) << at;
            if (number == slot->uv_sets[2]) {
                ff_phong_warn_of_third_uv(file->import, map->path);
            }
        }
    }
    return use->phong || !material;
}

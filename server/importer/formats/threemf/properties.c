// The materials, colours and textures that a 3MF triangle may name.
#include <stdlib.h>

#include "server/importer/formats/threemf/package.h"

ff_3mf_resource *ff_3mf_find(ff_3mf *package, const ff_3mf_part *part, ff_bytes id) {
    uint32_t number = ff_xml_index(ff_scan_trim(id));
    ff_3mf_resource *found = ff_map_get(&part->resources, &number, sizeof number);
    if (!found) {
        (void)ff_import_refuse(package->import, "the 3MF file has no resource with the id \"%.*s\"",
                               FF_SHOW(id));
    }
    return found;
}

// "#RRGGBB" or "#RRGGBBAA", in sRGB.
static bool read_color(ff_3mf *package, const char *text, double rgba[4]) {
    size_t digits = *text == '#' ? strspn(text + 1, "0123456789abcdefABCDEF") : 0;
    if (digits != 6 && digits != 8) {
        return ff_import_refuse(package->import, "the 3MF colour \"%.60s\" is not like #RRGGBB",
                                text);
    }
    rgba[3] = 1;
    for (size_t at = 0; at < digits / 2; at++) {
        const char pair[] = {text[1 + 2 * at], text[2 + 2 * at], '\0'};
        rgba[at] = (double)strtol(pair, NULL, 16) / UINT8_MAX;
    }
    return true;
}

static ff_phong *add_slot(ff_3mf *package, const char *name) {
    ff_phong *phong = FF_IMPORT_NEW(package->import, ff_phong, 1);
    if (!phong) {
        return NULL;
    }
    ff_phong_use *use = ff_array_push(&package->slots);
    if (!use && !ff_fail_memory(package->import->error)) {
        return NULL;
    }
    *phong = FF_PHONG(name);
    *use = (ff_phong_use){phong};
    return phong;
}

static bool add_base(ff_3mf *package, const ff_xml *base) {
    ff_phong *phong = add_slot(package, ff_xml_attribute(base, "name"));
    const char *color = ff_xml_attribute(base, "displaycolor");
    double rgba[4];
    if (!phong || !*color || !read_color(package, color, rgba)) {
        return phong && !*color;
    }
    for (int channel = 0; channel < 3; channel++) {
        phong->diffuse.at[channel] = ff_srgb_to_linear((float)rgba[channel]);
    }
    phong->opacity = rgba[3];
    return true;
}

static bool add_texture(ff_3mf *package, const ff_3mf_resource *group) {
    const ff_3mf_resource *texture =
        ff_3mf_find(package, group->part, ff_scan_text(ff_xml_attribute(group->element, "texid")));
    ff_phong *phong = texture ? add_slot(package, "") : NULL;
    if (!phong) {
        return false;
    }
    ff_phong_map *map = &phong->maps[FF_PHONG_COLOR];
    *map = FF_PHONG_MAP(ff_xml_attribute(texture->element, "path"));
    for (int axis = 0; axis < 2; axis++) {
        const char *key = axis ? "tilestylev" : "tilestyleu";
        map->wrap[axis] = ff_xml_has(texture->element, key, "mirror") ? FF_WRAP_MIRROR
                          : ff_xml_has(texture->element, key, "clamp") ||
                                  ff_xml_has(texture->element, key, "none")
                              ? FF_WRAP_CLAMP
                              : FF_WRAP_REPEAT;
    }
    return true;
}

// Lists the group's entries, and adds the slots of base materials and of a texture.
static bool open_group(ff_3mf *package, ff_3mf_resource *group) {
    if (group->made) {
        return true;
    }
    const ff_xml *element = group->element;
    if (ff_xml_is(element, "object")) {
        return ff_import_refuse(package->import, "the 3MF object %s is used as a material",
                                ff_xml_attribute(element, "id"));
    }
    if (*ff_xml_attribute(element, "displaypropertiesid")) {
        ff_import_warn(package->import, "the display properties of 3MF materials are left out");
    }
    group->made = true;
    group->first_slot = (uint32_t)package->slots.count;
    group->entries = FF_IMPORT_NEW(package->import, const ff_xml *, ff_xml_count(element, NULL));
    bool done = group->entries != NULL;
    FF_XML_EACH(entry, done ? element : NULL, NULL) {
        group->entries[group->entry_count++] = entry;
        done = done && (!ff_xml_is(element, "basematerials") || add_base(package, entry));
    }
    return done && (!ff_xml_is(element, "texture2dgroup") || add_texture(package, group));
}

static const ff_xml *entry_at(ff_3mf *package, ff_3mf_resource *group, uint32_t index) {
    if (!open_group(package, group)) {
        return NULL;
    }
    if (index >= group->entry_count) {
        (void)ff_import_refuse(package->import,
                               "the 3MF resource %s has %zu properties, but number %u is used",
                               ff_xml_attribute(group->element, "id"), group->entry_count, index);
        return NULL;
    }
    return group->entries[index];
}

// A mixture of base materials shows the mean of their colours.
static bool mix_colors(ff_3mf *package, const ff_3mf_resource *group, const ff_xml *entry,
                       double rgb[3]) {
    ff_3mf_resource *bases =
        ff_3mf_find(package, group->part, ff_scan_text(ff_xml_attribute(group->element, "matid")));
    ff_bytes indices = ff_scan_text(ff_xml_attribute(group->element, "matindices"));
    ff_bytes shares = ff_scan_text(ff_xml_attribute(entry, "values"));
    ff_vec3 sum = {0};
    double total = 0;
    for (double share; bases && ff_scan_number(ff_scan_word(&shares), &share); total += share) {
        const ff_xml *base = entry_at(package, bases, ff_xml_index(ff_scan_word(&indices)));
        double rgba[4];
        if (!base || !read_color(package, ff_xml_attribute(base, "displaycolor"), rgba)) {
            return false;
        }
        for (int channel = 0; channel < 3; channel++) {
            sum.at[channel] += share * ff_srgb_to_linear((float)rgba[channel]);
        }
    }
    for (int channel = 0; channel < 3; channel++) {
        rgb[channel] = ff_linear_to_srgb((float)fmin(fmax(sum.at[channel] / total, 0), 1));
    }
    return bases != NULL;
}

static ff_3mf_resource *top_layer(ff_3mf *package, const ff_3mf_resource *group,
                                  const ff_xml *entry, uint32_t *index) {
    ff_bytes ids = ff_scan_trim(ff_scan_text(ff_xml_attribute(group->element, "pids")));
    ff_bytes indices = ff_scan_text(ff_xml_attribute(entry, "pindices"));
    ff_bytes id;
    size_t layers = 0;
    do {
        id = ff_scan_word(&ids);
        ff_bytes word = ff_scan_word(&indices);
        *index = word.size ? ff_xml_index(word) : 0;
        layers++;
    } while (ids.size);
    if (layers > 1) {
        ff_import_warn(package->import, "of a 3MF material's layers, only the top one is drawn");
    }
    return ff_3mf_find(package, group->part, id);
}

bool ff_3mf_paint(ff_3mf *package, ff_3mf_resource *group, uint32_t index, ff_polygons *polygons,
                  ff_corner *corner) {
    const ff_xml *entry = entry_at(package, group, index);
    if (entry && ff_xml_is(group->element, "multiproperties")) {
        group = top_layer(package, group, entry, &index);
        entry = group ? entry_at(package, group, index) : NULL;
    }
    if (!entry) {
        return false;
    }
    if (ff_xml_is(group->element, "basematerials")) {
        polygons->tags.slot = group->first_slot + index;
        return true;
    }
    if (ff_xml_is(group->element, "texture2dgroup")) {
        const double uv[] = {ff_xml_number(ff_xml_attribute(entry, "u"), 0),
                             ff_xml_number(ff_xml_attribute(entry, "v"), 0)};
        polygons->tags.slot = group->first_slot;
        corner->of[FF_CORNER_UV] = ff_polygons_count(polygons, FF_CORNER_UV);
        return ff_polygons_add_value(polygons, FF_CORNER_UV, uv);
    }
    double rgba[4];
    corner->of[FF_CORNER_COLOR] = ff_polygons_count(polygons, FF_CORNER_COLOR);
    return (ff_xml_is(group->element, "compositematerials")
                ? mix_colors(package, group, entry, rgba)
                : read_color(package, ff_xml_attribute(entry, "color"), rgba)) &&
           ff_polygons_add_value(polygons, FF_CORNER_COLOR, rgba);
}

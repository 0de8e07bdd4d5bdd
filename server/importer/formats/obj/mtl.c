#include "server/importer/formats/obj/mtl.h"

#include <stdlib.h>

#include "protocol/base/xyz.h"
#include "server/importer/formats/scan.h"

typedef struct {
    ff_phong phong; // first, so that a slot leads here
    uint32_t slot;  // FF_NO_INDEX until it is used
    bool defined, has_color, has_opacity;
} entry;

static const char *const map_keywords[FF_PHONG_MAPS] = {
    [FF_PHONG_COLOR] = "map_Kd",      [FF_PHONG_OPACITY] = "map_d map_opacity",
    [FF_PHONG_EMISSIVE] = "map_Ke",   [FF_PHONG_SPECULAR] = "map_Ks",
    [FF_PHONG_ROUGHNESS] = "map_Pr",  [FF_PHONG_METALNESS] = "map_Pm",
    [FF_PHONG_OCCLUSION] = "map_ao",  [FF_PHONG_NORMAL] = "norm map_Kn",
    [FF_PHONG_BUMP] = "bump map_bump"};

// The environment stands in for ambient light, so its map is not missed.
static const char undrawn_maps[] = "map_Ns map_Ps map_Tr refl map_refl disp map_disp decal";

static ff_bytes unquote(ff_bytes text) {
    bool quoted = text.size >= 2 && text.data[0] == '"' && text.data[text.size - 1] == '"';
    return quoted ? (ff_bytes){text.data + 1, text.size - 2} : text;
}

static char *keep(ff_material_library *library, ff_bytes text) {
    return ff_arena_printf(&library->import->arena, "%.*s", (int)text.size, text.data);
}

// NULL if there is no memory.
static entry *find_entry(ff_material_library *library, ff_bytes name) {
    entry *found = ff_map_get(&library->by_name, name.data, name.size);
    if (found) {
        return found;
    }
    found = FF_NEW(&library->import->arena, entry, 1);
    const char *kept = keep(library, name);
    if (!found || !kept || !ff_map_put(&library->by_name, name.data, name.size, found)) {
        return NULL;
    }
    *found = (entry){FF_PHONG(kept), FF_NO_INDEX};
    found->phong.tints_maps = true;
    return found;
}

// Takes an option's values, of which a word comes alone, and keeps the first two numbers.
static ff_bytes take_values(ff_bytes values, double numbers[2]) {
    size_t count = 0;
    double number = 0;
    for (ff_bytes rest = values;
         ff_scan_loose_number(ff_scan_word(&rest), &number) && rest.size > 0; values = rest) {
        if (count < 2) {
            numbers[count] = number;
        }
        count++;
    }
    if (count == 0) {
        ff_scan_word(&values);
    }
    return ff_scan_trim(values);
}

// A map's options, such as "-s 1 1 -clamp on", come before its file's name, which may have spaces.
static bool read_map(ff_material_library *library, ff_bytes arguments, ff_phong_map *map) {
    *map = FF_PHONG_MAP(NULL);
    while (arguments.size > 0 && arguments.data[0] == '-') {
        ff_bytes values = arguments;
        ff_bytes option = ff_scan_word(&values);
        ff_bytes first = ff_scan_word(&(ff_bytes){values.data, values.size});
        if (first.size == 0) {
            break;
        }
        if (ff_scan_equals(option, "-clamp") && ff_scan_equals(first, "on")) {
            map->wrap[0] = map->wrap[1] = FF_WRAP_CLAMP;
        }
        arguments = take_values(values, ff_scan_equals(option, "-o")   ? map->shift
                                        : ff_scan_equals(option, "-s") ? map->scale
                                                                       : (double[2]){0});
    }
    map->path = arguments.size ? keep(library, unquote(arguments)) : NULL;
    return map->path || arguments.size == 0;
}

// One number stands for all three. False if there is none.
static bool read_numbers(ff_bytes arguments, ff_vec3 *numbers) {
    ff_bytes rest = arguments;
    ff_bytes first = ff_scan_word(&rest);
    arguments = ff_scan_is_among(first, "xyz -halo") ? rest : arguments;
    double read[3];
    size_t count = 0;
    while (count < 3 && ff_scan_loose_number(ff_scan_word(&arguments), &read[count]) &&
           isfinite(read[count])) {
        count++;
    }
    if (count == 0) {
        return false;
    }
    *numbers = FF_VEC3(read[0], read[count > 1], read[count - 1]);
    *numbers = ff_scan_equals(first, "xyz") ? ff_xyz_to_rgb(*numbers) : *numbers;
    return true;
}

// Some exporters write colours as bytes.
static ff_vec3 reflectance(ff_vec3 color) {
    bool bytes = fmax(color.x, fmax(color.y, color.z)) >= 2;
    for (int channel = 0; bytes && channel < 3; channel++) {
        color.at[channel] = ff_srgb_to_linear((float)fmin(color.at[channel] / UINT8_MAX, 1));
    }
    return color;
}

static void set_numbers(entry *material, ff_bytes keyword, ff_vec3 numbers) {
    ff_phong *phong = &material->phong;
    if (ff_scan_equals(keyword, "Kd")) {
        phong->diffuse = reflectance(numbers);
        material->has_color = true;
    } else if (ff_scan_equals(keyword, "Ks")) {
        phong->specular = reflectance(numbers);
    } else if (ff_scan_equals(keyword, "Ke")) {
        phong->emissive = numbers;
    } else if (ff_scan_equals(keyword, "Ns")) {
        phong->shininess = numbers.x;
    } else if (ff_scan_equals(keyword, "Pr")) {
        phong->roughness = numbers.x;
    } else if (ff_scan_equals(keyword, "Pm")) {
        phong->metallic = numbers.x;
    } else if (ff_scan_equals(keyword, "d")) {
        phong->opacity = numbers.x;
        material->has_opacity = true;
    } else if (ff_scan_equals(keyword, "Tr") && !material->has_opacity) {
        phong->opacity = 1 - numbers.x;
    }
}

static bool read_statement(ff_material_library *library, entry *material, ff_bytes keyword,
                           ff_bytes arguments) {
    for (int slot = 0; slot < FF_PHONG_MAPS; slot++) {
        if (ff_scan_is_among(keyword, map_keywords[slot])) {
            if (slot == FF_PHONG_COLOR && arguments.size && !material->has_color) {
                material->phong.diffuse = FF_VEC3(1, 1, 1);
            }
            return read_map(library, arguments, &material->phong.maps[slot]);
        }
    }
    ff_vec3 numbers;
    if (ff_scan_is_among(keyword, undrawn_maps)) {
        ff_phong_map map;
        const char *kind = keep(library, keyword);
        if (!kind || !read_map(library, arguments, &map)) {
            return false;
        }
        if (map.path) {
            ff_phong_warn_of_map(library->import, kind, map.path);
        }
    } else if (read_numbers(arguments, &numbers)) {
        set_numbers(material, keyword, numbers);
    } else if (ff_scan_equals(ff_scan_word(&arguments), "spectral")) {
        ff_import_warn(library->import, "the spectral colour of the material %s is left out",
                       material->phong.name);
    }
    return true;
}

// Blender writes its roughness and metalness maps under these keywords.
static ff_bytes undo_blenders_keyword(ff_bytes keyword) {
    return ff_scan_equals(keyword, "map_Ns")            ? ff_scan_text("map_Pr")
           : ff_scan_is_among(keyword, "refl map_refl") ? ff_scan_text("map_Pm")
                                                        : keyword;
}

static bool read_file(ff_material_library *library, ff_bytes text) {
    entry *material = NULL;
    text = ff_scan_skip_bom(text);
    const bool from_blender = ff_scan_holds(text, strlen("# Blender"), "# Blender");
    while (text.size > 0) {
        ff_bytes line = ff_scan_line(&text);
        ff_bytes keyword = ff_scan_word(&line);
        keyword = from_blender ? undo_blenders_keyword(keyword) : keyword;
        line = ff_scan_trim(line);
        if (ff_scan_equals(keyword, "newmtl")) {
            material = find_entry(library, line);
            if (!material) {
                return false;
            }
            material->defined = true;
        } else if (material && keyword.size && !read_statement(library, material, keyword, line)) {
            return false;
        }
    }
    return true;
}

// `*found` is false if the upload has no such file.
static bool add_file(ff_material_library *library, ff_bytes name, bool *found) {
    ff_import *import = library->import;
    const char *path = keep(library, name);
    ff_file file;
    if (!path || !ff_import_find(import, path, &file)) {
        return path ? false : ff_fail_memory(import->error);
    }
    *found = file.path != NULL;
    return !*found || ff_map_get(&library->files, FF_KEY(file.path)) ||
           (ff_map_put(&library->files, FF_KEY(file.path), library) &&
            read_file(library, file.bytes)) ||
           ff_fail_memory(import->error);
}

static bool names_a_library(ff_bytes word) {
    const size_t size = strlen(".mtl");
    return word.size >= size && ff_scan_equals(ff_scan_skip(word, word.size - size), ".mtl");
}

// Names may hold spaces, and a line may hold several, so each ends at a word that ends in ".mtl".
bool ff_material_library_add(ff_material_library *library, ff_bytes names) {
    while (names.size > 0 && names.data[0] != '#') {
        ff_bytes rest = names;
        for (bool ended = false; !ended;) {
            ended = names_a_library(ff_scan_word(&rest)) || rest.size == 0;
        }
        ff_bytes name = unquote((ff_bytes){names.data, names.size - rest.size});
        bool found = false;
        if (!add_file(library, name, &found)) {
            return false;
        }
        if (!found) {
            library->incomplete = true;
            ff_import_warn(library->import, "the material file %.*s is missing from the upload",
                           (int)name.size, (const char *)name.data);
        }
        names = ff_scan_trim(rest);
    }
    return true;
}

bool ff_material_library_use(ff_material_library *library, ff_bytes name, uint32_t *slot) {
    entry *material = find_entry(library, name);
    if (!material || !ff_array_reserve(&library->slots, library->slots.count + 1)) {
        return ff_fail_memory(library->import->error);
    }
    if (material->slot == FF_NO_INDEX) {
        material->slot = (uint32_t)library->slots.count;
        library->slots.items[library->slots.count++] = (ff_phong_use){&material->phong};
    }
    *slot = material->slot;
    return true;
}

// Blender writes these for a face that has no material.
static bool stands_for_none(const char *name) {
    return !*name || strcmp(name, "(null)") == 0 || strcmp(name, "None") == 0;
}

void ff_material_library_check(const ff_material_library *library) {
    for (size_t at = 0; library->files.count && !library->incomplete && at < library->slots.count;
         at++) {
        const entry *material = (const entry *)library->slots.items[at].phong;
        if (!material->defined && !stands_for_none(material->phong.name)) {
            ff_import_warn(library->import,
                           "the material %s is in none of the OBJ file's material files",
                           material->phong.name);
        }
    }
}

void ff_material_library_release(ff_material_library *library) {
    ff_map_free(&library->files);
    ff_map_free(&library->by_name);
    free(library->slots.items);
}

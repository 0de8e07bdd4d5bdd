#include "server/importer/formats/assimp/mtl.h"

#include "server/importer/formats/assimp/rewrite.h"

// What we use, as Assimp spells it. It takes other keywords for these by their first letters.
static const char *const keywords[] = {"newmtl", "Kd",       "Ks",   "Ke",     "Ns",     "d",
                                       "Tr",     "Pr",       "Pm",   "map_Kd", "map_Ke", "map_d",
                                       "bump",   "map_bump", "norm", "map_Pr", "map_Pm"};

static const char *spelling_of(ff_bytes keyword) {
    for (size_t i = 0; i < FF_COUNT(keywords); i++) {
        if (ff_scan_equals(keyword, keywords[i])) {
            return keywords[i];
        }
    }
    return NULL;
}

static ff_bytes unquote(ff_bytes text) {
    bool quoted = text.size >= 2 && text.data[0] == '"' && text.data[text.size - 1] == '"';
    return quoted ? (ff_bytes){text.data + 1, text.size - 2} : text;
}

static ff_buffer transform_key(ff_bytes material, ff_bytes path) {
    ff_buffer key = {0};
    ff_buffer_printf(&key, "%.*s\n%.*s", (int)material.size, material.data, (int)path.size,
                     path.data);
    return key;
}

// Takes an option's values, of which a word comes alone, and keeps the first two numbers.
static ff_bytes take_values(ff_bytes values, float numbers[2]) {
    size_t count = 0;
    double number = 0;
    for (ff_bytes rest = values; ff_scan_number(ff_scan_word(&rest), &number) && rest.size > 0;
         values = rest) {
        if (count < 2) {
            numbers[count] = (float)number;
        }
        count++;
    }
    if (count == 0) {
        ff_scan_word(&values);
    }
    return ff_scan_trim(values);
}

// A map's options, such as "-s 1 1 -clamp on", come before its file's name, which may have spaces.
static void write_map(ff_material_library *library, ff_import *import, ff_bytes material,
                      const char *keyword, ff_bytes arguments) {
    bool clamped = false;
    bool moved = false;
    ff_uv_transform transform = {.scale = {1, 1}};
    while (arguments.size > 0 && arguments.data[0] == '-') {
        ff_bytes values = arguments;
        ff_bytes option = ff_scan_word(&values);
        ff_bytes first = ff_scan_word(&(ff_bytes){values.data, values.size});
        if (first.size == 0) {
            break;
        }
        bool shifts = ff_scan_equals(option, "-o");
        bool scales = ff_scan_equals(option, "-s");
        clamped |= ff_scan_equals(option, "-clamp") && ff_scan_equals(first, "on");
        moved |= shifts || scales;
        arguments = take_values(values, shifts   ? transform.shift
                                        : scales ? transform.scale
                                                 : (float[2]){0});
    }
    ff_buffer_append_text(&library->text, keyword);
    ff_write_statement(&library->text, clamped ? " -clamp on" : "", unquote(arguments));
    if (moved) {
        ff_buffer key = transform_key(material, unquote(arguments));
        void *kept = ff_arena_copy(&import->arena, &transform, sizeof transform);
        library->text.failed |=
            key.failed || !kept || !ff_map_put(&library->transforms, key.data, key.size, kept);
        ff_buffer_free(&key);
    }
}

// One number stands for all three channels.
static void write_numbers(ff_buffer *out, const char *keyword, ff_bytes arguments) {
    double numbers[3];
    size_t count = 0;
    while (count < 3 && ff_scan_loose_number(ff_scan_word(&arguments), &numbers[count]) &&
           isfinite(numbers[count])) {
        count++;
    }
    if (count > 0) {
        ff_buffer_printf(out, "%s %.9g %.9g %.9g\n", keyword, numbers[0], numbers[count > 1],
                         numbers[count - 1]);
    }
}

static void append_file(ff_material_library *library, ff_import *import, ff_bytes text) {
    ff_buffer *out = &library->text;
    ff_bytes material = {0};
    bool has_color = false;
    bool has_opacity = false;
    for (text = ff_scan_skip_bom(text); text.size > 0;) {
        ff_bytes line = ff_scan_line(&text);
        const char *keyword = spelling_of(ff_scan_word(&line));
        line = ff_scan_trim(line);
        if (keyword == keywords[0]) {
            material = line;
            out->failed |= !ff_map_put(&library->materials, line.data, line.size, library);
            has_color = has_opacity = false;
            ff_write_statement(out, keyword, line);
        } else if (!keyword || !material.data || line.size == 0) {
            continue;
        } else if (strlen(keyword) > 2) {
            ff_buffer_append_text(out,
                                  !has_color && strcmp(keyword, "map_Kd") == 0 ? "Kd 1 1 1\n" : "");
            write_map(library, import, material, keyword, line);
        } else if (strcmp(keyword, "Tr") != 0 || !has_opacity) {
            has_color |= strcmp(keyword, "Kd") == 0;
            has_opacity |= strcmp(keyword, "d") == 0;
            write_numbers(out, keyword, line);
        }
    }
}

// `*found` is false if the upload has no such file.
static bool add_file(ff_material_library *library, ff_import *import, ff_bytes name, bool *found) {
    const char *path = ff_arena_printf(&import->arena, "%.*s", (int)name.size, name.data);
    ff_file file;
    if (!path || !ff_import_find(import, path, &file)) {
        return path ? false : ff_fail_memory(import->error);
    }
    *found = file.path != NULL;
    if (*found && !ff_map_get(&library->seen, FF_KEY(file.path))) {
        append_file(library, import, file.bytes);
        return ff_map_put(&library->seen, FF_KEY(file.path), library) ||
               ff_fail_memory(import->error);
    }
    return true;
}

static bool names_a_library(ff_bytes word) {
    const size_t size = strlen(".mtl");
    return word.size >= size && ff_scan_equals(ff_scan_skip(word, word.size - size), ".mtl");
}

// Names may hold spaces, and a line may hold several, so each ends at a word that ends in ".mtl".
bool ff_material_library_add(ff_material_library *library, ff_import *import, ff_bytes names) {
    while (names.size > 0 && names.data[0] != '#') {
        ff_bytes rest = names;
        for (bool ended = false; !ended;) {
            ended = names_a_library(ff_scan_word(&rest)) || rest.size == 0;
        }
        ff_bytes name = unquote((ff_bytes){names.data, names.size - rest.size});
        bool found = false;
        if (!add_file(library, import, name, &found)) {
            return false;
        }
        if (!found) {
            library->incomplete = true;
            ff_import_warn(import, "the material file %.*s is missing from the upload",
                           (int)name.size, (const char *)name.data);
        }
        names = ff_scan_trim(rest);
    }
    return true;
}

void ff_material_library_use(const ff_material_library *library, ff_import *import, ff_bytes name) {
    if (library->seen.count > 0 && !library->incomplete &&
        !ff_map_get(&library->materials, name.data, name.size)) {
        ff_import_warn(import, "the material %.*s is in none of the OBJ file's material files",
                       (int)name.size, (const char *)name.data);
    }
}

const ff_uv_transform *ff_material_library_transform(const ff_material_library *library,
                                                     const char *material, const char *path) {
    ff_buffer key = transform_key((ff_bytes){(const uint8_t *)material, strlen(material)},
                                  (ff_bytes){(const uint8_t *)path, strlen(path)});
    const ff_uv_transform *transform =
        key.failed ? NULL : ff_map_get(&library->transforms, key.data, key.size);
    ff_buffer_free(&key);
    return transform;
}

void ff_material_library_release(ff_material_library *library) {
    ff_buffer_free(&library->text);
    ff_map_free(&library->seen);
    ff_map_free(&library->materials);
    ff_map_free(&library->transforms);
}

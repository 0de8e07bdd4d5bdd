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

// A map's options, such as "-s 1 1 -clamp on", come before its file's name, which may have spaces.
static void write_map(ff_buffer *out, const char *keyword, ff_bytes arguments) {
    bool clamped = false;
    for (ff_bytes rest = arguments; arguments.size > 0 && arguments.data[0] == '-';) {
        ff_bytes option = ff_scan_word(&rest);
        ff_bytes value = ff_scan_word(&rest);
        if (value.size == 0) {
            break;
        }
        clamped |= ff_scan_equals(option, "-clamp") && ff_scan_equals(value, "on");
        double number = 0;
        do {
            arguments = ff_scan_trim(rest);
        } while (ff_scan_number(ff_scan_word(&rest), &number) && rest.size > 0);
        rest = arguments;
    }
    ff_buffer_append_text(out, keyword);
    ff_write_statement(out, clamped ? " -clamp on" : "", unquote(arguments));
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

static void append_file(ff_buffer *out, ff_bytes text) {
    bool in_material = false;
    bool has_color = false;
    bool has_opacity = false;
    for (text = ff_scan_skip_bom(text); text.size > 0;) {
        ff_bytes line = ff_scan_line(&text);
        const char *keyword = spelling_of(ff_scan_word(&line));
        line = ff_scan_trim(line);
        if (keyword == keywords[0]) {
            in_material = true;
            has_color = has_opacity = false;
            ff_write_statement(out, keyword, line);
        } else if (!keyword || !in_material || line.size == 0) {
            continue;
        } else if (strlen(keyword) > 2) {
            ff_buffer_append_text(out,
                                  !has_color && strcmp(keyword, "map_Kd") == 0 ? "Kd 1 1 1\n" : "");
            write_map(out, keyword, line);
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
        append_file(&library->text, file.bytes);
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
            ff_import_warn(import, "the material file %.*s is missing from the upload",
                           (int)name.size, (const char *)name.data);
        }
        names = ff_scan_trim(rest);
    }
    return true;
}

void ff_material_library_release(ff_material_library *library) {
    ff_buffer_free(&library->text);
    ff_map_free(&library->seen);
}

#include "server/importer/formats/collada/document.h"

#include <stdio.h>

#include "protocol/paths/paths.h"

enum { KEY_SIZE = 1024 };

// Longer ids count by their start.
static size_t make_key(char key[KEY_SIZE], const char *name, ff_bytes id) {
    const char *kind = strstr(name, "_array") ? "array" : name;
    int size = snprintf(key, KEY_SIZE, "%s#%.*s", kind, (int)FF_MIN(id.size, KEY_SIZE), id.data);
    return FF_MIN((size_t)size, KEY_SIZE - 1);
}

bool ff_collada_index(ff_collada *file) {
    for (const ff_xml *at = file->root; at; at = ff_xml_walk(file->root, at)) {
        const char *id = ff_xml_attribute(at, "id");
        char key[KEY_SIZE];
        size_t size = *id ? make_key(key, ff_xml_name(at), ff_scan_text(id)) : 0;
        if (size && !ff_map_get(&file->by_id, key, size) &&
            !ff_map_put(&file->by_id, key, size, (void *)at)) {
            return ff_fail_memory(file->import->error);
        }
    }
    return true;
}

const ff_xml *ff_collada_find(ff_collada *file, const char *name, ff_bytes url) {
    ff_bytes id = ff_scan_skip(url, url.size && url.data[0] == '#');
    char key[KEY_SIZE];
    size_t size = make_key(key, name, id);
    const ff_xml *found = ff_map_get(&file->by_id, key, size);
    const char *plain =
        !found && strchr(key, '%') ? ff_path_unescape(&file->scratch, key, &size) : NULL;
    return plain ? ff_map_get(&file->by_id, plain, size) : found;
}

const ff_xml *ff_collada_follow(ff_collada *file, const char *name, const ff_xml *from,
                                const char *attribute) {
    return ff_collada_find(file, name, ff_scan_text(ff_xml_attribute(from, attribute)));
}

void *ff_collada_allocate(ff_collada *file, size_t count, size_t item_size) {
    if (!ff_import_spend(file->import, count, item_size)) {
        return NULL;
    }
    void *items = ff_arena_array(&file->scratch, count, item_size);
    return items || ff_fail_memory(file->import->error) ? items : NULL;
}

void *ff_collada_recall(const ff_collada *file, const ff_xml *element) {
    return ff_map_get(&file->made, &(uintptr_t){(uintptr_t)element}, sizeof(uintptr_t));
}

bool ff_collada_remember(ff_collada *file, const ff_xml *element, void *made) {
    return ff_map_put(&file->made, &(uintptr_t){(uintptr_t)element}, sizeof(uintptr_t), made) ||
           ff_fail_memory(file->import->error);
}

const ff_xml *ff_collada_input(const ff_xml *owner, const char *semantic) {
    FF_XML_EACH(input, owner, "input") {
        if (ff_xml_has(input, "semantic", semantic)) {
            return input;
        }
    }
    return NULL;
}

// Sets `count` to that of its numbers or words.
static bool read_array(ff_collada *file, const ff_xml *array, ff_collada_source *source) {
    const ff_bytes text = ff_scan_text(ff_xml_text(array));
    for (ff_bytes rest = text; ff_scan_word(&rest).size > 0;) {
        source->count++;
    }
    ff_bytes rest = text;
    if (!ff_xml_is(array, "float_array") && !ff_xml_is(array, "int_array")) {
        ff_bytes *words = FF_COLLADA_NEW(file, ff_bytes, source->count);
        for (size_t at = 0; words && at < source->count; at++) {
            words[at] = ff_scan_word(&rest);
        }
        source->words = words;
        return words != NULL;
    }
    double *numbers = FF_COLLADA_NEW(file, double, source->count);
    for (size_t at = 0; numbers && at < source->count; at++) {
        ff_bytes word = ff_scan_word(&rest);
        if (!ff_scan_loose_number(word, &numbers[at])) {
            return ff_import_refuse(file->import,
                                    "\"%.*s\" in the Collada array %s is not a number",
                                    FF_SHOW(word), ff_xml_attribute(array, "id"));
        }
    }
    source->numbers = numbers;
    return numbers != NULL;
}

// A parameter with no name is skipped, unless none has one.
static void apply_accessor(const ff_xml *accessor, ff_collada_source *source) {
    uint32_t stride = ff_xml_index_at(accessor, "stride");
    uint32_t offset = ff_xml_index_at(accessor, "offset");
    size_t skipped = offset == FF_NO_INDEX ? 0 : FF_MIN(offset, source->count);
    source->stride = stride == FF_NO_INDEX || stride == 0 ? 1 : stride;
    source->count = (source->count - skipped) / source->stride;
    source->numbers = source->numbers ? source->numbers + skipped : NULL;
    source->words = source->words ? source->words + skipped : NULL;
    size_t place = 0;
    FF_XML_EACH(parameter, accessor, "param") {
        if (*ff_xml_attribute(parameter, "name") &&
            source->place_count < FF_COUNT(source->places)) {
            source->places[source->place_count++] = place;
        }
        place++;
    }
    if (source->place_count == 0) {
        for (; source->place_count < FF_COUNT(source->places); source->place_count++) {
            source->places[source->place_count] = source->place_count;
        }
    }
}

const ff_collada_source *ff_collada_source_of(ff_collada *file, const ff_xml *input) {
    static const ff_collada_source empty = {.stride = 1, .place_count = 1};
    if (!input) {
        return &empty;
    }
    const ff_xml *element = ff_collada_follow(file, "source", input, "source");
    if (!element) {
        (void)ff_import_refuse(file->import, "the Collada file has no <source> %s",
                               ff_xml_attribute(input, "source"));
        return NULL;
    }
    ff_collada_source *source = ff_collada_recall(file, element);
    if (source) {
        return source;
    }
    const ff_xml *accessor = ff_xml_find(element, "accessor");
    const ff_xml *array = ff_collada_follow(file, "any_array", accessor, "source");
    FF_XML_EACH(child, element, NULL) {
        array = strstr(ff_xml_name(child), "_array") ? child : array;
    }
    source = FF_COLLADA_NEW(file, ff_collada_source, 1);
    if (!source || !read_array(file, array, source) ||
        !ff_collada_remember(file, element, source)) {
        return NULL;
    }
    apply_accessor(accessor, source);
    return source;
}

ff_vec3 ff_collada_vector(const ff_collada_source *source, size_t value) {
    ff_vec3 vector = {0};
    for (size_t at = 0; at < FF_MIN(source->place_count, 3); at++) {
        vector.at[at] = ff_collada_number(source, value, source->places[at]);
    }
    return vector;
}

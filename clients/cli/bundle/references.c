#include "clients/cli/bundle/references.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistr.h>

#include "clients/cli/local/files.h"

enum { GLB_JSON_LENGTH_AT = 12, GLB_JSON_AT = 20 };

static ff_bytes skip(ff_bytes bytes, size_t count) {
    return (ff_bytes){bytes.data + count, bytes.size - count};
}

static bool starts_with(ff_bytes bytes, const char *prefix) {
    size_t length = strlen(prefix);
    return bytes.size >= length && strncasecmp((const char *)bytes.data, prefix, length) == 0;
}

// Moves `rest` past the next `marker`.
static bool seek_past(ff_bytes *rest, const char *marker) {
    const uint8_t *at = rest->size ? memmem(rest->data, rest->size, marker, strlen(marker)) : NULL;
    if (at) {
        *rest = skip(*rest, (size_t)(at - rest->data) + strlen(marker));
    }
    return at != NULL;
}

static ff_bytes before(ff_bytes bytes, char end) {
    const uint8_t *at = memchr(bytes.data, end, bytes.size);
    return (ff_bytes){bytes.data, at ? (size_t)(at - bytes.data) : bytes.size};
}

static ff_bytes trim(ff_bytes bytes) {
    while (bytes.size && isspace(bytes.data[0])) {
        bytes = skip(bytes, 1);
    }
    while (bytes.size && isspace(bytes.data[bytes.size - 1])) {
        bytes.size--;
    }
    return bytes;
}

static ff_bytes take_line(ff_bytes *rest) {
    size_t length = 0;
    while (length < rest->size && rest->data[length] != '\n' && rest->data[length] != '\r') {
        length++;
    }
    ff_bytes line = {rest->data, length};
    *rest = skip(*rest, length + (length < rest->size));
    return trim(line);
}

static ff_bytes take_word(ff_bytes *line) {
    size_t length = 0;
    while (length < line->size && !isspace(line->data[length])) {
        length++;
    }
    ff_bytes word = {line->data, length};
    *line = trim(skip(*line, length));
    return word;
}

static uint32_t read_uint32(const uint8_t *at) {
    return at[0] | at[1] << 8 | at[2] << 16 | (uint32_t)at[3] << 24;
}

static char *add(ff_references *found, ff_bytes name) {
    if (name.size >= 2 && name.data[0] == '"' && name.data[name.size - 1] == '"') {
        name = (ff_bytes){name.data + 1, name.size - 2};
    }
    if (!name.size || name.size >= PATH_MAX || starts_with(name, "data:")) {
        return NULL;
    }
    char *copy = ff_arena_printf(&found->arena, "%.*s", (int)name.size, name.data);
    char **slot = copy ? ff_array_push(&found->names) : NULL;
    if (!slot) {
        found->failed = true;
        return NULL;
    }
    return *slot = copy;
}

static void scan_gltf(ff_bytes rest, ff_references *found) {
    if (rest.size >= GLB_JSON_AT && starts_with(rest, "glTF")) {
        uint32_t length = read_uint32(rest.data + GLB_JSON_LENGTH_AT);
        rest = skip(rest, GLB_JSON_AT);
        rest.size = length < rest.size ? length : rest.size;
    }
    while (seek_past(&rest, "\"uri\"")) {
        ff_bytes value = trim(rest);
        value = starts_with(value, ":") ? trim(skip(value, 1)) : (ff_bytes){0};
        if (!starts_with(value, "\"") || starts_with(value, "\"data:")) {
            continue;
        }
        size_t size = value.size < PATH_MAX ? value.size : PATH_MAX;
        cJSON *uri = cJSON_ParseWithLength((const char *)value.data, size);
        if (cJSON_IsString(uri)) {
            add(found, (ff_bytes){(uint8_t *)uri->valuestring, strlen(uri->valuestring)});
        }
        cJSON_Delete(uri);
    }
}

// `mtllib` takes several names, but exporters write one name with spaces.
static void scan_obj(ff_bytes rest, ff_references *found) {
    while (seek_past(&rest, "mtllib")) {
        ff_bytes line = take_line(&rest);
        add(found, line);
        size_t whole = line.size;
        while (line.size) {
            ff_bytes word = take_word(&line);
            if (word.size < whole) {
                add(found, word);
            }
        }
    }
}

// Options come before a texture's name, which may hold spaces: it is one of the line's tails.
static void scan_mtl(ff_bytes rest, ff_references *found) {
    while (rest.size) {
        ff_bytes line = take_line(&rest);
        ff_bytes keyword = take_word(&line);
        if (!starts_with(keyword, "map_") && !starts_with(keyword, "bump") &&
            !starts_with(keyword, "norm") && !starts_with(keyword, "disp") &&
            !starts_with(keyword, "refl")) {
            continue;
        }
        for (line.size = line.size < PATH_MAX ? line.size : 0; line.size; take_word(&line)) {
            add(found, line);
        }
    }
}

static void decode_entities(char *text) {
    static const char *const names[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&apos;"};
    static const char characters[] = "&<>\"'";
    char *out = text;
    while (*text) {
        size_t entity = 0;
        while (entity < FF_COUNT(names) &&
               strncmp(text, names[entity], strlen(names[entity])) != 0) {
            entity++;
        }
        char *end = text;
        unsigned long code = 0;
        if (strncmp(text, "&#", 2) == 0) {
            code = text[2] == 'x' ? strtoul(text + 3, &end, 16) : strtoul(text + 2, &end, 10);
        }
        int length = code && *end == ';' ? u8_uctomb((uint8_t *)out, code, (int)(end - text)) : 0;
        if (length > 0) {
            out += length;
            text = end + 1;
        } else if (entity < FF_COUNT(names)) {
            *out++ = characters[entity];
            text += strlen(names[entity]);
        } else {
            *out++ = *text++;
        }
    }
    *out = '\0';
}

// Collada 1.4 has the name in <init_from>; 1.5 has it in a <ref> inside that.
static void scan_collada(ff_bytes rest, ff_references *found) {
    while (seek_past(&rest, "<init_from") && seek_past(&rest, ">")) {
        rest = trim(rest);
        if (starts_with(rest, "<ref>")) {
            rest = trim(skip(rest, strlen("<ref>")));
        }
        if (starts_with(rest, "<![CDATA[")) {
            rest = skip(rest, strlen("<![CDATA["));
            add(found, trim(before(rest, ']')));
            continue;
        }
        char *name = add(found, trim(before(rest, '<')));
        if (name) {
            decode_entities(name);
        }
    }
}

// After the record's name comes 'S' and a counted string, or in text files `: "name"`.
static void scan_fbx_records(ff_bytes rest, const char *record, ff_references *found) {
    const size_t string_at = 1 + sizeof(uint32_t);
    while (seek_past(&rest, record)) {
        if (rest.size >= string_at && rest.data[0] == 'S' &&
            read_uint32(rest.data + 1) <= rest.size - string_at) {
            add(found, (ff_bytes){rest.data + string_at, read_uint32(rest.data + 1)});
        } else if (starts_with(rest, ":")) {
            rest = skip(rest, 1);
            add(found, take_line(&rest));
        }
    }
}

static void scan_ply(ff_bytes rest, ff_references *found) {
    while (rest.size) {
        ff_bytes line = take_line(&rest);
        ff_bytes keyword = take_word(&line);
        if (starts_with(keyword, "end_header")) {
            return;
        }
        if (starts_with(keyword, "comment") && starts_with(take_word(&line), "TextureFile")) {
            add(found, line);
        }
    }
}

static bool is_tag(ff_bytes tag, const char *name) {
    size_t length = strlen(name);
    return tag.size > length && memcmp(tag.data, name, length) == 0 &&
           (isspace(tag.data[length]) || tag.data[length] == '>');
}

static void add_filename(ff_bytes tag, ff_references *found) {
    ff_bytes value = seek_past(&tag, "filename") ? trim(tag) : (ff_bytes){0};
    value = starts_with(value, "=") ? trim(skip(value, 1)) : (ff_bytes){0};
    if (starts_with(value, "\"") || starts_with(value, "'")) {
        char *name = add(found, trim(before(skip(value, 1), (char)value.data[0])));
        if (name) {
            decode_entities(name);
        }
    }
}

// Collision shapes are not drawn, so their meshes stay behind.
static void scan_urdf(ff_bytes rest, ff_references *found) {
    while (seek_past(&rest, "<")) {
        ff_bytes tag = before(rest, '>');
        if (starts_with(rest, "!--")) {
            seek_past(&rest, "-->");
        } else if (is_tag(rest, "collision") && tag.data[tag.size - 1] != '/') {
            seek_past(&rest, "</collision");
        } else if (is_tag(rest, "mesh") || is_tag(rest, "texture")) {
            add_filename(tag, found);
        }
    }
}

ff_scan_kind ff_scan_kind_of(const char *path, ff_bytes content) {
    static const struct {
        const char *magic, *extensions;
    } marks[FF_SCAN_KIND_COUNT] = {
        [FF_SCAN_NOTHING] = {"PK\3\4", ""}, [FF_SCAN_GLTF] = {"glTF", "gltf glb"},
        [FF_SCAN_OBJ] = {NULL, "obj"},      [FF_SCAN_MTL] = {NULL, ""},
        [FF_SCAN_COLLADA] = {NULL, "dae"},  [FF_SCAN_FBX] = {"Kaydara FBX", "fbx"},
        [FF_SCAN_PLY] = {"ply", "ply"},     [FF_SCAN_URDF] = {NULL, "urdf xacro"},
    };
    for (int kind = 0; kind < FF_SCAN_KIND_COUNT; kind++) {
        if (marks[kind].magic && starts_with(content, marks[kind].magic)) {
            return kind;
        }
    }
    for (int kind = 0; kind < FF_SCAN_KIND_COUNT; kind++) {
        if (ff_path_has_extension(path, marks[kind].extensions)) {
            return kind;
        }
    }
    return FF_SCAN_NOTHING;
}

void ff_scan_references(ff_scan_kind kind, ff_bytes content, ff_references *found) {
    switch (kind) {
    case FF_SCAN_GLTF:
        scan_gltf(content, found);
        break;
    case FF_SCAN_OBJ:
        scan_obj(content, found);
        break;
    case FF_SCAN_MTL:
        scan_mtl(content, found);
        break;
    case FF_SCAN_COLLADA:
        scan_collada(content, found);
        break;
    case FF_SCAN_FBX:
        scan_fbx_records(content, "Filename", found); // RelativeFilename too
        scan_fbx_records(content, "FileName", found);
        break;
    case FF_SCAN_PLY:
        scan_ply(content, found);
        break;
    case FF_SCAN_URDF:
        scan_urdf(content, found);
        break;
    default:
        break;
    }
}

#include "server/importer/urdf/outline.h"

#include <stdio.h>
#include <stdlib.h>

#include "protocol/paths/paths.h"
#include "server/importer/formats/scan.h"
#include "server/xml/search.h"

enum { MOST_TEXT_BYTES = 64 << 20 };

typedef enum {
    NOWHERE,
    ROBOT,
    LINK,
    VISUAL,
    GEOMETRY,
    SHAPE,
    MATERIAL,
    COLOR,
    TEXTURE,
    JOINT,
    PARENT,
    CHILD,
    LIMIT,
    DETAIL
} element;

// The elements that count, each with the attributes that urdfdom gets. Materials are read here.
static const struct {
    element within;
    const char *name;
    element kind;
    const char *attributes;
} elements[] = {{NOWHERE, "robot", ROBOT, ""},
                {ROBOT, "link", LINK, "name"},
                {LINK, "visual", VISUAL, ""},
                {VISUAL, "origin", DETAIL, "xyz rpy"},
                {VISUAL, "geometry", GEOMETRY, ""},
                {GEOMETRY, "box", SHAPE, "size"},
                {GEOMETRY, "sphere", SHAPE, "radius"},
                {GEOMETRY, "cylinder", SHAPE, "radius length"},
                {GEOMETRY, "mesh", SHAPE, "filename scale"},
                {ROBOT, "material", MATERIAL},
                {VISUAL, "material", MATERIAL},
                {MATERIAL, "color", COLOR},
                {MATERIAL, "texture", TEXTURE},
                {ROBOT, "joint", JOINT, "name type"},
                {JOINT, "parent", PARENT, "link"},
                {JOINT, "child", CHILD, "link"},
                {JOINT, "origin", DETAIL, "xyz rpy"},
                {JOINT, "axis", DETAIL, "xyz"},
                {JOINT, "limit", LIMIT, "lower upper"},
                {JOINT, "mimic", DETAIL, "joint multiplier offset"}};

typedef struct {
    ff_import *import;
    ff_urdf_outline *outline;
    ff_bytes text;
    size_t place, line; // of the element that is being read
    ff_urdf_material *material;
    size_t visual_start; // in the outline's text
    bool has_shape;
} reading;

static bool starts_with(ff_bytes text, const char *start) {
    return ff_scan_holds(text, strlen(start), start);
}

// Of the comment or the processing instruction that `text` begins with; else 0.
static size_t remark_length(ff_bytes text) {
    const char *end = starts_with(text, "<!--") ? "-->" : starts_with(text, "<?") ? "?>" : NULL;
    const uint8_t *found = end ? memmem(text.data, text.size, end, strlen(end)) : NULL;
    return found ? (size_t)(found - text.data) + strlen(end) : end ? text.size : 0;
}

ff_bytes ff_skip_xml_prolog(ff_bytes text) {
    text = ff_scan_trim(ff_scan_skip_bom(text));
    for (size_t length; (length = remark_length(text));) {
        text = ff_scan_trim(ff_scan_skip(text, length));
    }
    return text;
}

// Elements are read in their order, so lines are counted once.
static void advance_to(reading *r, size_t place) {
    for (; r->place < FF_MIN(place, r->text.size); r->place++) {
        const uint8_t *byte = r->text.data + r->place;
        r->line +=
            *byte == '\n' || (*byte == '\r' && (r->place + 1 == r->text.size || byte[1] != '\n'));
    }
}

static bool refuse_xacro(reading *r, const char *found) {
    const char *name = *r->import->file.path ? ff_path_name(r->import->file.path) : "robot.xacro";
    return ff_fail(r->import->error, FF_ERR_UNSUPPORTED,
                   "this is a Xacro file, with \"%.60s\" on line %zu; make a URDF file of it with "
                   "`xacro \"%.120s\" -o robot.urdf`",
                   found, r->line, name);
}

static const char *attribute(reading *r, const ff_xml *source, const char *name) {
    return ff_import_name(r->import,
                          ff_path_recode(&r->import->arena, ff_xml_attribute(source, name)));
}

// Some exporters count from 0 to 255.
static bool read_color(reading *r, const char *written) {
    ff_bytes rest = ff_scan_text(written);
    double numbers[4] = {0, 0, 0, 1};
    size_t count = 0;
    bool sound = true;
    for (ff_bytes word; sound && (word = ff_scan_word(&rest)).size; count++) {
        sound = count < FF_COUNT(numbers) && ff_scan_number(word, &numbers[count]) &&
                numbers[count] >= 0 && numbers[count] <= UINT8_MAX;
    }
    if (!sound || count < 3) {
        return ff_import_refuse(r->import,
                                "the colour on line %zu of the URDF file is \"%.60s\", not four "
                                "numbers from 0 to 1",
                                r->line, written);
    }
    double white = fmax(fmax(numbers[0], numbers[1]), numbers[2]) >= 2 ? UINT8_MAX : 1;
    for (int channel = 0; channel < 3; channel++) {
        r->material->color[channel] = ff_srgb_to_linear((float)fmin(numbers[channel] / white, 1));
    }
    r->material->color[3] = (float)fmin(numbers[3] / (numbers[3] >= 2 ? UINT8_MAX : 1), 1);
    r->material->has_color = true;
    return true;
}

static bool check_count(reading *r, size_t count, const char *what) {
    return count < FF_MOST_URDF_LINKS ||
           ff_fail(r->import->error, FF_ERR_OVER_LIMIT, "the robot has more than %d %s",
                   FF_MOST_URDF_LINKS, what);
}

static bool add_link(reading *r, const char *name) {
    ff_urdf_outline *outline = r->outline;
    if (!check_count(r, outline->links.count, "links")) {
        return false;
    }
    ff_outlined_link *link = ff_array_push(&outline->links);
    if (link) {
        *link = (ff_outlined_link){name, outline->visuals.count};
    }
    return link || ff_fail_memory(r->import->error);
}

static bool add_visual(reading *r) {
    ff_outlined_visual *visual = ff_array_push(&r->outline->visuals);
    if (visual) {
        *visual = (ff_outlined_visual){r->line};
    }
    r->visual_start = r->outline->text.size;
    r->has_shape = false;
    return visual || ff_fail_memory(r->import->error);
}

static bool add_joint(reading *r, const char *name) {
    if (!check_count(r, r->outline->joints.count, "joints")) {
        return false;
    }
    ff_outlined_joint *joint = ff_array_push(&r->outline->joints);
    if (joint) {
        *joint = (ff_outlined_joint){name, "", "", r->line};
    }
    return joint || ff_fail_memory(r->import->error);
}

static bool add_material(reading *r, const char *name, element within) {
    r->material = FF_IMPORT_NEW(r->import, ff_urdf_material, 1);
    if (!r->material) {
        return false;
    }
    *r->material = (ff_urdf_material){name, .color = {1, 1, 1, 1}};
    if (within == VISUAL) {
        r->outline->visuals.items[r->outline->visuals.count - 1].material = r->material;
    }
    return true;
}

static bool name_link_of_joint(reading *r, element kind, const char *name) {
    ff_outlined_joint *joint = &r->outline->joints.items[r->outline->joints.count - 1];
    const char **link = kind == PARENT ? &joint->parent : &joint->child;
    if (**link || !*name) {
        return ff_import_refuse(r->import, "the joint \"%.120s\" on line %zu must name one %s link",
                                joint->name, joint->line, kind == PARENT ? "parent" : "child");
    }
    *link = name;
    return true;
}

static bool note_element(reading *r, element kind, element within, const ff_xml *source) {
    switch (kind) {
    case LINK:
        return add_link(r, attribute(r, source, "name"));
    case VISUAL:
        return add_visual(r);
    case SHAPE:
        r->has_shape = true;
        return true;
    case MATERIAL:
        return add_material(r, attribute(r, source, "name"), within);
    case COLOR:
        return read_color(r, attribute(r, source, "rgba"));
    case TEXTURE: {
        const char *filename = attribute(r, source, "filename");
        r->material->texture = *filename ? filename : NULL;
        return true;
    }
    case JOINT:
        return add_joint(r, attribute(r, source, "name"));
    case PARENT:
    case CHILD:
        return name_link_of_joint(r, kind, attribute(r, source, "link"));
    default:
        return true;
    }
}

static void write_attribute(ff_buffer *out, const char *name, ff_bytes value) {
    ff_buffer_printf(out, " %s=\"", name);
    for (size_t at = 0; at < value.size; at++) {
        if (strchr("&<\"", value.data[at])) {
            ff_buffer_printf(out, "&#%d;", value.data[at]);
        } else {
            ff_buffer_append(out, &value.data[at], 1);
        }
    }
    ff_buffer_append_text(out, "\"");
}

static void write_element(reading *r, size_t row, const ff_xml *source) {
    ff_buffer *out = &r->outline->text;
    element kind = elements[row].kind;
    ff_buffer_printf(out, "<%s", elements[row].name);
    ff_bytes names = ff_scan_text(elements[row].attributes);
    for (ff_bytes word; (word = ff_scan_word(&names)).size;) {
        char name[sizeof "multiplier"];
        snprintf(name, sizeof name, "%.*s", (int)word.size, word.data);
        if (ff_xml_attribute_or(source, name, NULL)) {
            ff_bytes value = ff_scan_text(attribute(r, source, name));
            write_attribute(
                out, name, ff_scan_is_among(word, "name link joint") ? value : ff_scan_trim(value));
        }
    }
    ff_buffer_append_text(out, kind == ROBOT   ? " name=\"robot\">"
                               : kind == LIMIT ? " effort=\"0\" velocity=\"0\">"
                                               : ">");
}

static void end_visual(reading *r) {
    ff_urdf_outline *outline = r->outline;
    ff_outlined_link *link = &outline->links.items[outline->links.count - 1];
    if (r->has_shape) {
        link->visual_count++;
        return;
    }
    ff_import_warn(r->import,
                   "the visual on line %zu of the link \"%.120s\" is left out: it has no box, "
                   "sphere, cylinder or mesh",
                   outline->visuals.items[--outline->visuals.count].line, link->name);
    ff_buffer_truncate(&outline->text, r->visual_start);
}

static bool close_element(reading *r, size_t row) {
    ff_map *materials = &r->outline->materials;
    if (elements[row].attributes) {
        ff_buffer_printf(&r->outline->text, "</%s>", elements[row].name);
    }
    if (elements[row].kind == VISUAL) {
        end_visual(r);
    }
    return elements[row].kind != MATERIAL || !(r->material->has_color || r->material->texture) ||
           ff_map_get(materials, FF_KEY(r->material->name)) ||
           ff_map_put(materials, FF_KEY(r->material->name), r->material) ||
           ff_fail_memory(r->import->error);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as `elements` nest
static bool read_element(reading *r, const ff_xml *source, element within) {
    const char *name = ff_xml_prefixed_name(source);
    advance_to(r, ff_xml_place(source));
    if (starts_with(ff_scan_text(name), "xacro:")) {
        return refuse_xacro(r, name);
    }
    size_t row = 0;
    while (row < FF_COUNT(elements) &&
           (elements[row].within != within || strcmp(elements[row].name, name) != 0)) {
        row++;
    }
    if (row == FF_COUNT(elements)) {
        return within != NOWHERE ||
               ff_import_refuse(r->import, "a URDF file holds a <robot>, not a <%.60s>", name);
    }
    const char *macro = ff_xml_attribute_holding(source, "${");
    macro = macro ? macro : ff_xml_attribute_holding(source, "$(");
    bool done =
        macro ? refuse_xacro(r, macro) : note_element(r, elements[row].kind, within, source);
    if (done && elements[row].attributes) {
        write_element(r, row, source);
    }
    FF_XML_EACH(child, source, NULL) {
        done = done && read_element(r, child, elements[row].kind);
    }
    return done && close_element(r, row);
}

bool ff_urdf_outline_read(ff_import *import, ff_urdf_outline *outline) {
    ff_bytes content = ff_scan_skip_bom(import->file.bytes);
    if (content.size > MOST_TEXT_BYTES) {
        return ff_fail(import->error, FF_ERR_OVER_LIMIT, "the URDF file is larger than %d MiB",
                       MOST_TEXT_BYTES >> 20);
    }
    ff_urdf_material none = {""};
    reading r = {import, outline, content, .line = 1, .material = &none};
    const char *cause = NULL;
    size_t place = 0;
    ff_xml_document *document = ff_xml_parse(content.data, content.size, true, &cause, &place);
    if (!document) {
        advance_to(&r, place);
        return ff_import_refuse(import, "line %zu of the URDF file is not XML: %s", r.line, cause);
    }
    bool read = read_element(&r, ff_xml_root(document), NOWHERE);
    ff_xml_destroy(document);
    ff_buffer_append(&outline->text, "", 1);
    return read && (!outline->text.failed || ff_fail_memory(import->error));
}

void ff_urdf_outline_free(ff_urdf_outline *outline) {
    ff_buffer_free(&outline->text);
    free(outline->links.items);
    free(outline->visuals.items);
    free(outline->joints.items);
    ff_map_free(&outline->materials);
}

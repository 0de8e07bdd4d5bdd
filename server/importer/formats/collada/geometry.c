// The faces of a <mesh>.
#include "server/importer/formats/collada/readers.h"

enum { MOST_OFFSETS = 64 };

// Where a corner finds one kind of value.
typedef struct {
    bool present;
    uint32_t offset;       // among the corner's indices
    uint32_t first, count; // of its source's values among the polygons'
} corner_input;

typedef struct {
    ff_collada *file;
    const char *id;
    ff_polygons polygons;
    ff_map firsts; // from a source and a kind to where its values start
    // Of the element that is being read.
    corner_input inputs[FF_CORNER_KINDS];
    uint32_t index_count; // a corner's
} mesh_reader;

static bool load_input(mesh_reader *reader, const ff_xml *input, ff_corner_kind kind,
                       uint32_t offset) {
    ff_collada *file = reader->file;
    const ff_collada_source *source = ff_collada_source_of(file, input);
    if (!source) {
        return false;
    }
    const uintptr_t key[] = {(uintptr_t)source, kind};
    uint32_t *first = ff_map_get(&reader->firsts, key, sizeof key);
    bool done = true;
    if (!first) {
        first = FF_NEW(&file->scratch, uint32_t, 1);
        if (!first || !ff_map_put(&reader->firsts, key, sizeof key, first)) {
            return ff_fail_memory(file->import->error);
        }
        *first = ff_polygons_count(&reader->polygons, kind);
        for (size_t at = 0; done && at < source->count; at++) {
            done = ff_polygons_add_value(&reader->polygons, kind, ff_collada_vector(source, at).at);
        }
    }
    reader->inputs[kind] = (corner_input){true, offset, *first, (uint32_t)source->count};
    return done;
}

// Of each kind the first counts, and of texture coordinates the first two.
static bool add_input(mesh_reader *reader, const ff_xml *input, uint32_t offset,
                      ff_collada_slot *slot) {
    static const char *const semantics[FF_CORNER_KINDS] = {"POSITION", "NORMAL", "TEXCOORD",
                                                           "TEXCOORD", "COLOR"};
    for (uint32_t at = 0; ff_xml_has(input, "semantic", "TEXCOORD") && at < FF_COUNT(slot->uv_sets);
         at++) {
        if (slot->uv_sets[at] == FF_NO_INDEX) {
            uint32_t number = ff_xml_index_at(input, "set");
            slot->uv_sets[at] = number == FF_NO_INDEX ? at : number;
            break;
        }
    }
    for (int kind = 0; kind < FF_CORNER_KINDS; kind++) {
        if (ff_xml_has(input, "semantic", semantics[kind]) && !reader->inputs[kind].present) {
            return load_input(reader, input, kind, offset);
        }
    }
    return true;
}

static bool read_inputs(mesh_reader *reader, const ff_xml *element, ff_collada_slot *slot) {
    *slot = (ff_collada_slot){ff_xml_attribute(element, "material"),
                              {FF_NO_INDEX, FF_NO_INDEX, FF_NO_INDEX}};
    memset(reader->inputs, 0, sizeof reader->inputs);
    reader->index_count = 1;
    bool done = true;
    FF_XML_EACH(input, element, "input") {
        uint32_t offset = *ff_xml_attribute(input, "offset") ? ff_xml_index_at(input, "offset") : 0;
        if (offset >= MOST_OFFSETS) {
            return ff_import_refuse(reader->file->import,
                                    "an input of the Collada mesh %s has an offset over %d",
                                    reader->id, MOST_OFFSETS - 1);
        }
        reader->index_count = FF_MAX(reader->index_count, offset + 1);
        const ff_xml *vertices = ff_xml_has(input, "semantic", "VERTEX")
                                     ? ff_xml_child(ff_xml_parent(element), "vertices")
                                     : NULL;
        FF_XML_EACH(shared, vertices, "input") {
            done = done && add_input(reader, shared, offset, slot);
        }
        done = done && add_input(reader, input, offset, slot);
    }
    return done;
}

static bool read_corner(mesh_reader *reader, ff_bytes *rest) {
    ff_import *import = reader->file->import;
    ff_bytes words[MOST_OFFSETS];
    for (size_t at = 0; at < reader->index_count; at++) {
        words[at] = ff_scan_word(rest);
        if (words[at].size == 0) {
            return ff_import_refuse(import, "the indices of the Collada mesh %s are cut short",
                                    reader->id);
        }
    }
    ff_corner corner;
    for (int kind = 0; kind < FF_CORNER_KINDS; kind++) {
        const corner_input *input = &reader->inputs[kind];
        uint32_t index = input->present ? ff_xml_index(words[input->offset]) : FF_NO_INDEX;
        if (kind == FF_CORNER_POSITION && import->earlier.is_stored &&
            *words[input->offset].data == '-') {
            index = 0; // as release 1.0.0 read it
        }
        corner.of[kind] = index < input->count ? input->first + index : FF_NO_INDEX;
        if (index >= input->count && kind == FF_CORNER_POSITION) {
            return ff_import_refuse(import, "the Collada mesh %s uses vertex %.*s, but has %u",
                                    reader->id, FF_SHOW(words[input->offset]), input->count);
        }
        if (index >= input->count && index != FF_NO_INDEX) { // -1 stands for none
            ff_import_warn(import,
                           "the Collada mesh %s uses normals, texture coordinates or colours that "
                           "it lacks",
                           reader->id);
        }
    }
    return ff_polygons_add_corner(&reader->polygons, corner);
}

static bool read_all_corners(mesh_reader *reader, const ff_xml *list) {
    bool done = true;
    for (ff_bytes rest = ff_scan_trim(ff_scan_text(ff_xml_text(list))); done && rest.size > 0;) {
        done = read_corner(reader, &rest);
    }
    return done;
}

// Faces of `size` corners; with a size of 0, of as many as each of `sizes` says.
static bool read_faces(mesh_reader *reader, const ff_xml *list, uint32_t size, ff_bytes *sizes) {
    ff_bytes rest = ff_scan_trim(ff_scan_text(ff_xml_text(list)));
    bool done = true;
    while (done && rest.size > 0 && (size || sizes->size > 0)) {
        for (uint32_t left = size ? size : ff_xml_index(ff_scan_word(sizes)); done && left > 0;
             left--) {
            done = read_corner(reader, &rest);
        }
        done = done && ff_polygons_end(&reader->polygons, FF_RUN_POLYGON);
    }
    if (rest.size > 0) {
        ff_import_warn(reader->file->import,
                       "the Collada mesh %s has more indices than its <vcount> uses", reader->id);
    }
    return done;
}

static bool read_holed_polygon(mesh_reader *reader, const ff_xml *element) {
    ff_polygons *polygons = &reader->polygons;
    uint32_t *sizes = FF_COLLADA_NEW(reader->file, uint32_t, 1 + ff_xml_count(element, "h"));
    if (!sizes || !read_all_corners(reader, ff_xml_child(element, "p"))) {
        return false;
    }
    size_t count = 0;
    sizes[count++] = (uint32_t)(polygons->corners.count - polygons->ended);
    FF_XML_EACH(hole, element, "h") {
        size_t before = polygons->corners.count;
        if (!read_all_corners(reader, hole)) {
            return false;
        }
        sizes[count++] = (uint32_t)(polygons->corners.count - before);
    }
    return ff_polygons_end_with_holes(polygons, sizes, count);
}

static const struct {
    const char *name;
    ff_run run;
    bool one_a_list; // each <p> is one run
    uint32_t size;   // else, of each face
} kinds[] = {{"triangles", FF_RUN_POLYGON, false, 3}, {"lines", FF_RUN_POLYGON, false, 2},
             {"polylist", FF_RUN_POLYGON, false},     {"polygons", FF_RUN_POLYGON, true},
             {"tristrips", FF_RUN_STRIP, true},       {"trifans", FF_RUN_FAN, true},
             {"linestrips", FF_RUN_LINE, true}};

static bool read_element(mesh_reader *reader, const ff_xml *element, size_t kind,
                         ff_collada_slot *slot) {
    bool done = read_inputs(reader, element, slot);
    ff_bytes sizes = ff_scan_trim(ff_scan_text(ff_xml_text(ff_xml_child(element, "vcount"))));
    FF_XML_EACH(list, element, NULL) {
        if (done && ff_xml_is(list, "ph")) {
            done = read_holed_polygon(reader, list);
        } else if (done && ff_xml_is(list, "p")) {
            done = kinds[kind].one_a_list ? read_all_corners(reader, list) &&
                                                ff_polygons_end(&reader->polygons, kinds[kind].run)
                                          : read_faces(reader, list, kinds[kind].size, &sizes);
        }
    }
    return done &&
           (sizes.size == 0 ||
            ff_import_refuse(reader->file->import,
                             "the indices of the Collada mesh %s are cut short", reader->id));
}

bool ff_collada_read_geometry(ff_collada *file, const ff_xml *element, bool deforms,
                              ff_collada_geometry *geometry) {
    const ff_xml *mesh = ff_xml_child(element, "mesh");
    mesh_reader reader = {file,
                          ff_xml_attribute(element, "id"),
                          {file->import, .deforms = deforms, .skips_blank_colors = true}};
    if (!mesh) {
        ff_import_warn(file->import, "the Collada geometry %s is no mesh, so it is left out",
                       reader.id);
    }
    *geometry = (ff_collada_geometry){
        .slots = FF_COLLADA_NEW(file, ff_collada_slot, ff_xml_count(mesh, NULL))};
    bool done = geometry->slots != NULL;
    FF_XML_EACH(child, mesh, NULL) {
        for (size_t kind = 0; done && kind < FF_COUNT(kinds); kind++) {
            if (ff_xml_is(child, kinds[kind].name)) {
                reader.polygons.tags.slot = (uint32_t)geometry->slot_count;
                done = read_element(&reader, child, kind, &geometry->slots[geometry->slot_count++]);
            }
        }
    }
    done = done && ff_polygons_finish(&reader.polygons, &geometry->pieces);
    ff_polygons_release(&reader.polygons);
    ff_map_free(&reader.firsts);
    return done;
}

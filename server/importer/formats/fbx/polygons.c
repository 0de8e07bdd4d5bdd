// The polygons or lines of a geometry, and the layers of values that go with them.
#include "server/importer/formats/fbx/readers.h"

// What a layer has one entry for.
enum { BY_CORNER, BY_POSITION, BY_POLYGON, FOR_ALL, MAPPINGS };

// Beside those of ff_corner_kind.
enum { MATERIALS = FF_CORNER_KINDS, SMOOTHING, LAYERS };

static const struct {
    const char *record, *values, *indices;
    size_t width;
} layer_kinds[LAYERS] = {[FF_CORNER_NORMAL] = {"LayerElementNormal", "Normals", "NormalsIndex", 3},
                         [FF_CORNER_UV] = {"LayerElementUV", "UV", "UVIndex", 2},
                         [FF_CORNER_SECOND_UV] = {"LayerElementUV", "UV", "UVIndex", 2},
                         [FF_CORNER_COLOR] = {"LayerElementColor", "Colors", "ColorIndex", 4},
                         [MATERIALS] = {"LayerElementMaterial", "Materials", "", 1},
                         [SMOOTHING] = {"LayerElementSmoothing", "Smoothing", "", 1}};

typedef struct {
    int mapping;
    ff_fbx_numbers values, indices;
    size_t count;
} layer;

typedef struct {
    ff_fbx *file;
    const ff_fbx_object *object;
    ff_arena scratch;
    ff_polygons polygons;
    layer layers[LAYERS];
} geometry_reader;

static bool read_array(geometry_reader *reader, const ff_fbx_record *parent, const char *name,
                       ff_fbx_numbers *numbers) {
    return ff_fbx_array(reader->file->import, &reader->scratch, parent, name, numbers);
}

static bool add_values(geometry_reader *reader, ff_corner_kind kind, ff_fbx_numbers values,
                       size_t width) {
    bool done = true;
    for (size_t at = 0; done && at + width <= values.count; at += width) {
        done = ff_polygons_add_value(&reader->polygons, kind, values.items + at);
    }
    return done;
}

static bool read_layer(geometry_reader *reader, const ff_fbx_record *record, int kind) {
    static const char *const mappings[MAPPINGS] = {
        "ByPolygonVertex", "ByVertice ByVertex ByControlPoint", "ByPolygon", "AllSame"};
    layer *found = &reader->layers[kind];
    ff_bytes mapping = ff_fbx_child_text(record, "MappingInformationType");
    while (found->mapping < MAPPINGS && !ff_scan_is_among(mapping, mappings[found->mapping])) {
        found->mapping++;
    }
    if (found->mapping == MAPPINGS) {
        found->mapping = FOR_ALL;
        return true;
    }
    bool direct = ff_scan_equals(ff_fbx_child_text(record, "ReferenceInformationType"), "Direct");
    if (!read_array(reader, record, layer_kinds[kind].values, &found->values) ||
        (!direct && !read_array(reader, record, layer_kinds[kind].indices, &found->indices))) {
        *found = (layer){FOR_ALL};
        return ff_import_excuse(reader->file->import);
    }
    found->count = found->values.count / layer_kinds[kind].width;
    return kind >= FF_CORNER_KINDS ||
           add_values(reader, kind, found->values, layer_kinds[kind].width);
}

// `places` has one for each mapping. A negative index stands for none.
static uint32_t entry_of(const geometry_reader *reader, int kind, const size_t *places) {
    const layer *from = &reader->layers[kind];
    size_t place = places[from->mapping];
    bool listed = !from->indices.count || place < from->indices.count;
    uint32_t entry = from->indices.count ? ff_fbx_index(from->indices, place) : (uint32_t)place;
    if (from->count && (!listed || (entry >= from->count && entry != FF_NO_INDEX))) {
        ff_import_warn(reader->file->import, "the FBX geometry \"%s\" has too few %s",
                       reader->object->name, layer_kinds[kind].values);
    }
    return entry < from->count ? entry : FF_NO_INDEX;
}

static uint32_t number_of(const geometry_reader *reader, int kind, const size_t *places) {
    uint32_t entry = entry_of(reader, kind, places);
    double number = entry == FF_NO_INDEX ? 0 : reader->layers[kind].values.items[entry];
    return number >= INT32_MIN && number <= UINT32_MAX ? (uint32_t)(int64_t)number : 0;
}

// The last index of each polygon or line is written as its complement.
static bool add_runs(geometry_reader *reader, ff_fbx_numbers indices, ff_run run) {
    ff_polygons *polygons = &reader->polygons;
    size_t polygon = 0;
    bool done = true;
    for (size_t at = 0; done && at < indices.count; at++) {
        bool is_last = indices.items[at] < 0;
        double index = is_last ? -indices.items[at] - 1 : indices.items[at];
        if (!(index >= 0 && index < (double)polygons->positions.count)) {
            return ff_import_refuse(reader->file->import,
                                    "the FBX geometry \"%s\" uses vertex %.0f, but has %zu",
                                    reader->object->name, index, polygons->positions.count);
        }
        const size_t places[MAPPINGS] = {at, (size_t)index, polygon};
        ff_corner corner = FF_CORNER_AT((uint32_t)index);
        for (int kind = FF_CORNER_NORMAL; kind < FF_CORNER_KINDS; kind++) {
            corner.of[kind] = entry_of(reader, kind, places);
        }
        done = ff_polygons_add_corner(polygons, corner);
        if (done && (is_last || at + 1 == indices.count)) {
            polygons->tags.slot = number_of(reader, MATERIALS, places);
            polygons->tags.smoothing = number_of(reader, SMOOTHING, places);
            done = ff_polygons_end(polygons, run);
            polygon++;
        }
    }
    return done;
}

static bool read_layers(geometry_reader *reader, ff_fbx_geometry *geometry) {
    const ff_fbx_record *record = reader->object->record;
    const ff_fbx_record *uv_layers[FF_COUNT(geometry->uv_sets)];
    for (size_t at = 0; at < FF_COUNT(uv_layers); at++) {
        const ff_fbx_record *earlier = at ? uv_layers[at - 1] : NULL;
        uv_layers[at] = ff_fbx_from(earlier ? earlier->next
                                    : at    ? NULL
                                            : record->child,
                                    "LayerElementUV");
        geometry->uv_sets[at] = ff_fbx_child_text(uv_layers[at], "Name");
    }
    bool done = true;
    for (int kind = FF_CORNER_NORMAL; done && kind < LAYERS; kind++) {
        done =
            read_layer(reader,
                       kind == FF_CORNER_SECOND_UV ? uv_layers[1]
                                                   : ff_fbx_child(record, layer_kinds[kind].record),
                       kind);
    }
    if (ff_fbx_child(record, "LayerElementHole")) {
        ff_import_warn(reader->file->import, "the holes of the FBX geometry \"%s\" are filled",
                       reader->object->name);
    }
    return done;
}

bool ff_fbx_read_polygons(ff_fbx *file, const ff_fbx_object *object, bool deforms,
                          ff_fbx_geometry *geometry) {
    geometry_reader reader = {
        file, object, .polygons = {file->import, .deforms = deforms, .skips_blank_colors = true}};
    bool lines = ff_fbx_is(object, "Geometry", "Line");
    if (!lines && !ff_fbx_is(object, "Geometry", "Mesh")) {
        ff_import_warn(file->import, "the FBX geometry \"%s\" is left out: it is a %.*s",
                       object->name, FF_SHOW(object->variety));
        return true;
    }
    ff_fbx_numbers positions;
    ff_fbx_numbers indices;
    bool done = read_array(&reader, object->record, lines ? "Points" : "Vertices", &positions) &&
                read_array(&reader, object->record, lines ? "PointsIndex" : "PolygonVertexIndex",
                           &indices) &&
                add_values(&reader, FF_CORNER_POSITION, positions, 3) &&
                read_layers(&reader, geometry) &&
                add_runs(&reader, indices, lines ? FF_RUN_LINE : FF_RUN_POLYGON);
    ff_arena_free(&reader.scratch);
    done = done && ff_polygons_finish(&reader.polygons, &geometry->pieces);
    ff_polygons_release(&reader.polygons);
    return done;
}

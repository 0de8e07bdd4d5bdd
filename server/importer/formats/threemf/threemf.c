// 3MF: its core, and the extensions for materials and for production. The file that is handed over
// is the package's list of relationships, which names the root model.
#include <stdlib.h>

#include "server/importer/formats/formats.h"
#include "server/importer/formats/threemf/package.h"

// An item of the build, or a component, that still has to become a node.
typedef struct {
    const ff_xml *element;
    const ff_3mf_part *part;
    uint32_t parent, depth;
} reference;

typedef FF_ARRAY(reference) reference_queue;

static bool check_extensions(ff_import *import, const ff_xml *model) {
    ff_bytes prefixes = ff_scan_text(ff_xml_attribute(model, "requiredextensions"));
    for (ff_bytes word; (word = ff_scan_word(&prefixes)).size > 0;) {
        const char *prefix = ff_arena_printf(&import->arena, "%.*s", FF_SHOW(word));
        const char *name = prefix ? ff_xml_attribute(model, prefix) : "";
        if (!strstr(name, "/material/") && !strstr(name, "/production/")) {
            return ff_fail(import->error, FF_ERR_UNSUPPORTED,
                           "the file requires a 3MF extension that is not supported: %.*s (%s)",
                           FF_SHOW(word), name);
        }
    }
    return true;
}

static bool read_part(ff_3mf *package, ff_file file, ff_3mf_part *part) {
    ff_import *import = package->import;
    part->document = ff_3mf_open_model(import, file, &part->rows);
    const ff_xml *model = part->document ? ff_xml_root(part->document) : NULL;
    FF_XML_EACH(element, ff_xml_child(model, "resources"), NULL) {
        uint32_t id = ff_xml_index_at(element, "id");
        ff_3mf_resource *resource = FF_NEW(&import->arena, ff_3mf_resource, 1);
        if (!resource ||
            (id != FF_NO_INDEX && !ff_map_put(&part->resources, &id, sizeof id, resource))) {
            return ff_fail_memory(import->error);
        }
        *resource = (ff_3mf_resource){element, part};
    }
    return model && check_extensions(import, model);
}

static const ff_3mf_part *open_part(ff_3mf *package, const char *path) {
    ff_import *import = package->import;
    ff_file file;
    if (!ff_import_find(import, path, &file) ||
        (!file.path && !ff_import_refuse(import, "the 3MF file lacks its model %s", path))) {
        return NULL;
    }
    ff_3mf_part *part = ff_map_get(&package->parts, FF_KEY(file.path));
    if (part) {
        return part;
    }
    part = FF_NEW(&import->arena, ff_3mf_part, 1);
    bool listed = (part && ff_map_put(&package->parts, FF_KEY(file.path), part)) ||
                  ff_fail_memory(import->error);
    return listed && read_part(package, file, part) ? part : NULL;
}

typedef struct {
    ff_3mf *package;
    const ff_3mf_resource *object;
    ff_polygons polygons;
} mesh_reading;

static bool read_vertex(void *context, const ff_xml *vertex) {
    ff_polygons *polygons = context;
    static const char *const axes[] = {"x", "y", "z"};
    double position[3];
    for (int axis = 0; axis < 3; axis++) {
        const char *text = ff_xml_attribute(vertex, axes[axis]);
        if (!ff_xml_numbers(text, &position[axis], 1)) {
            return ff_import_refuse(polygons->import, "a 3MF vertex has \"%.60s\" for its %s", text,
                                    axes[axis]);
        }
    }
    return ff_polygons_add_value(polygons, FF_CORNER_POSITION, position);
}

// One with no properties has its object's.
static bool read_triangle(void *context, const ff_xml *triangle) {
    mesh_reading *reading = context;
    ff_3mf *package = reading->package;
    const ff_3mf_resource *object = reading->object;
    ff_polygons *polygons = &reading->polygons;
    static const char *const keys[3][2] = {{"v1", "p1"}, {"v2", "p2"}, {"v3", "p3"}};
    uint32_t first = ff_xml_index_at(triangle, "p1");
    const char *id = first == FF_NO_INDEX ? "" : ff_xml_attribute(triangle, "pid");
    id = *id ? id : ff_xml_attribute(object->element, "pid");
    first = first == FF_NO_INDEX ? ff_xml_index_at(object->element, "pindex") : first;
    ff_3mf_resource *group = *id ? ff_3mf_find(package, object->part, ff_scan_text(id)) : NULL;
    if (*ff_xml_attribute(triangle, "paint_color") ||
        *ff_xml_attribute(triangle, "mmu_segmentation")) {
        ff_import_warn(package->import, "the filaments that a slicer painted on are left out");
    }
    polygons->tags.slot = FF_NO_INDEX;
    bool done = group || !*id;
    for (int at = 0; done && at < 3; at++) {
        ff_corner corner = FF_CORNER_AT(ff_xml_index_at(triangle, keys[at][0]));
        if (corner.of[FF_CORNER_POSITION] >= polygons->positions.count) {
            return ff_import_refuse(
                package->import, "the 3MF object %s uses vertex \"%.60s\", but has %zu vertices",
                ff_xml_attribute(object->element, "id"), ff_xml_attribute(triangle, keys[at][0]),
                polygons->positions.count);
        }
        uint32_t index = ff_xml_index_at(triangle, keys[at][1]);
        index = index != FF_NO_INDEX ? index : first != FF_NO_INDEX ? first : 0;
        done = (!group || ff_3mf_paint(package, group, index, polygons, &corner)) &&
               ff_polygons_add_corner(polygons, corner);
    }
    return done && ff_polygons_end(polygons, FF_RUN_POLYGON);
}

static bool read_mesh(ff_3mf *package, ff_3mf_resource *object) {
    const ff_xml *mesh = ff_xml_child(object->element, "mesh");
    const ff_3mf_rows *rows = &object->part->rows;
    mesh_reading reading = {package, object, {package->import}};
    bool done = ff_3mf_read_rows(package->import, rows, ff_xml_child(mesh, "vertices"), "vertex",
                                 read_vertex, &reading.polygons) &&
                ff_3mf_read_rows(package->import, rows, ff_xml_child(mesh, "triangles"), "triangle",
                                 read_triangle, &reading);
    if (ff_xml_child(mesh, "beamlattice")) {
        ff_import_warn(package->import, "the 3MF file's beam lattices are left out");
    }
    done = done && ff_polygons_finish(&reading.polygons, &object->pieces);
    object->made = true;
    ff_polygons_release(&reading.polygons);
    return done;
}

static bool read_transform(ff_import *import, const ff_xml *element, ff_affine *matrix) {
    const char *text = ff_xml_attribute(element, "transform");
    double columns[12] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    if (*text && ff_xml_numbers(text, columns, FF_COUNT(columns)) < FF_COUNT(columns)) {
        return ff_import_refuse(import, "the 3MF transform \"%.200s\" is not 12 numbers", text);
    }
    for (size_t at = 0; at < FF_COUNT(columns); at++) {
        matrix->rows[at % 3][at / 3] = columns[at];
    }
    return true;
}

// `list` is a <build> or a <components>.
static bool queue_children(ff_import *import, const ff_xml *list, reference from,
                           reference_queue *queue) {
    FF_XML_EACH(element, list, NULL) {
        reference *added = ff_array_push(queue);
        if (!added) {
            return ff_fail_memory(import->error);
        }
        *added = (reference){element, from.part, from.parent, from.depth + 1};
    }
    return ff_import_limit(import, nodes, queue->count) &&
           (from.depth < FF_MOST_NODE_DEPTH ||
            ff_import_refuse(import, "a 3MF object holds itself, or components lie over %d deep",
                             FF_MOST_NODE_DEPTH));
}

static bool add_object(ff_3mf *package, reference from, reference_queue *queue) {
    ff_import *import = package->import;
    const char *path = ff_xml_attribute(from.element, "path");
    const char *id = ff_xml_attribute(from.element, "objectid");
    from.part = *path ? open_part(package, path) : from.part;
    ff_3mf_resource *object = from.part ? ff_3mf_find(package, from.part, ff_scan_text(id)) : NULL;
    ff_affine matrix;
    if (!object || !read_transform(import, from.element, &matrix)) {
        return false;
    }
    if (!ff_xml_is(object->element, "object")) {
        return ff_import_refuse(import, "the 3MF resource %s is built, but is no object", id);
    }
    const char *name = ff_xml_attribute(object->element, "name");
    name = *name ? name : ff_arena_printf(&import->arena, "object_%s", id);
    from.parent = ff_builder_add_node(&package->builder, name, from.parent, &matrix);
    return from.parent != FF_NO_INDEX && (object->made || read_mesh(package, object)) &&
           ff_builder_place(&package->builder, from.parent, object->pieces, package->slots.items,
                            package->slots.count) != FF_NO_INDEX &&
           queue_children(import, ff_xml_child(object->element, "components"), from, queue);
}

static bool read_unit(ff_import *import, const ff_xml *model, double *metres) {
    static const struct {
        const char *name;
        double metres;
    } units[] = {{"", 1e-3},       {"micron", 1e-6}, {"millimeter", 1e-3}, {"centimeter", 1e-2},
                 {"inch", 0.0254}, {"foot", 0.3048}, {"meter", 1}};
    for (size_t at = 0; at < FF_COUNT(units); at++) {
        if (ff_xml_has(model, "unit", units[at].name)) {
            *metres = units[at].metres;
            return true;
        }
    }
    return ff_import_refuse(import, "the 3MF unit \"%.60s\" is unknown",
                            ff_xml_attribute(model, "unit"));
}

static bool add_build(ff_3mf *package, const ff_3mf_part *part) {
    const ff_xml *model = ff_xml_root(part->document);
    double unit;
    if (!read_unit(package->import, model, &unit)) {
        return false;
    }
    ff_affine to_metres = ff_affine_stretch(FF_VEC3(unit, unit, unit));
    reference top = {model, part,
                     ff_builder_add_node(&package->builder, "", FF_NO_INDEX, &to_metres)};
    reference_queue queue = {0};
    bool done = top.parent != FF_NO_INDEX &&
                queue_children(package->import, ff_xml_child(model, "build"), top, &queue);
    for (size_t at = 0; done && at < queue.count; at++) {
        done = add_object(package, queue.items[at], &queue);
    }
    free(queue.items);
    return done;
}

static const ff_3mf_part *open_root(ff_3mf *package, const ff_xml *relationships) {
    FF_XML_EACH(link, relationships, "Relationship") {
        const char *kind = strrchr(ff_xml_attribute(link, "Type"), '/');
        if (kind && strcmp(kind, "/3dmodel") == 0) {
            return open_part(package, ff_xml_attribute(link, "Target"));
        }
    }
    (void)ff_import_refuse(package->import, "the 3MF file's relationships name no model");
    return NULL;
}

static bool read_3mf(ff_import *import) {
    if (!import->archive) {
        return ff_import_refuse(import, "a 3MF file is a zip, and this one is not");
    }
    ff_3mf package = {import, FF_BUILDER(import)};
    ff_xml_document *links = ff_xml_open(import, import->file, "3MF", "Relationships");
    import->is_z_up = true;
    import->file.path = ""; // paths in a package start at its top
    const ff_3mf_part *root = links ? open_root(&package, ff_xml_root(links)) : NULL;
    bool done = root && add_build(&package, root);
    size_t cursor = 0;
    for (ff_3mf_part *part; (part = ff_map_next(&package.parts, &cursor));) {
        ff_xml_destroy(part->document);
        free(part->rows.runs.items);
        ff_map_free(&part->resources);
    }
    ff_xml_destroy(links);
    ff_map_free(&package.parts);
    free(package.slots.items);
    return ff_builder_finish(&package.builder, done);
}

static bool recognises(ff_bytes content) {
    enum { HEAD_SIZE = 256 };
    return ff_scan_holds(content, HEAD_SIZE, "<Relationships");
}

const ff_file_format ff_format_3mf = {.name = "3MF",
                                      .extensions = "3mf",
                                      .is_model = true,
                                      .recognises = recognises,
                                      .read = read_3mf};

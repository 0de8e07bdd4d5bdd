// Collada 1.4 and 1.5: the scene and its nodes.
#include <stdlib.h>

#include "server/importer/formats/builder/sides.h"
#include "server/importer/formats/collada/readers.h"
#include "server/importer/formats/formats.h"

enum { HEAD_SIZE = 4096 };

static bool recognises(ff_bytes content) {
    static const char wide[] = "<\0C\0O\0L\0L\0A\0D\0A";
    ff_bytes head = {content.data, FF_MIN(content.size, HEAD_SIZE)};
    if (ff_scan_holds(head, 2, "\xff\xfe") || ff_scan_holds(head, 2, "\xfe\xff")) {
        return memmem(head.data, head.size, wide, sizeof wide - 1) != NULL;
    }
    return ff_scan_holds(ff_scan_trim(ff_scan_skip_bom(head)), 1, "<") &&
           ff_scan_holds(head, HEAD_SIZE, "<COLLADA");
}

static bool add_top_node(ff_collada *file) {
    const ff_xml *asset = ff_xml_child(file->root, "asset");
    double unit = ff_xml_number(ff_xml_attribute(ff_xml_child(asset, "unit"), "meter"), 1);
    ff_bytes up = ff_scan_text(ff_xml_text(ff_xml_child(asset, "up_axis")));
    file->unit = unit > 0 && isfinite(unit) ? unit : 1;
    ff_affine matrix = ff_scan_equals(up, "Z_UP") ? (ff_affine){{{1, 0, 0}, {0, 0, 1}, {0, -1, 0}}}
                       : ff_scan_equals(up, "X_UP")
                           ? (ff_affine){{{0, -1, 0}, {1, 0, 0}, {0, 0, 1}}}
                           : FF_IDENTITY;
    ff_affine_append(&matrix, ff_affine_stretch(FF_VEC3(file->unit, file->unit, file->unit)));
    file->top_node = ff_builder_add_node(&file->builder, "", FF_NO_INDEX, &matrix);
    return file->top_node != FF_NO_INDEX;
}

static bool add_node(ff_collada *file, const ff_xml *element, ff_collada_placing parent) {
    if (parent.depth == FF_MOST_NODE_DEPTH) {
        return ff_import_refuse(file->import,
                                "a Collada node holds itself, or nodes lie over %d deep",
                                FF_MOST_NODE_DEPTH);
    }
    ff_affine matrix = FF_IDENTITY;
    ff_collada_step step;
    FF_XML_EACH(child, element, NULL) {
        if (ff_collada_read_step(child, &step)) {
            ff_affine_append(&matrix, ff_collada_step_matrix(&step));
        }
    }
    const char *name = ff_xml_attribute(element, "id");
    name = *name ? name : ff_xml_attribute(element, "sid");
    uint32_t node = ff_builder_add_node(
        &file->builder, *name ? name : ff_xml_attribute(element, "name"), parent.node, &matrix);
    uint32_t *number = node == FF_NO_INDEX ? NULL : FF_COLLADA_NEW(file, uint32_t, 1);
    ff_collada_placing *placing = number ? ff_array_push(&file->placings) : NULL;
    if (!placing) {
        return number && ff_fail_memory(file->import->error);
    }
    *placing = (ff_collada_placing){element, node, parent.depth + 1};
    *number = (uint32_t)file->placings.count - 1;
    const ff_xml *shown = ff_xml_find(ff_xml_child(element, "extra"), "visibility");
    file->import->nodes.items[node].invisible =
        ff_scan_is_among(ff_scan_text(ff_xml_text(shown)), "0 false");
    return ff_collada_recall(file, element) || ff_collada_remember(file, element, number);
}

// NULL, after a warning, if the file lacks it.
static const ff_xml *instanced(ff_collada *file, const ff_xml *instance, const char *name) {
    const ff_xml *element = ff_collada_follow(file, name, instance, "url");
    if (!element) {
        ff_import_warn(file->import, "the %s %s is not in the Collada file, so it is left out",
                       name, ff_xml_attribute(instance, "url"));
    }
    return element;
}

static bool add_children(ff_collada *file, ff_collada_placing parent) {
    bool done = true;
    FF_XML_EACH(child, parent.element, "node") {
        done = done && add_node(file, child, parent);
    }
    FF_XML_EACH(instance, parent.element, "instance_node") {
        const ff_xml *element = instanced(file, instance, "node");
        done = done && (!element || add_node(file, element, parent));
    }
    return done;
}

// Release 1.0.0 numbered the nodes that have no id, in the order of a walk in depth.
static bool add_former_names(ff_collada *file) {
    size_t count = file->placings.count;
    ff_model_node *nodes = file->import->nodes.items + file->top_node;
    size_t *unnamed =
        FF_COLLADA_NEW(file, size_t, count + 1); // in each subtree; then the next number
    bool *lacks_id = unnamed ? FF_COLLADA_NEW(file, bool, count + 1) : NULL;
    for (size_t at = count; lacks_id && at > 0; at--) {
        const ff_xml *element = file->placings.items[at - 1].element;
        lacks_id[at] = !*ff_xml_attribute(element, "id") && !*ff_xml_attribute(element, "sid");
        unnamed[at] += lacks_id[at];
        unnamed[nodes[at].parent - file->top_node] += unnamed[at];
    }
    for (size_t at = 0; lacks_id && at <= count; at++) {
        size_t *next = at ? &unnamed[nodes[at].parent - file->top_node] : &(size_t){0};
        size_t number = *next;
        *next += unnamed[at];
        unnamed[at] = number + lacks_id[at];
        if (lacks_id[at]) {
            nodes[at].former_name =
                ff_arena_printf(&file->import->arena, "$ColladaAutoName$_%zu", number);
        }
    }
    return lacks_id != NULL;
}

static bool add_content(ff_collada *file, const ff_xml *instance, uint32_t node) {
    if (ff_xml_is(instance, "instance_geometry") || ff_xml_is(instance, "instance_controller")) {
        return ff_collada_add_meshes(file, instance, node);
    }
    const ff_xml *camera =
        ff_xml_is(instance, "instance_camera") ? instanced(file, instance, "camera") : NULL;
    const ff_xml *light =
        ff_xml_is(instance, "instance_light") ? instanced(file, instance, "light") : NULL;
    return (!camera || ff_collada_add_camera(file, camera, node)) &&
           (!light || ff_collada_add_light(file, light, node));
}

static bool add_scene(ff_collada *file) {
    const ff_xml *choice = ff_xml_child(ff_xml_child(file->root, "scene"), "instance_visual_scene");
    const ff_xml *scene = ff_collada_follow(file, "visual_scene", choice, "url");
    scene = scene ? scene : ff_xml_find(file->root, "visual_scene");
    if (!scene) {
        return ff_import_refuse(file->import, "the Collada file has no <visual_scene>");
    }
    bool done =
        add_top_node(file) && add_children(file, (ff_collada_placing){scene, file->top_node});
    for (size_t at = 0; done && at < file->placings.count; at++) {
        done = add_children(file, file->placings.items[at]);
    }
    done = done && add_former_names(file);
    for (size_t at = 0; done && at < file->placings.count; at++) {
        FF_XML_EACH(child, file->placings.items[at].element, NULL) {
            done = done && (add_content(file, child, file->placings.items[at].node) ||
                            ff_import_excuse(file->import));
        }
    }
    return done;
}

static bool read_collada(ff_import *import) {
    ff_xml_document *document = ff_xml_open(import, import->file, "Collada", "COLLADA");
    if (!document) {
        return false;
    }
    ff_collada file = {import, FF_BUILDER(import), .root = ff_xml_root(document)};
    bool done = ff_collada_index(&file) && add_scene(&file) &&
                ff_builder_separate_sides(&file.builder) && ff_collada_add_animations(&file);
    free(file.placings.items);
    free(file.morphings.items);
    ff_map_free(&file.by_id);
    ff_map_free(&file.made);
    ff_arena_free(&file.scratch);
    ff_xml_destroy(document);
    return ff_builder_finish(&file.builder, done);
}

const ff_file_format ff_format_collada = {.name = "Collada",
                                          .extensions = "dae",
                                          .is_model = true,
                                          .recognises = recognises,
                                          .read = read_collada};

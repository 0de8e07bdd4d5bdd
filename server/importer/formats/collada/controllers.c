// Puts a geometry on a node, with the morph and the skin that it may have.
#include <stdlib.h>

#include "server/importer/formats/collada/readers.h"
#include "server/importer/formats/polygons/deform.h"

// A skin may refer to a morph, and either to a geometry.
typedef struct {
    const ff_xml *skin, *morph, *geometry;
} chain;

static const ff_collada_source *positions_of(ff_collada *file, const ff_xml *geometry) {
    const ff_xml *vertices = ff_xml_child(ff_xml_child(geometry, "mesh"), "vertices");
    return ff_collada_source_of(file, ff_collada_input(vertices, "POSITION"));
}

static const ff_xml *morph_input(const ff_xml *morph, const char *semantic) {
    return ff_collada_input(ff_xml_child(morph, "targets"), semantic);
}

static bool add_targets(ff_collada *file, chain links, ff_pieces *pieces) {
    const ff_collada_source *ids =
        ff_collada_source_of(file, morph_input(links.morph, "MORPH_TARGET"));
    const ff_collada_source *base = ids ? positions_of(file, links.geometry) : NULL;
    float *offsets = base ? FF_COLLADA_NEW(file, float, 3 * pieces->position_count) : NULL;
    bool done = offsets && ff_pieces_add_targets(file->import, pieces, ids->count);
    double base_share = ff_xml_has(links.morph, "method", "RELATIVE") ? 0 : 1;
    for (size_t at = 0; done && at < ids->count; at++) {
        ff_bytes id = ff_collada_word(ids, at);
        const ff_collada_source *target = positions_of(file, ff_collada_find(file, "geometry", id));
        if (target && target->count != base->count) {
            ff_import_warn(file->import,
                           "the morph target %.*s does not fit its mesh, so it moves nothing",
                           FF_SHOW(id));
            continue;
        }
        for (size_t vertex = 0; target && vertex < pieces->position_count; vertex++) {
            ff_vec3_store(ff_subtract(ff_collada_vector(target, vertex),
                                      ff_scale(ff_collada_vector(base, vertex), base_share)),
                          offsets + 3 * vertex);
        }
        done = target && ff_pieces_set_target(file->import, pieces, at, offsets, NULL);
    }
    return done;
}

static const ff_collada_source *joint_source(ff_collada *file, const ff_xml *skin,
                                             const char *semantic) {
    return ff_collada_source_of(file, ff_collada_input(ff_xml_child(skin, "joints"), semantic));
}

// Joint -1 is the bind shape itself, which comes after the skin's own joints.
static bool add_weights(ff_collada *file, const ff_xml *skin, ff_pieces *pieces) {
    const ff_xml *list = ff_xml_child(skin, "vertex_weights");
    const ff_xml *weight_input = ff_collada_input(list, "WEIGHT");
    const ff_collada_source *joints = joint_source(file, skin, "JOINT");
    const ff_collada_source *weights = joints ? ff_collada_source_of(file, weight_input) : NULL;
    bool weight_first = ff_xml_index_at(weight_input, "offset") == 0;
    ff_bytes sizes = ff_scan_trim(ff_scan_text(ff_xml_text(ff_xml_child(list, "vcount"))));
    ff_bytes rest = ff_scan_trim(ff_scan_text(ff_xml_text(ff_xml_child(list, "v"))));
    FF_ARRAY(ff_pull) pulls = {0};
    bool done = weights != NULL;
    for (uint32_t vertex = 0; done && sizes.size > 0; vertex++) {
        uint32_t left = ff_xml_index(ff_scan_word(&sizes));
        for (; done && left > 0 && rest.size > 0; left--) {
            uint32_t indices[2];
            indices[weight_first] = ff_xml_index(ff_scan_word(&rest));
            indices[!weight_first] = ff_xml_index(ff_scan_word(&rest));
            ff_pull *pull = ff_array_push(&pulls);
            if (pull) {
                *pull = (ff_pull){vertex, (uint32_t)FF_MIN(indices[0], joints->count),
                                  (float)ff_collada_number(weights, indices[1], 0)};
            }
            done = pull || ff_fail_memory(file->import->error);
        }
        done = done &&
               (left == 0 ||
                ff_import_refuse(file->import, "the weights of the Collada skin %s are cut short",
                                 ff_xml_attribute(ff_xml_parent(skin), "id")) ||
                ff_import_excuse(file->import));
    }
    done =
        done && ff_pieces_add_skin(file->import, pieces, pulls.items, pulls.count, joints->count);
    free(pulls.items);
    return done;
}

// From each value of an attribute to the first placed <node> from `top` down that has it.
static bool list_nodes(ff_collada *file, const ff_xml *top, const char *attribute, ff_map *nodes) {
    for (const ff_xml *at = top; at; at = ff_xml_walk(top, at)) {
        const char *name = ff_xml_attribute(at, attribute);
        void *placing = *name && ff_xml_is(at, "node") ? ff_collada_recall(file, at) : NULL;
        if (placing && !ff_map_get(nodes, FF_KEY(name)) &&
            !ff_map_put(nodes, FF_KEY(name), placing)) {
            return ff_fail_memory(file->import->error);
        }
    }
    return true;
}

// Joints go by their `sid` within the instance's skeletons. Exporters also use ids and names, and
// leave the skeleton out.
static bool list_joints(ff_collada *file, const ff_xml *instance, const ff_collada_source *names,
                        ff_map *nodes) {
    static const char *const attributes[] = {"sid", "id", "name"};
    bool done = true;
    FF_XML_EACH(skeleton, instance, "skeleton") {
        const ff_xml *top = ff_collada_find(file, "node", ff_scan_text(ff_xml_text(skeleton)));
        done = done && list_nodes(file, top, "sid", nodes);
    }
    size_t tried = 0;
    for (size_t at = 0; done && at < names->count; at++) {
        ff_bytes name = ff_collada_word(names, at);
        while (done && tried < FF_COUNT(attributes) && !ff_map_get(nodes, name.data, name.size)) {
            done = list_nodes(file, file->root, attributes[tried++], nodes);
        }
    }
    return done;
}

static bool add_skin(ff_collada *file, const ff_xml *instance, const ff_xml *skin, uint32_t node) {
    const ff_collada_source *names = joint_source(file, skin, "JOINT");
    const ff_collada_source *binds = names ? joint_source(file, skin, "INV_BIND_MATRIX") : NULL;
    size_t count = binds ? names->count + 1 : 0;
    uint32_t *joints = binds ? FF_IMPORT_NEW(file->import, uint32_t, count) : NULL;
    ff_affine *inverse_bind = joints ? FF_IMPORT_NEW(file->import, ff_affine, count) : NULL;
    ff_map nodes = {0};
    bool done = inverse_bind && list_joints(file, instance, names, &nodes);
    double shape[FF_COLLADA_STEP_SIZE] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    ff_xml_numbers(ff_xml_text(ff_xml_child(skin, "bind_shape_matrix")), shape, FF_COUNT(shape));
    for (size_t at = 0; done && at < count; at++) {
        ff_bytes name = ff_collada_word(names, at);
        const uint32_t *placing = ff_map_get(&nodes, name.data, name.size);
        bool has_bind = binds->numbers && at < binds->count && binds->stride == FF_COUNT(shape);
        joints[at] = placing ? file->placings.items[*placing].node : file->top_node;
        inverse_bind[at] = placing && has_bind
                               ? ff_collada_matrix(binds->numbers + at * binds->stride)
                               : FF_IDENTITY;
        ff_affine_append(&inverse_bind[at], ff_collada_matrix(shape));
        if (!placing && at < names->count) {
            ff_import_warn(file->import, "the joint %.*s is not in the scene, so it stays as bound",
                           FF_SHOW(name));
        }
    }
    ff_map_free(&nodes);
    return done && ff_builder_add_skin(&file->builder, node,
                                       (ff_skin){{joints, count}, {inverse_bind, count}});
}

static bool add_morph(ff_collada *file, const ff_xml *morph, uint32_t node) {
    const ff_xml *input = morph_input(morph, "MORPH_WEIGHT");
    const ff_collada_source *values = ff_collada_source_of(file, input);
    ff_collada_morphing *added = values ? ff_array_push(&file->morphings) : NULL;
    if (!added) {
        return values && ff_fail_memory(file->import->error);
    }
    *added = (ff_collada_morphing){ff_collada_follow(file, "source", input, "source"), node};
    ff_floats weights = file->import->nodes.items[node].weights;
    for (size_t at = 0; at < weights.count; at++) {
        float weight = (float)ff_collada_number(values, at, 0);
        ((float *)weights.items)[at] = isfinite(weight) ? weight : 0;
    }
    return true;
}

static chain follow_chain(ff_collada *file, const ff_xml *instance) {
    if (ff_xml_is(instance, "instance_geometry")) {
        return (chain){.geometry = ff_collada_follow(file, "geometry", instance, "url")};
    }
    const ff_xml *controller = ff_collada_follow(file, "controller", instance, "url");
    chain links = {ff_xml_child(controller, "skin")};
    links.morph = ff_xml_child(
        links.skin ? ff_collada_follow(file, "controller", links.skin, "source") : controller,
        "morph");
    links.geometry =
        ff_collada_follow(file, "geometry", links.morph ? links.morph : links.skin, "source");
    return links;
}

static const ff_collada_geometry *read_chain(ff_collada *file, chain links) {
    const ff_xml *head = links.skin ? links.skin : links.morph ? links.morph : links.geometry;
    ff_collada_geometry *geometry = ff_collada_recall(file, head);
    if (geometry) {
        return geometry;
    }
    geometry = FF_COLLADA_NEW(file, ff_collada_geometry, 1);
    bool done = geometry && ff_collada_remember(file, head, geometry) &&
                ff_collada_read_geometry(file, links.geometry, head != links.geometry, geometry) &&
                (!links.morph || add_targets(file, links, &geometry->pieces)) &&
                (!links.skin || add_weights(file, links.skin, &geometry->pieces));
    if (geometry && !done) {
        geometry->pieces.count = 0; // for its other instances
    }
    return done ? geometry : NULL;
}

bool ff_collada_add_meshes(ff_collada *file, const ff_xml *instance, uint32_t node) {
    chain links = follow_chain(file, instance);
    if (!links.geometry) {
        ff_import_warn(file->import, "the geometry of %s is not in the Collada file",
                       ff_xml_attribute(instance, "url"));
        return true;
    }
    const ff_collada_geometry *geometry = read_chain(file, links);
    if (!geometry || geometry->pieces.count == 0) {
        return geometry != NULL;
    }
    ff_phong_use *uses = FF_COLLADA_NEW(file, ff_phong_use, geometry->slot_count);
    bool done = uses != NULL;
    for (size_t at = 0; done && at < geometry->slot_count; at++) {
        done = ff_collada_bind_material(file, instance, &geometry->slots[at], &uses[at]);
    }
    node =
        done ? ff_builder_place(&file->builder, node, geometry->pieces, uses, geometry->slot_count)
             : FF_NO_INDEX;
    return node != FF_NO_INDEX && (!links.morph || add_morph(file, links.morph, node)) &&
           (!links.skin || add_skin(file, instance, links.skin, node));
}

// Puts a geometry on a model's node, with its skin and its blend shapes.
#include <stdlib.h>

#include "server/importer/formats/fbx/readers.h"
#include "server/importer/formats/polygons/deform.h"

static bool is_cluster(const ff_fbx_link *link) {
    return ff_fbx_is(link->source, "Deformer", "Cluster");
}

// Each cluster is a joint.
static bool add_weights(ff_fbx *file, ff_fbx_geometry *geometry) {
    ff_import *import = file->import;
    FF_ARRAY(ff_pull) pulls = {0};
    ff_arena scratch = {0};
    uint32_t joint = 0;
    bool done = true;
    FF_FBX_SOURCES(link, geometry->skin) {
        ff_fbx_numbers indices = {0};
        ff_fbx_numbers weights = {0};
        if (done && is_cluster(link)) {
            done = ff_fbx_array(import, &scratch, link->source->record, "Indexes", &indices) &&
                   ff_fbx_array(import, &scratch, link->source->record, "Weights", &weights) &&
                   (ff_array_reserve(&pulls, pulls.count + weights.count) ||
                    ff_fail_memory(import->error));
        }
        for (size_t at = 0; done && at < weights.count; at++) {
            pulls.items[pulls.count++] =
                (ff_pull){ff_fbx_index(indices, at), joint, (float)weights.items[at]};
        }
        joint += is_cluster(link);
    }
    if (ff_scan_equals(ff_fbx_child_text(geometry->skin->record, "SkinningType"),
                       "DualQuaternion")) {
        ff_import_warn(import, "a skin of dual quaternions is blended linearly");
    }
    done = done && ff_pieces_add_skin(import, &geometry->pieces, pulls.items, pulls.count, joint);
    free(pulls.items);
    ff_arena_free(&scratch);
    return done;
}

// A shape lists only the positions that it moves. `*offsets` is NULL if it has no such array.
static bool spread_offsets(ff_import *import, ff_arena *arena, const ff_fbx_record *shape,
                           const char *name, size_t count, float **offsets) {
    ff_fbx_numbers indices;
    ff_fbx_numbers values;
    if (!ff_fbx_array(import, arena, shape, "Indexes", &indices) ||
        !ff_fbx_array(import, arena, shape, name, &values)) {
        return false;
    }
    *offsets = values.count ? FF_NEW(arena, float, 3 * count) : NULL;
    for (size_t at = 0; *offsets && at < values.count; at++) {
        size_t index = ff_fbx_index(indices, at / 3);
        if (index < count) {
            (*offsets)[3 * index + at % 3] = (float)values.items[at];
        }
    }
    return *offsets || !values.count || ff_fail_memory(import->error);
}

// A channel's last shape is its full one.
static bool set_target(ff_fbx *file, ff_fbx_geometry *geometry, size_t index) {
    ff_import *import = file->import;
    const ff_fbx_object *channel = geometry->channels[index];
    const ff_fbx_record *shape = NULL;
    FF_FBX_SOURCES(link, channel) {
        if (ff_fbx_is(link->source, "Geometry", "Shape")) {
            if (shape) {
                ff_import_warn(import, "the blend shape \"%s\" goes without its shapes in between",
                               channel->name);
            }
            shape = link->source->record;
        }
    }
    ff_arena scratch = {0};
    size_t count = geometry->pieces.position_count;
    float *positions;
    float *normals;
    bool done = spread_offsets(import, &scratch, shape, "Vertices", count, &positions) &&
                spread_offsets(import, &scratch, shape, "Normals", count, &normals) &&
                ff_pieces_set_target(import, &geometry->pieces, index, positions, normals);
    ff_arena_free(&scratch);
    return done;
}

// With no `channels`, only counts them.
static size_t list_channels(const ff_fbx_object *object, ff_fbx_object **channels) {
    size_t count = 0;
    FF_FBX_SOURCES(deformer, object) {
        const ff_fbx_object *blend =
            ff_fbx_is(deformer->source, "Deformer", "BlendShape") ? deformer->source : NULL;
        FF_FBX_SOURCES(link, blend) {
            bool is_channel = ff_fbx_is(link->source, "Deformer", "BlendShapeChannel");
            if (is_channel && channels) {
                channels[count] = link->source;
            }
            count += is_channel;
        }
    }
    return count;
}

static const ff_fbx_geometry *read_geometry(ff_fbx *file, ff_fbx_object *object) {
    if (object->made) {
        return object->made;
    }
    size_t count = list_channels(object, NULL);
    ff_fbx_geometry *geometry = FF_FBX_NEW(file, ff_fbx_geometry, 1);
    ff_fbx_object **channels = geometry ? FF_FBX_NEW(file, ff_fbx_object *, count) : NULL;
    if (!channels) {
        return NULL;
    }
    const ff_fbx_object *skin = ff_fbx_source(object, "Deformer", "Skin");
    *geometry = (ff_fbx_geometry){.skin = ff_fbx_source(skin, "Deformer", "Cluster") ? skin : NULL,
                                  .channels = channels,
                                  .channel_count = list_channels(object, channels)};
    if (ff_fbx_count_sources(object, "Deformer", "Skin") > 1 ||
        ff_fbx_source(object, "Deformer", "VertexCacheDeformer")) {
        ff_import_warn(file->import,
                       "the FBX geometry \"%s\" follows only one skin and its blend shapes",
                       object->name);
    }
    bool done = ff_fbx_read_polygons(file, object, geometry->skin || count, geometry) &&
                (!geometry->skin || add_weights(file, geometry)) &&
                ff_pieces_add_targets(file->import, &geometry->pieces, count);
    for (size_t at = 0; done && at < count; at++) {
        done = set_target(file, geometry, at);
    }
    geometry->pieces.count = done ? geometry->pieces.count : 0; // for its other models
    object->made = geometry;
    return done ? geometry : NULL;
}

// A cluster's Transform leads from the mesh's model to the joint, as they were bound. A joint that
// the scene lacks, and the last one, move with the mesh's model.
static bool add_skin(ff_fbx *file, const ff_fbx_model *model, const ff_fbx_object *skin,
                     uint32_t node) {
    ff_import *import = file->import;
    size_t count = ff_fbx_count_sources(skin, "Deformer", "Cluster") + 1;
    uint32_t *joints = FF_IMPORT_NEW(import, uint32_t, count);
    ff_affine *binds = joints ? FF_IMPORT_NEW(import, ff_affine, count) : NULL;
    if (!binds) {
        return false;
    }
    const ff_affine geometric = ff_fbx_model_geometric(model);
    for (size_t at = 0; at < count; at++) {
        joints[at] = model->node;
        binds[at] = geometric;
    }
    size_t joint = 0;
    FF_FBX_SOURCES(link, skin) {
        const ff_fbx_object *bone =
            is_cluster(link) ? ff_fbx_source(link->source, "Model", NULL) : NULL;
        ff_fbx_numbers columns = {0};
        if (bone &&
            !ff_fbx_array(import, &file->scratch, link->source->record, "Transform", &columns)) {
            return false;
        }
        if (bone && bone->made && columns.count == 16) {
            for (size_t at = 0; at < 12; at++) {
                binds[joint].rows[at % 3][at / 3] = columns.items[at / 3 * 4 + at % 3];
            }
            ff_affine_append(&binds[joint], geometric);
            joints[joint] = ((const ff_fbx_model *)bone->made)->node;
        } else if (is_cluster(link) && ff_fbx_child(link->source->record, "Weights")) {
            ff_import_warn(import, "a joint of \"%s\" is not in the scene, so it stays as bound",
                           model->name);
        }
        joint += is_cluster(link);
    }
    return ff_builder_add_skin(&file->builder, node, (ff_skin){{joints, count}, {binds, count}});
}

// It must not reach the node's children, so it is the node's one instance.
static bool add_geometric(ff_fbx *file, const ff_fbx_model *model, uint32_t node) {
    const ff_affine geometric = ff_fbx_model_geometric(model);
    if (ff_affine_equals(&geometric, &FF_IDENTITY)) {
        return true;
    }
    if (!ff_affine_is_finite(&geometric)) {
        return ff_import_refuse(file->import, "the transform of \"%s\" is not finite", model->name);
    }
    ff_model_node *holder = &file->import->nodes.items[node];
    holder->instances.items = ff_arena_copy(&file->import->arena, &geometric, sizeof geometric);
    holder->instances.count = holder->instances.items != NULL;
    return holder->instances.items || ff_fail_memory(file->import->error);
}

static bool add_morphing(ff_fbx *file, const ff_fbx_geometry *geometry, uint32_t node) {
    ff_fbx_morphing *added = ff_array_push(&file->morphings);
    if (!added) {
        return ff_fail_memory(file->import->error);
    }
    *added = (ff_fbx_morphing){node, geometry->channels};
    for (size_t at = 0; at < geometry->channel_count; at++) {
        const ff_fbx_object *channel = geometry->channels[at];
        double percent = ff_fbx_number(ff_fbx_child(channel->record, "DeformPercent"), 0, 0);
        float weight = (float)(ff_fbx_scalar(channel, "DeformPercent", percent) / 100);
        ((float *)file->import->nodes.items[node].weights.items)[at] =
            isfinite(weight) ? weight : 0;
    }
    return true;
}

bool ff_fbx_add_meshes(ff_fbx *file, const ff_fbx_model *model, ff_fbx_object *object) {
    const ff_fbx_geometry *geometry = read_geometry(file, object);
    if (!geometry || geometry->pieces.count == 0) {
        return geometry != NULL;
    }
    ff_phong_use *uses =
        FF_FBX_NEW(file, ff_phong_use, ff_fbx_count_sources(model->object, "Material", NULL));
    size_t count = 0;
    bool done = uses != NULL;
    FF_FBX_SOURCES(link, model->object) {
        done = done && (!ff_fbx_is(link->source, "Material", NULL) ||
                        ff_fbx_use_material(file, link->source, geometry, &uses[count++]));
    }
    uint32_t node =
        done ? ff_builder_place(&file->builder, model->node, geometry->pieces, uses, count)
             : FF_NO_INDEX;
    return node != FF_NO_INDEX &&
           (!geometry->channel_count || add_morphing(file, geometry, node)) &&
           (geometry->skin ? add_skin(file, model, geometry->skin, node)
                           : add_geometric(file, model, node));
}

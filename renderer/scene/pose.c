#include "renderer/scene/pose.h"

#include <stdlib.h>
#include <string.h>

#include "renderer/scene/animation.h"
#include "renderer/scene/joints.h"

ff_affine ff_placement_matrix(const ff_placement *placement) {
    return placement->matrix
               ? *placement->matrix
               : ff_affine_compose(placement->position, placement->rotation, placement->scale);
}

static bool animate_weights(const ff_channel *channel, double time, ff_posed_node *posed,
                            ff_arena *arena) {
    size_t count = ff_channel_width(channel);
    double *values = FF_NEW(arena, double, count);
    float *weights = FF_NEW(arena, float, count);
    if (!values || !weights) {
        return false;
    }
    ff_channel_sample(channel, time, values);
    for (size_t at = 0; at < count; at++) {
        weights[at] = (float)values[at];
    }
    posed->weights = (ff_floats){weights, count};
    return true;
}

static bool animate(const ff_pack *model, const ff_animation_desc *desc, ff_placement *placements,
                    ff_posed_node *posed, ff_arena *arena, ff_error *error) {
    const ff_animation *animation = ff_find_animation(model, desc, error);
    if (!animation) {
        return false;
    }
    for (size_t at = 0; at < animation->channels.count; at++) {
        const ff_channel *channel = &animation->channels.items[at];
        ff_placement *placement = &placements[channel->node];
        if (channel->path == FF_PATH_VISIBILITY) {
            double visible;
            ff_channel_sample(channel, desc->time, &visible);
            posed[channel->node].visible = visible != 0;
        } else if (channel->path != FF_PATH_WEIGHTS) {
            double *targets[] = {placement->position.at, placement->rotation, placement->scale.at};
            ff_channel_sample(channel, desc->time, targets[channel->path]);
            placement->matrix = NULL;
        } else if (!animate_weights(channel, desc->time, &posed[channel->node], arena)) {
            return ff_fail_memory(error);
        }
    }
    return true;
}

void ff_placement_override(ff_placement *placement, const ff_placement *given) {
    if (given->matrix || given->has_position || given->has_rotation || given->has_scale) {
        placement->matrix = given->matrix;
    }
    if (given->has_position) {
        placement->position = given->position;
    }
    if (given->has_rotation) {
        memcpy(placement->rotation, given->rotation, sizeof given->rotation);
    }
    if (given->has_scale) {
        placement->scale = given->scale;
    }
}

static void override_looks(ff_posed_node *posed, uint32_t index, const ff_part *part) {
    if (part->id.given) {
        posed->id = part->id;
        posed->id_part = index;
    }
    if (part->class_id.given) {
        posed->class_id = part->class_id;
    }
    if (part->material.name || part->material.desc) {
        posed->material_part = part;
    }
    if (part->weights.items) {
        posed->weights = part->weights;
    }
}

static int compare_part(const void *name, const void *part) {
    return strcmp(name, ((const ff_part *)part)->name);
}

static const ff_part *find_part(const ff_node *node, const char *name) {
    return node->parts.count ? bsearch(name, node->parts.items, node->parts.count,
                                       sizeof *node->parts.items, compare_part)
                             : NULL;
}

static bool pose_hierarchy(const ff_pack *model, const ff_node *node, ff_placement *placements,
                           ff_posed_node *posed, ff_arena *arena, ff_error *error) {
    bool *found = FF_NEW(arena, bool, node->parts.count);
    if (!found) {
        return ff_fail_memory(error);
    }
    const double *travels = ff_joint_travels(model, node, arena, error);
    if (!travels) {
        return false;
    }
    size_t joint = 0;
    ff_posed_node root = {.to_model = FF_IDENTITY, .visible = true};
    for (uint32_t at = 0; at < model->nodes.count; at++) {
        const ff_model_node *source = &model->nodes.items[at];
        const ff_posed_node *parent =
            source->parent == FF_NO_INDEX ? &root : &posed[source->parent];
        ff_floats weights = posed[at].weights;
        bool visible = posed[at].visible;
        posed[at] = *parent;
        posed[at].weights = weights;
        posed[at].name = *source->name ? source->name : parent->name;
        const ff_part *part = find_part(node, source->name);
        if (part) {
            visible = part->visible == FF_YES || (visible && part->visible != FF_NO);
            found[part - node->parts.items] = true;
            ff_placement_override(&placements[at], &part->placement);
            override_looks(&posed[at], at, part);
        }
        posed[at].visible &= visible;
        ff_affine local = ff_placement_matrix(&placements[at]);
        for (; joint < model->joints.count && model->joints.items[joint].node == at; joint++) {
            ff_affine motion = ff_joint_motion(&model->joints.items[joint], travels[joint]);
            local = ff_affine_multiply(&local, &motion);
        }
        posed[at].to_model = ff_affine_multiply(&parent->to_model, &local);
    }
    for (size_t at = 0; at < node->parts.count; at++) {
        if (!found[at]) {
            const char *name = node->parts.items[at].name;
            ff_error_set(error, FF_ERR_UNKNOWN_REFERENCE, "the model has no part \"%s\"", name);
            ff_error_prefix(error, "%s", name);
            return ff_fail_within(error, "parts");
        }
    }
    return true;
}

const ff_posed_node *ff_model_pose(const ff_pack *model, const ff_node *node, ff_arena *arena,
                                   ff_error *error) {
    ff_posed_node *posed = FF_NEW(arena, ff_posed_node, model->nodes.count);
    ff_placement *placements = FF_NEW(arena, ff_placement, model->nodes.count);
    if (!posed || !placements) {
        (void)ff_fail_memory(error);
        return NULL;
    }
    for (size_t at = 0; at < model->nodes.count; at++) {
        const ff_model_node *source = &model->nodes.items[at];
        placements[at] = (ff_placement){.position = source->position,
                                        .scale = source->scale,
                                        .matrix = source->has_matrix ? &source->matrix : NULL};
        memcpy(placements[at].rotation, source->rotation, sizeof source->rotation);
        posed[at].weights = source->weights;
        posed[at].visible = !source->invisible;
    }
    if (node->animation && !animate(model, node->animation, placements, posed, arena, error)) {
        return NULL;
    }
    return pose_hierarchy(model, node, placements, posed, arena, error) ? posed : NULL;
}

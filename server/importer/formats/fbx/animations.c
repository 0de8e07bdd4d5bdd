// Each stack of layers is an animation.
#include <stdlib.h>

#include "server/importer/formats/builder/motion.h"
#include "server/importer/formats/fbx/readers.h"

static const double ticks_a_second = 46186158000;

// A key's flags. Some bits mean one thing for a step, and another for a cubic.
enum {
    STEPS = 0x2,
    IS_CUBIC = 0x8,
    STEPS_AT_ONCE = 0x100,
    HAS_AUTOMATIC_SLOPES = 0x100,
    FIRST_WEIGHT_GIVEN = 0x1000000
};

enum { TIMES, VALUES, FLAGS, DATA, REPEATS, ARRAYS };
// Each set of flags comes with two slopes, a word of two weights, and a word of velocities.
enum { OUT_SLOPE, NEXT_SLOPE, WEIGHTS, DATA_WIDTH = 4 };

// Text files print these floats' bits as integers.
static uint32_t word_at(const ff_fbx *file, ff_fbx_numbers data, size_t at) {
    double number = at < data.count ? data.items[at] : 0;
    if (!ff_fbx_is_binary(file->import->file.bytes) && number == floor(number) &&
        fabs(number) <= UINT32_MAX) {
        return (uint32_t)(int64_t)number;
    }
    uint32_t word;
    memcpy(&word, &(float){(float)number}, sizeof word);
    return word;
}

// Level at the ends and where the curve turns back.
static double automatic_slope(const ff_key *keys, size_t count, size_t at) {
    if (at == 0 || at + 1 == count ||
        (keys[at].value - keys[at - 1].value) * (keys[at + 1].value - keys[at].value) <= 0) {
        return 0;
    }
    return (keys[at + 1].value - keys[at - 1].value) / (keys[at + 1].time - keys[at - 1].time);
}

// `words` are the key's data.
static void set_handles(ff_key *keys, size_t count, size_t at, uint32_t flags,
                        const uint32_t *words) {
    const double whole_weight = 9999;
    float slopes[2];
    memcpy(slopes, words, sizeof slopes);
    bool automatic = flags & HAS_AUTOMATIC_SLOPES && slopes[0] == 0 && slopes[1] == 0;
    double span = keys[at + 1].time - keys[at].time;
    for (size_t side = 0; side < 2; side++) {
        double *handle = side ? keys[at + 1].in : keys[at].out;
        double weight = flags & FIRST_WEIGHT_GIVEN << side
                            ? (uint16_t)(words[WEIGHTS] >> 16 * side) / whole_weight
                            : 1.0 / 3;
        handle[0] = weight * (side ? -span : span);
        handle[1] =
            handle[0] * (automatic ? automatic_slope(keys, count, at + side) : slopes[side]);
    }
}

// Keys without flags are joined by straight lines.
static void shape_keys(const ff_fbx *file, const ff_fbx_numbers *arrays, ff_key *keys,
                       size_t count) {
    size_t at = 0;
    for (size_t set = 0; set < arrays[FLAGS].count; set++) {
        uint32_t flags = ff_fbx_index(arrays[FLAGS], set);
        const uint32_t words[] = {word_at(file, arrays[DATA], DATA_WIDTH * set + OUT_SLOPE),
                                  word_at(file, arrays[DATA], DATA_WIDTH * set + NEXT_SLOPE),
                                  word_at(file, arrays[DATA], DATA_WIDTH * set + WEIGHTS)};
        for (uint32_t left = ff_fbx_index(arrays[REPEATS], set); left > 0 && at + 1 < count;
             left--, at++) {
            if (flags & STEPS && flags & STEPS_AT_ONCE) {
                // It leaves its own value within the first instant.
                keys[at].next = FF_KEYS_STEP;
                keys[at].value = keys[at + 1].value;
            } else if (flags & STEPS) {
                keys[at].next = FF_KEYS_STEP;
            } else if (flags & IS_CUBIC) {
                keys[at].next = FF_KEYS_CUBIC;
                set_handles(keys, count, at, flags, words);
            }
        }
    }
}

// A component of a curve node with no curve has the node's own value, if that gives one.
static bool read_curve(ff_fbx *file, const ff_fbx_object *node, const char *component,
                       ff_curve *curve) {
    static const char *const names[ARRAYS] = {"KeyTime", "KeyValueFloat", "KeyAttrFlags",
                                              "KeyAttrDataFloat", "KeyAttrRefCount"};
    const ff_fbx_object *object = ff_fbx_source_at(node, component);
    ff_arena scratch = {0};
    ff_fbx_numbers arrays[ARRAYS] = {0};
    bool done = true;
    for (int at = 0; done && object && at < ARRAYS; at++) {
        done = ff_fbx_array(file->import, &scratch, object->record, names[at], &arrays[at]);
    }
    size_t count = FF_MIN(arrays[TIMES].count, arrays[VALUES].count);
    ff_key *keys = done ? FF_FBX_NEW(file, ff_key, count + 1) : NULL;
    if (keys) {
        keys->value =
            ff_fbx_scalar(&(ff_fbx_object){.properties = node->properties}, component, NAN);
        for (size_t at = 0; at < count; at++) {
            keys[at] = (ff_key){arrays[TIMES].items[at] / ticks_a_second, arrays[VALUES].items[at]};
        }
        shape_keys(file, arrays, keys, count);
        *curve = ff_curve_of(keys, FF_MAX(count, 1));
    }
    ff_arena_free(&scratch);
    return keys != NULL;
}

// Exporters key every property, so only one that changes is missed.
static bool warn_if_moving(ff_fbx *file, const ff_fbx_link *use) {
    FF_FBX_SOURCES(link, use->source) {
        const char *component = ff_fbx_keep(file, link->property);
        ff_curve curve;
        if (!component || !read_curve(file, use->source, component, &curve)) {
            return false;
        }
        if (!ff_curve_is_level(curve)) {
            ff_import_warn(file->import, "the animation of the property %.*s is left out",
                           FF_SHOW(use->property));
        }
    }
    return true;
}

// `use` leads from a curve node to the property that it drives.
static bool bind_curves(ff_fbx *file, const ff_fbx_link *use) {
    static const char *const components[] = {"d|X", "d|Y", "d|Z"};
    ff_fbx_object *owner = use->owner;
    if (ff_fbx_is(owner, "Deformer", "BlendShapeChannel") &&
        ff_scan_equals(use->property, "DeformPercent")) {
        owner->made = FF_FBX_NEW(file, ff_curve, 1);
        return owner->made && read_curve(file, use->source, "d|DeformPercent", owner->made);
    }
    ff_fbx_model *model = ff_fbx_is(owner, "Model", NULL) ? owner->made : NULL;
    if (model && ff_scan_equals(use->property, "Visibility")) {
        return read_curve(file, use->source, "d|Visibility", &model->curves[FF_FBX_VISIBILITY]);
    }
    for (int vector = 0; model && vector < FF_FBX_VECTORS; vector++) {
        if (ff_scan_equals(use->property, ff_fbx_vector_names[vector])) {
            bool done = true;
            for (int axis = 0; done && axis < 3; axis++) {
                done = read_curve(file, use->source, components[axis],
                                  &model->curves[3 * vector + axis]);
            }
            return done;
        }
    }
    // A blend shape's curve is also connected to a property of its geometry.
    return ff_fbx_is(owner, "Geometry", NULL) || warn_if_moving(file, use);
}

static void clear_curves(ff_fbx *file) {
    for (size_t at = 0; at < file->models.count; at++) {
        memset(file->models.items[at]->curves, 0, FF_FBX_CURVES * sizeof(ff_curve));
    }
    for (size_t at = 0; at < file->morphings.count; at++) {
        const ff_fbx_morphing *morphing = &file->morphings.items[at];
        for (size_t weight = 0; weight < file->import->nodes.items[morphing->node].weights.count;
             weight++) {
            morphing->channels[weight]->made = NULL;
        }
    }
}

static bool bind_stack(ff_fbx *file, const ff_fbx_object *stack) {
    const ff_fbx_object *base = NULL;
    FF_FBX_SOURCES(layer, stack) {
        bool has_curves = ff_fbx_source(layer->source, "AnimationCurveNode", NULL) != NULL;
        if (has_curves && base) {
            ff_import_warn(file->import, "the animation \"%s\" has only its first layer",
                           stack->name);
        }
        base = has_curves && !base ? layer->source : base;
    }
    clear_curves(file);
    bool done = true;
    FF_FBX_SOURCES(link, base) {
        for (const ff_fbx_link *use = link->source->owners; done && use; use = use->next_owner) {
            done = use->property.size == 0 || bind_curves(file, use);
        }
    }
    return done;
}

typedef struct {
    const ff_fbx_model *model;
    ff_vec3 up;
    FF_ARRAY(ff_curve) curves;
} model_motion;

static ff_affine transform_at(const void *context, double time) {
    const model_motion *motion = context;
    return ff_fbx_model_transform(motion->model, motion->up, time);
}

static bool list_curves(model_motion *motion, const ff_fbx_model *model, size_t first) {
    if (!ff_array_reserve(&motion->curves, motion->curves.count + FF_FBX_VISIBILITY)) {
        return false;
    }
    for (size_t at = first; at < FF_FBX_VISIBILITY; at++) {
        motion->curves.items[motion->curves.count++] = model->curves[at];
    }
    return true;
}

// Its transform may also depend on its ancestors' scales, or on all that moves it and its target.
static bool move_model(ff_fbx *file, const ff_fbx_model *model, ff_span span) {
    model_motion own = {model, file->up};
    bool done = list_curves(&own, model, 0);
    bool inherits = model->inheritance != FF_FBX_SCALE_AS_MATRIX;
    for (const ff_fbx_model *above = model->parent; done && above && (inherits || model->target);
         above = above->parent) {
        done = list_curves(&own, above, model->target ? 0 : 3 * FF_FBX_SCALING);
        inherits &= above->scale_moves;
    }
    for (const ff_fbx_model *above = model->target; done && above; above = above->parent) {
        done = list_curves(&own, above, 0);
    }
    ff_motion motion = {
        model->node,    span, own.curves.items, own.curves.count, .transform_at = transform_at,
        .context = &own};
    done = done ? ff_builder_move(&file->builder, &motion) : ff_fail_memory(file->import->error);
    free(own.curves.items);
    return done;
}

static bool morph_node(ff_fbx *file, const ff_fbx_morphing *morphing, ff_span span) {
    const double percent = 0.01;
    size_t count = file->import->nodes.items[morphing->node].weights.count;
    ff_curve *curves = FF_FBX_NEW(file, ff_curve, count);
    for (size_t at = 0; curves && at < count; at++) {
        const ff_curve *made = morphing->channels[at]->made;
        curves[at] = made ? *made : curves[at];
    }
    return curves && ff_builder_morph(&file->builder, morphing->node, span, curves, percent);
}

static bool add_stack(ff_fbx *file, const ff_fbx_object *stack) {
    double start = ff_fbx_scalar(stack, "LocalStart", 0) / ticks_a_second;
    double end = ff_fbx_scalar(stack, "LocalStop", 0) / ticks_a_second;
    ff_span span = end > start && isfinite(start) ? (ff_span){start, end} : (ff_span){0, INFINITY};
    bool done = bind_stack(file, stack);
    for (size_t at = 0; at < file->models.count; at++) {
        ff_fbx_model_settle(file->models.items[at]);
    }
    for (size_t at = 0; done && at < file->models.count; at++) {
        const ff_fbx_model *model = file->models.items[at];
        done = move_model(file, model, span) &&
               ff_builder_show(&file->builder, model->node, span, model->curves[FF_FBX_VISIBILITY]);
    }
    for (size_t at = 0; done && at < file->morphings.count; at++) {
        done = morph_node(file, &file->morphings.items[at], span);
    }
    return done && ff_builder_end_animation(&file->builder, stack->name);
}

bool ff_fbx_add_animations(ff_fbx *file) {
    bool done = true;
    for (size_t at = 0; done && at < file->object_count; at++) {
        done = !ff_fbx_is(&file->objects[at], "AnimationStack", NULL) ||
               add_stack(file, &file->objects[at]);
    }
    return done;
}

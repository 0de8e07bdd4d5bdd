// Each clip is an animation. A file without clips has one, of all its channels.
#include <stdlib.h>

#include "server/importer/formats/builder/motion.h"
#include "server/importer/formats/collada/readers.h"

static const double TIME_SLACK = 1e-3; // seconds

// The curves of one transform, of a node's visibility, or of a morph's weights.
typedef struct {
    ff_curve *curves;
    size_t count;
} curve_set;

typedef struct {
    ff_collada *file;
    ff_span span;
    ff_map sets; // from the transform, the <node> or the <source> that is animated
} clip;

typedef struct {
    const ff_collada_source *times, *values, *kinds, *handles[2];
} sampler;

static curve_set *set_of(const clip *work, const ff_xml *element) {
    return ff_map_get(&work->sets, &(uintptr_t){(uintptr_t)element}, sizeof(uintptr_t));
}

static curve_set *obtain_set(clip *work, const ff_xml *element, size_t count) {
    curve_set *set = set_of(work, element);
    if (set) {
        return set;
    }
    set = FF_COLLADA_NEW(work->file, curve_set, 1);
    ff_curve *curves = set ? FF_COLLADA_NEW(work->file, ff_curve, count) : NULL;
    if (!curves) {
        return NULL;
    }
    *set = (curve_set){curves, count};
    return ff_map_put(&work->sets, &(uintptr_t){(uintptr_t)element}, sizeof(uintptr_t), set) ||
                   ff_fail_memory(work->file->import->error)
               ? set
               : NULL;
}

// A Bézier handle is a time and a value, or a value alone at a third of the way. A Hermite
// tangent is the change over the whole way.
static void read_handle(const sampler *from, size_t key, size_t place, bool outwards, bool hermite,
                        ff_key *keys) {
    const ff_collada_source *source = from->handles[outwards];
    bool paired = source->stride == 2 * from->values->stride;
    double *handle = outwards ? keys[key].out : keys[key].in;
    double value = ff_collada_number(source, key, paired ? 2 * place + 1 : place);
    handle[0] = paired && !hermite ? ff_collada_number(source, key, 2 * place) - keys[key].time
                                   : (keys[outwards ? key + 1 : key - 1].time - keys[key].time) / 3;
    handle[1] = hermite ? value / (outwards ? 3 : -3) : value - keys[key].value;
}

static bool read_curve(ff_collada *file, const sampler *from, size_t place, ff_curve *curve) {
    size_t count = FF_MIN(from->times->count, from->values->count);
    ff_key *keys = FF_COLLADA_NEW(file, ff_key, count);
    for (size_t at = 0; keys && at < count; at++) {
        keys[at] = (ff_key){ff_collada_number(from->times, at, 0),
                            ff_collada_number(from->values, at, place)};
    }
    bool has_handles = FF_MIN(from->handles[0]->count, from->handles[1]->count) >= count;
    for (size_t at = 0; keys && at + 1 < count; at++) {
        ff_bytes kind = ff_collada_word(from->kinds, at);
        if (ff_scan_equals(kind, "STEP")) {
            keys[at].next = FF_KEYS_STEP;
        } else if (has_handles && ff_scan_is_among(kind, "BEZIER HERMITE")) {
            keys[at].next = FF_KEYS_CUBIC;
            read_handle(from, at, place, true, ff_scan_equals(kind, "HERMITE"), keys);
            read_handle(from, at + 1, place, false, ff_scan_equals(kind, "HERMITE"), keys);
        }
    }
    *curve = ff_curve_of(keys, keys ? count : 0);
    return keys != NULL;
}

// The place of the first number that ".X", ".ANGLE", "(2)" or a matrix's "(3)(0)" selects.
static size_t selected_place(const char *selector) {
    static const char *const members[] = {".X", ".Y", ".Z", ".ANGLE"};
    for (size_t at = 0; at < FF_COUNT(members); at++) {
        if (strcasecmp(selector, members[at]) == 0) {
            return at;
        }
    }
    if (*selector != '(') {
        return *selector ? FF_NO_INDEX : 0;
    }
    char *end = NULL;
    size_t first = (uint32_t)strtoul(selector + 1, &end, 10);
    return strncmp(end, ")(", 2) == 0 ? first + 4 * (size_t)(uint32_t)strtoul(end + 2, NULL, 10)
                                      : first;
}

// A target is like "arm/rotateZ.ANGLE", "arm/visibility" or "face-weights(2)". `*count` gets how
// many numbers the element has. NULL if it is nothing that can be animated.
static const ff_xml *find_target(ff_collada *file, const char *target, size_t *count,
                                 const char **selector) {
    const char *slash = strrchr(target, '/');
    const char *name = slash ? slash + 1 : target;
    size_t length = strcspn(name, slash ? ".(" : "(");
    *selector = name + length;
    if (!slash) {
        const ff_xml *weights =
            ff_collada_find(file, "source", (ff_bytes){(const uint8_t *)name, length});
        const ff_collada_source *source = weights ? ff_collada_recall(file, weights) : NULL;
        *count = source ? source->count : 0;
        return source ? weights : NULL;
    }
    const ff_xml *node = ff_collada_find(
        file, "node", (ff_bytes){(const uint8_t *)target, (size_t)(slash - target)});
    FF_XML_EACH(child, node, NULL) {
        const char *sid = ff_xml_attribute(child, "sid");
        if (strncmp(sid, name, length) == 0 && !sid[length] &&
            ff_collada_read_step(child, &(ff_collada_step){0})) {
            *count = FF_COLLADA_STEP_SIZE;
            return child;
        }
    }
    *count = 1;
    return strcmp(name, "visibility") == 0 ? node : NULL;
}

static bool read_channel(clip *work, const ff_xml *channel) {
    static const char *const semantics[] = {"INPUT", "OUTPUT", "INTERPOLATION", "IN_TANGENT",
                                            "OUT_TANGENT"};
    ff_collada *file = work->file;
    const char *target = ff_xml_attribute(channel, "target");
    const char *selector;
    size_t count;
    const ff_xml *element = find_target(file, target, &count, &selector);
    const ff_xml *inputs = ff_collada_follow(file, "sampler", channel, "source");
    size_t first = selected_place(selector);
    if (!element || !inputs || first >= count) {
        ff_import_warn(file->import, "the animation of %s is left out", target);
        return true;
    }
    const ff_collada_source *sources[FF_COUNT(semantics)];
    for (size_t at = 0; at < FF_COUNT(semantics); at++) {
        sources[at] = ff_collada_source_of(file, ff_collada_input(inputs, semantics[at]));
        if (!sources[at]) {
            return false;
        }
    }
    sampler from = {sources[0], sources[1], sources[2], {sources[3], sources[4]}};
    curve_set *set = obtain_set(work, element, count);
    bool done = set != NULL;
    for (size_t at = 0; done && at < from.values->stride && first + at < count; at++) {
        done = read_curve(file, &from, at, &set->curves[first + at]);
    }
    return done;
}

static bool read_channels(clip *work, const ff_xml *top) {
    bool done = true;
    for (const ff_xml *at = top; done && at; at = ff_xml_walk(top, at)) {
        done = !ff_xml_is(at, "channel") || read_channel(work, at) ||
               ff_import_excuse(work->file->import);
    }
    return done;
}

typedef struct {
    size_t count;
    ff_collada_step *steps;
    ff_curve *curves; // FF_COLLADA_STEP_SIZE for each
} node_motion;

static ff_affine transform_at(const void *context, double time) {
    const node_motion *motion = context;
    ff_affine matrix = FF_IDENTITY;
    for (size_t at = 0; at < motion->count; at++) {
        ff_collada_step step = motion->steps[at];
        for (size_t place = 0; place < FF_COLLADA_STEP_SIZE; place++) {
            step.numbers[place] = ff_curve_at(motion->curves[at * FF_COLLADA_STEP_SIZE + place],
                                              time, step.numbers[place]);
        }
        ff_affine_append(&matrix, ff_collada_step_matrix(&step));
    }
    return matrix;
}

static bool move_node(clip *work, const ff_collada_placing *placing) {
    size_t count = 0;
    bool moves = false;
    FF_XML_EACH(child, placing->element, NULL) {
        bool is_step = ff_collada_read_step(child, &(ff_collada_step){0});
        count += is_step;
        moves |= is_step && set_of(work, child);
    }
    if (!moves) {
        return true;
    }
    node_motion own = {.steps = FF_COLLADA_NEW(work->file, ff_collada_step, count + 1)};
    own.curves =
        own.steps ? FF_COLLADA_NEW(work->file, ff_curve, count * FF_COLLADA_STEP_SIZE) : NULL;
    ff_motion motion = {placing->node,
                        work->span,
                        own.curves,
                        count * FF_COLLADA_STEP_SIZE,
                        .transform_at = transform_at,
                        .context = &own};
    if (!own.curves) {
        return false;
    }
    FF_XML_EACH(child, placing->element, NULL) {
        bool is_step = ff_collada_read_step(child, &own.steps[own.count]);
        const curve_set *set = is_step ? set_of(work, child) : NULL;
        if (set) {
            memcpy(own.curves + own.count * FF_COLLADA_STEP_SIZE, set->curves,
                   FF_COLLADA_STEP_SIZE * sizeof(ff_curve));
            motion.only_at_keys |= own.steps[own.count].kind == FF_STEP_MATRIX;
        }
        own.count += is_step;
    }
    return ff_builder_move(&work->file->builder, &motion);
}

static bool add_clip(clip *work, const char *name) {
    ff_collada *file = work->file;
    bool done = true;
    for (size_t at = 0; done && at < file->placings.count; at++) {
        const ff_collada_placing *placing = &file->placings.items[at];
        const curve_set *shown = set_of(work, placing->element);
        done = move_node(work, placing) && (!shown || ff_builder_show(&file->builder, placing->node,
                                                                      work->span, *shown->curves));
    }
    for (size_t at = 0; done && at < file->morphings.count; at++) {
        const ff_collada_morphing *morphing = &file->morphings.items[at];
        const curve_set *weights = set_of(work, morphing->weights);
        if (weights && weights->count >= file->import->nodes.items[morphing->node].weights.count) {
            done = ff_builder_morph(&file->builder, morphing->node, work->span, weights->curves, 1);
        }
    }
    return done && ff_builder_end_animation(&file->builder, name);
}

// Release 1.0.0 ignored a clip's start and end, and stored scenes count time as it did.
static bool keeps_to_span(const ff_earlier *earlier, const char *name, ff_span span) {
    bool keeps = earlier->animations.count == 0;
    for (size_t at = 0; at < earlier->animations.count; at++) {
        const ff_earlier_animation *listed = &earlier->animations.items[at];
        keeps |= strcmp(listed->name, name) == 0 &&
                 listed->duration < span.end - span.start + TIME_SLACK;
    }
    return keeps;
}

static bool add_listed_clip(ff_collada *file, const ff_xml *element) {
    const char *name = ff_xml_attribute(element, "name");
    name = *name ? name : ff_xml_attribute(element, "id");
    double start = ff_xml_number(ff_xml_attribute(element, "start"), 0);
    double end = ff_xml_number(ff_xml_attribute(element, "end"), INFINITY);
    start = isfinite(start) ? start : 0;
    clip work = {file, {start, end > start ? end : INFINITY}};
    if (!keeps_to_span(&file->import->earlier, ff_import_name(file->import, name), work.span)) {
        work.span = (ff_span){0, INFINITY};
    }
    bool done = true;
    FF_XML_EACH(instance, element, "instance_animation") {
        done = done && read_channels(&work, ff_collada_follow(file, "animation", instance, "url"));
    }
    done = done && add_clip(&work, name);
    ff_map_free(&work.sets);
    return done;
}

// Of the <animation> that holds channels: the time of its last key.
static double last_time(ff_collada *file, const ff_xml *element) {
    double last = 0;
    FF_XML_EACH(inputs, element, "sampler") {
        const ff_collada_source *times =
            ff_collada_source_of(file, ff_collada_input(inputs, "INPUT"));
        last = times && times->count ? fmax(last, ff_collada_number(times, times->count - 1, 0))
                                     : last;
    }
    return last;
}

// Release 1.0.0 made an animation of each <animation>, with a name that ended in the element's, and
// combined those of equal length.
static bool was_part_of(ff_collada *file, const ff_xml *element,
                        const ff_earlier_animation *earlier) {
    const char *name = ff_xml_attribute(element, "name");
    const char *group = ff_xml_attribute(ff_xml_parent(element), "name");
    bool is_named = strstr(earlier->name, *name ? name : "animation") ||
                    strncmp(earlier->name, "combinedAnim_", strlen("combinedAnim_")) == 0;
    return strcmp(earlier->name, group) == 0 ||
           (is_named && fabs(last_time(file, element) - earlier->duration) < TIME_SLACK);
}

static bool add_earlier_clip(ff_collada *file, const ff_earlier_animation *earlier) {
    clip work = {file, {0, INFINITY}};
    bool done = true;
    FF_XML_EACH(library, file->root, "library_animations") {
        for (const ff_xml *at = library; done && at; at = ff_xml_walk(library, at)) {
            if (ff_xml_child(at, "channel") && was_part_of(file, at, earlier)) {
                FF_XML_EACH(channel, at, "channel") {
                    done = done && (read_channel(&work, channel) || ff_import_excuse(file->import));
                }
            }
        }
    }
    done = done && add_clip(&work, earlier->name);
    ff_map_free(&work.sets);
    return done;
}

bool ff_collada_add_animations(ff_collada *file) {
    const ff_xml *clips = ff_xml_child(file->root, "library_animation_clips");
    bool done = true;
    FF_XML_EACH(element, clips, "animation_clip") {
        done = done && add_listed_clip(file, element);
    }
    const ff_earlier *earlier = &file->import->earlier;
    bool was_split = !file->builder.animations.count && earlier->animations.count > 1;
    for (size_t at = 0; done && was_split && at < earlier->animations.count; at++) {
        done = add_earlier_clip(file, &earlier->animations.items[at]);
    }
    if (!done || file->builder.animations.count) {
        return done;
    }
    clip work = {file, {0, INFINITY}};
    FF_XML_EACH(library, file->root, "library_animations") {
        done = done && read_channels(&work, library);
    }
    const ff_xml *first = ff_xml_child(ff_xml_child(file->root, "library_animations"), "animation");
    const char *name = ff_xml_next(first, "animation") ? "" : ff_xml_attribute(first, "name");
    done = done && add_clip(&work, *name ? name : "animation");
    ff_map_free(&work.sets);
    return done;
}

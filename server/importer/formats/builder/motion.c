#include "server/importer/formats/builder/motion.h"

#include <stdlib.h>

enum { ROTATION_AT = 3, SCALE_AT = 7, TRANSFORM_WIDTH = 10, MOST_HALVINGS = 7 };

// Keys this close together are frames that an exporter has baked, with nothing meant between them.
static const double shortest_halved = 0.045;
// Of a quaternion, a scale or a weight; and of the distance that a node travels.
static const double tolerance = 5e-4;

typedef struct track {
    ff_builder *builder;
    ff_motion motion;
    size_t width;
    void (*sample)(const struct track *work, double time, double *values);
    double factor;
    double travel;   // the most that a position differs between keys
    double *scratch; // one value for each halving, and three more
    FF_ARRAY(double) key_times;
    FF_ARRAY(float) times, values;
} track;

static bool is_transform(const track *work) {
    return work->motion.transform_at != NULL;
}

static void store_transform(const ff_model_node *node, double *values) {
    memcpy(values, node->position.at, sizeof node->position);
    memcpy(values + ROTATION_AT, node->rotation, sizeof node->rotation);
    memcpy(values + SCALE_AT, node->scale.at, sizeof node->scale);
}

static void sample_transform(const track *work, double time, double *values) {
    ff_affine matrix = work->motion.transform_at(work->motion.context, time);
    ff_model_node parts;
    ff_import_set_matrix(&parts, &matrix);
    store_transform(&parts, values);
}

static void sample_weights(const track *work, double time, double *values) {
    const float *rest = work->builder->import->nodes.items[work->motion.node].weights.items;
    for (size_t at = 0; at < work->width; at++) {
        values[at] =
            work->factor * ff_curve_at(work->motion.curves[at], time, rest[at] / work->factor);
    }
}

static void sample_visibility(const track *work, double time, double *values) {
    *values = ff_curve_at(*work->motion.curves, time, 1) > 0;
}

static int compare_times(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

static bool list_key_times(track *work) {
    const ff_motion *motion = &work->motion;
    size_t count = 0;
    for (size_t at = 0; at < motion->curve_count; at++) {
        count += motion->curves[at].count;
    }
    if (count == 0 || !ff_array_reserve(&work->key_times, count)) {
        return count == 0;
    }
    double *times = work->key_times.items;
    for (size_t at = 0; at < motion->curve_count; at++) {
        for (size_t key = 0; key < motion->curves[at].count; key++) {
            *times++ =
                FF_CLAMP(motion->curves[at].keys[key].time, motion->span.start, motion->span.end);
        }
    }
    times = work->key_times.items;
    qsort(times, count, sizeof *times, compare_times);
    for (size_t at = 0; at < count; at++) {
        if (at == 0 || times[at] != times[work->key_times.count - 1]) {
            times[work->key_times.count++] = times[at];
        }
    }
    return true;
}

// The sine of half the angle between a rotation and the one that the renderer would blend.
static double rotation_error(const double *from, const double *to, double share,
                             const double *wanted) {
    double cosine = 0;
    for (int at = 0; at < 4; at++) {
        cosine += from[at] * to[at];
    }
    double angle = fmax(acos(fmin(fabs(cosine), 1)), 1e-6);
    double agreement = 0;
    for (int at = 0; at < 4; at++) {
        agreement +=
            wanted[at] / sin(angle) *
            (from[at] * sin((1 - share) * angle) + to[at] * copysign(sin(share * angle), cosine));
    }
    return sqrt(fmax(1 - agreement * agreement, 0));
}

static bool follows(const track *work, const double *from, const double *to, double share,
                    const double *wanted) {
    for (size_t at = 0; at < work->width; at++) {
        bool is_position = is_transform(work) && at < ROTATION_AT;
        bool is_rotation = is_transform(work) && at >= ROTATION_AT && at < SCALE_AT;
        double allowed = is_position ? tolerance * work->travel + 1e-7 * fabs(wanted[at]) + 1e-9
                                     : tolerance * fmax(fabs(wanted[at]), 1);
        if (!is_rotation && fabs(from[at] + share * (to[at] - from[at]) - wanted[at]) > allowed) {
            return false;
        }
    }
    return !is_transform(work) || !(rotation_error(from + ROTATION_AT, to + ROTATION_AT, share,
                                                   wanted + ROTATION_AT) > tolerance);
}

// One that floats cannot hold is left out.
static bool add_key(track *work, double time, const double *values) {
    ff_import *import = work->builder->import;
    if (!ff_import_spend(import, work->width + 1, sizeof(float))) {
        return false;
    }
    if (!ff_array_reserve(&work->times, work->times.count + 1) ||
        !ff_array_reserve(&work->values, work->values.count + work->width)) {
        return ff_fail_memory(import->error);
    }
    float *key = work->values.items + work->values.count;
    for (size_t at = 0; at < work->width; at++) {
        key[at] = (float)values[at];
    }
    work->times.items[work->times.count] = (float)(time - work->motion.span.start);
    if (ff_floats_are_finite(key, work->width) && isfinite(work->times.items[work->times.count])) {
        work->times.count++;
        work->values.count += work->width;
    }
    return true;
}

// Adds the keys that are needed strictly between two others. A whole turn ends where it began, and
// two of them pass there halfway, so the second place that is tested is no simple fraction.
// NOLINTNEXTLINE(misc-no-recursion): MOST_HALVINGS deep
static bool fill_between(track *work, ff_span span, const double *from, const double *to,
                         size_t depth) {
    const double shares[] = {0.2764, 0.5};
    if (depth == MOST_HALVINGS || span.end - span.start < shortest_halved / (depth ? 4 : 1)) {
        return true;
    }
    double *middle = work->scratch + (3 + depth) * work->width;
    double time = 0;
    bool straight = true;
    for (size_t at = 0; at < FF_COUNT(shares); at++) {
        time = span.start + shares[at] * (span.end - span.start);
        work->sample(work, time, middle);
        straight &= follows(work, from, to, shares[at], middle);
    }
    return straight || (fill_between(work, (ff_span){span.start, time}, from, middle, depth + 1) &&
                        add_key(work, time, middle) &&
                        fill_between(work, (ff_span){time, span.end}, middle, to, depth + 1));
}

static void measure_travel(track *work) {
    ff_box box = FF_EMPTY_BOX;
    for (size_t at = 0; is_transform(work) && at < work->key_times.count; at++) {
        ff_affine matrix =
            work->motion.transform_at(work->motion.context, work->key_times.items[at]);
        ff_box_add_point(&box, ff_affine_column(&matrix, 3));
    }
    work->travel = ff_box_is_empty(&box) ? 0 : ff_length(ff_subtract(box.max, box.min));
}

// A jump becomes two keys at one time.
static bool add_keys(track *work) {
    work->scratch = calloc((MOST_HALVINGS + 3) * work->width, sizeof(double));
    if (!work->scratch || !list_key_times(work)) {
        return ff_fail_memory(work->builder->import->error);
    }
    measure_travel(work);
    double *previous = work->scratch;
    double *arriving = previous + work->width;
    double *current = arriving + work->width;
    const double *times = work->key_times.items;
    bool done = true;
    for (size_t at = 0; done && at < work->key_times.count; at++) {
        work->sample(work, times[at], current);
        if (at > 0) {
            work->sample(work, nextafter(times[at], -INFINITY), arriving);
            done =
                (work->motion.only_at_keys ||
                 fill_between(work, (ff_span){times[at - 1], times[at]}, previous, arriving, 0)) &&
                (follows(work, arriving, arriving, 0, current) ||
                 add_key(work, times[at], arriving));
        }
        done = done && add_key(work, times[at], current);
        memcpy(previous, current, work->width * sizeof *current);
    }
    return done;
}

// Of `width` of the track's numbers, from `first` on.
static bool add_channel(track *work, ff_channel channel, size_t first, size_t width) {
    ff_import *import = work->builder->import;
    size_t count = work->times.count;
    float *values = FF_IMPORT_NEW(import, float, count *width);
    ff_channel *added = values ? ff_array_push(&work->builder->channels) : NULL;
    if (!added) {
        return values && ff_fail_memory(import->error);
    }
    for (size_t at = 0; at < count * width; at++) {
        values[at] = work->values.items[at / width * work->width + first + at % width];
    }
    *added = channel;
    added->node = work->motion.node;
    added->times = (ff_floats){work->times.items, count};
    added->values = (ff_floats){values, count * width};
    return true;
}

// A position that stays at rest needs no channel, and keeps the precision of a double.
static bool position_moves(const track *work) {
    ff_vec3 rest = work->builder->import->nodes.items[work->motion.node].position;
    bool moves = false;
    for (size_t at = 0; at < 3 * work->times.count; at++) {
        moves |= work->values.items[at / 3 * work->width + at % 3] != (float)rest.at[at % 3];
    }
    return moves;
}

static bool add_track(track *work, ff_channel channel) {
    bool done = add_keys(work);
    done &= ff_import_adopt(work->builder->import, work->times.items);
    if (done && work->times.count && is_transform(work)) {
        done = (!position_moves(work) ||
                add_channel(work, (ff_channel){.path = FF_PATH_POSITION}, 0, 3)) &&
               add_channel(work, (ff_channel){.path = FF_PATH_ROTATION}, ROTATION_AT, 4) &&
               add_channel(work, (ff_channel){.path = FF_PATH_SCALE}, SCALE_AT, 3);
    } else if (done && work->times.count) {
        done = add_channel(work, channel, 0, work->width);
    }
    free(work->scratch);
    free(work->key_times.items);
    free(work->values.items);
    return done;
}

bool ff_builder_move(ff_builder *builder, const ff_motion *motion) {
    return add_track(&(track){builder, *motion, TRANSFORM_WIDTH, sample_transform},
                     (ff_channel){0});
}

bool ff_builder_morph(ff_builder *builder, uint32_t node, ff_span span, const ff_curve *curves,
                      double factor) {
    size_t count = builder->import->nodes.items[node].weights.count;
    return count == 0 ||
           add_track(&(track){builder, {node, span, curves, count}, count, sample_weights, factor},
                     (ff_channel){.path = FF_PATH_WEIGHTS});
}

bool ff_builder_show(ff_builder *builder, uint32_t node, ff_span span, ff_curve curve) {
    return add_track(&(track){builder, {node, span, &curve, 1}, 1, sample_visibility},
                     (ff_channel){.path = FF_PATH_VISIBILITY, .interpolation = FF_KEYS_STEP});
}

bool ff_builder_end_animation(ff_builder *builder, const char *name) {
    ff_import *import = builder->import;
    size_t count = builder->channels.count;
    if (count == 0) {
        return true;
    }
    ff_channel *channels =
        ff_arena_copy(&import->arena, builder->channels.items, count * sizeof *channels);
    ff_animation *added = channels ? ff_array_push(&builder->animations) : NULL;
    if (added) {
        *added = (ff_animation){ff_import_name(import, name), {channels, count}};
    }
    builder->channels.count = 0;
    return added || ff_fail_memory(import->error);
}

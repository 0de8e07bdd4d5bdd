#include "server/importer/formats/builder/curve.h"

ff_curve ff_curve_of(ff_key *keys, size_t count) {
    size_t kept = 0;
    for (size_t at = 0; at < count; at++) {
        if (isfinite((float)keys[at].time) && isfinite(keys[at].value) &&
            (kept == 0 || keys[at].time >= keys[kept - 1].time)) {
            keys[kept++] = keys[at];
        }
    }
    return (ff_curve){keys, kept};
}

// From 0 to `end`.
static double bezier(double first, double second, double end, double t) {
    return t * (3 * (1 - t) * ((1 - t) * first + t * second) + t * t * end);
}

static double follow_handles(const ff_key *from, const ff_key *to, double share) {
    enum { STEPS = 40 };
    const double close_enough = 1e-9;
    double span = to->time - from->time;
    double first = FF_CLAMP(from->out[0] / span, 0, 1);
    double second = FF_CLAMP(1 + to->in[0] / span, 0, 1);
    double bounds[2] = {0, 1};
    double t = share; // which is the answer for handles a third of the way along
    for (int step = 0; step < STEPS; step++) {
        double excess = bezier(first, second, 1, t) - share;
        if (!(fabs(excess) > close_enough)) {
            break;
        }
        bounds[excess > 0] = t;
        t = (bounds[0] + bounds[1]) / 2;
    }
    double rise = to->value - from->value;
    return from->value + bezier(from->out[1], rise + to->in[1], rise, t);
}

double ff_curve_at(ff_curve curve, double time, double fallback) {
    if (curve.count == 0) {
        return fallback;
    }
    size_t low = 0;
    size_t high = curve.count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(curve.keys[middle].time <= time ? &low : &high) = middle;
    }
    const ff_key *from = &curve.keys[low];
    if (high == curve.count || time <= from->time || from->next == FF_KEYS_STEP) {
        return from->value;
    }
    double share = (time - from->time) / (from[1].time - from->time);
    return from->next == FF_KEYS_CUBIC ? follow_handles(from, from + 1, share)
                                       : from->value + share * (from[1].value - from->value);
}

bool ff_curve_is_level(ff_curve curve) {
    bool level = true;
    for (size_t at = 1; level && at < curve.count; at++) {
        const ff_key *from = &curve.keys[at - 1];
        level = from[1].value == from->value &&
                (from->next != FF_KEYS_CUBIC || (from->out[1] == 0 && from[1].in[1] == 0));
    }
    return level;
}

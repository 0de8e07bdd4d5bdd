#include "server/importer/formats/collada/readers.h"

bool ff_collada_read_step(const ff_xml *element, ff_collada_step *step) {
    static const struct {
        const char *name;
        ff_collada_step neutral;
    } kinds[] = {{"matrix", {FF_STEP_MATRIX, {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}}},
                 {"translate", {FF_STEP_TRANSLATE}},
                 {"rotate", {FF_STEP_ROTATE}},
                 {"scale", {FF_STEP_SCALE, {1, 1, 1}}},
                 {"lookat", {FF_STEP_LOOKAT}},
                 {"skew", {FF_STEP_SKEW}}};
    for (size_t at = 0; at < FF_COUNT(kinds); at++) {
        if (ff_xml_is(element, kinds[at].name)) {
            *step = kinds[at].neutral;
            ff_xml_numbers(ff_xml_text(element), step->numbers, FF_COLLADA_STEP_SIZE);
            return true;
        }
    }
    return false;
}

static ff_vec3 vector_at(const double *numbers) {
    return FF_VEC3(numbers[0], numbers[1], numbers[2]);
}

// RenderMan's: points slide along `along` until `tilted` has turned by the angle.
static ff_affine skew(double degrees, ff_vec3 tilted, ff_vec3 along) {
    along = ff_normalize(along);
    ff_vec3 across = ff_subtract(tilted, ff_scale(along, ff_dot(tilted, along)));
    double slant = atan2(ff_dot(tilted, along), ff_length(across));
    double slide = tan(slant + ff_radians(degrees)) - tan(slant);
    across = ff_normalize(across);
    ff_affine matrix = FF_IDENTITY;
    for (int at = 0; at < 9; at++) {
        matrix.rows[at / 3][at % 3] += slide * along.at[at / 3] * across.at[at % 3];
    }
    return matrix;
}

ff_affine ff_collada_step_matrix(const ff_collada_step *step) {
    const double *numbers = step->numbers;
    switch (step->kind) {
    case FF_STEP_TRANSLATE:
        return ff_affine_move(vector_at(numbers));
    case FF_STEP_ROTATE:
        return ff_affine_turn(vector_at(numbers), numbers[3]);
    case FF_STEP_SCALE:
        return ff_affine_stretch(vector_at(numbers));
    case FF_STEP_LOOKAT:
        return ff_affine_look(vector_at(numbers), vector_at(numbers + 3), vector_at(numbers + 6));
    case FF_STEP_SKEW:
        return skew(numbers[0], vector_at(numbers + 1), vector_at(numbers + 4));
    default:
        return ff_collada_matrix(numbers);
    }
}

#include "renderer/views/lens.h"

void ff_lens_set_distortion(ff_lens *lens, const double coefficients[FF_DISTORTION_TERMS]) {
    for (int at = 0; lens->type == FF_LENS_PERSPECTIVE && at < FF_DISTORTION_TERMS; at++) {
        lens->distorted |= coefficients[at] != 0;
    }
    if (lens->distorted) {
        lens->distortion = ff_pinhole_distortion(coefficients);
    } else if (lens->type == FF_LENS_OPENCV_FISHEYE) {
        lens->distortion = ff_fisheye_distortion(coefficients);
    }
}

// In radians downwards, as y is. Between two rows it lies between their beams.
static double dip_of_row(ff_doubles elevations, double row) {
    row = FF_CLAMP(row, 0, (double)elevations.count - 1);
    size_t above = (size_t)row;
    double first = elevations.items[above];
    double share = row - (double)above;
    return -ff_radians(share > 0 ? first + share * (elevations.items[above + 1] - first) : first);
}

// From the nearest beam towards the row next to it that lies on the same side, or else away from
// the one that does not.
static double row_of_dip(ff_doubles elevations, double dip) {
    const double *beams = elevations.items;
    double elevation = -dip / ff_radians(1);
    size_t row = 0;
    for (size_t at = 1; at < elevations.count; at++) {
        row = fabs(beams[at] - elevation) < fabs(beams[row] - elevation) ? at : row;
    }
    double beyond = elevation - beams[row];
    bool has_next = row + 1 < elevations.count;
    bool takes_next = has_next && (row == 0 || (beams[row + 1] - beams[row]) * beyond > 0);
    double step = takes_next ? beams[row + 1] - beams[row] : row ? beams[row] - beams[row - 1] : 0;
    return (double)row + (step != 0 ? beyond / step : 0);
}

// Usenko, Demmel and Cremers, "The Double Sphere Camera Model".
static bool double_sphere_ray(const ff_lens *lens, double x, double y, ff_vec3 *direction) {
    double r2 = x * x + y * y;
    double alpha = lens->alpha;
    double z = (1 - alpha * alpha * r2) / (alpha * sqrt(1 - (2 * alpha - 1) * r2) + 1 - alpha);
    double scale = (z * lens->xi + sqrt(z * z + (1 - lens->xi * lens->xi) * r2)) / (z * z + r2);
    *direction = FF_VEC3(scale * x, scale * y, scale * z - lens->xi);
    return isfinite(scale) && scale > 0;
}

static bool double_sphere_project(const ff_lens *lens, ff_vec3 point, double place[2]) {
    double alpha = lens->alpha;
    ff_vec3 shifted = FF_VEC3(point.x, point.y, point.z + lens->xi * ff_length(point));
    double divisor = alpha * ff_length(shifted) + (1 - alpha) * shifted.z;
    place[0] = point.x / divisor;
    place[1] = point.y / divisor;
    return divisor > 0 && (1 - alpha) * ff_length(shifted) + alpha * shifted.z >= 0;
}

ff_lens_angle ff_lens_heading(const ff_lens *lens, double x) {
    double angle = (x - lens->intrinsics.cx) / lens->intrinsics.fx;
    return (ff_lens_angle){sin(angle), cos(angle)};
}

ff_lens_angle ff_lens_dip(const ff_lens *lens, double y) {
    double angle = lens->type == FF_LENS_LIDAR ? dip_of_row(lens->elevations, y)
                                               : (y - lens->intrinsics.cy) / lens->intrinsics.fy;
    return (ff_lens_angle){sin(angle), cos(angle)};
}

bool ff_lens_ray(const ff_lens *lens, double x, double y, ff_ray *ray) {
    if (ff_lens_is_spherical(lens)) {
        *ray = (ff_ray){.direction =
                            ff_spherical_direction(ff_lens_heading(lens, x), ff_lens_dip(lens, y))};
        return true;
    }
    x = (x - lens->intrinsics.cx) / lens->intrinsics.fx;
    y = (y - lens->intrinsics.cy) / lens->intrinsics.fy;
    *ray = (ff_ray){.direction = FF_VEC3(x, y, 1)};
    switch (lens->type) {
    case FF_LENS_ORTHOGRAPHIC:
        *ray = (ff_ray){FF_VEC3(x, y, 0), FF_VEC3(0, 0, 1)};
        return true;
    case FF_LENS_FISHEYE:
        return double_sphere_ray(lens, x, y, &ray->direction);
    case FF_LENS_OPENCV_FISHEYE:
        return ff_fisheye_ray(&lens->distortion, x, y, &ray->direction);
    default:
        return !lens->distorted || ff_pinhole_ray(&lens->distortion, x, y, &ray->direction);
    }
}

static bool perspective_project(const ff_lens *lens, ff_vec3 point, double place[2]) {
    place[0] = point.x / point.z;
    place[1] = point.y / point.z;
    return (!lens->distorted || ff_pinhole_distort(&lens->distortion, place)) && point.z > 0;
}

bool ff_lens_project(const ff_lens *lens, ff_vec3 point, double pixel[2]) {
    double place[2] = {point.x, point.y};
    bool imaged = true;
    if (lens->type == FF_LENS_PERSPECTIVE) {
        imaged = perspective_project(lens, point, place);
    } else if (lens->type == FF_LENS_FISHEYE) {
        imaged = double_sphere_project(lens, point, place);
    } else if (lens->type == FF_LENS_OPENCV_FISHEYE) {
        imaged = ff_fisheye_project(&lens->distortion, point, place);
    } else if (lens->type != FF_LENS_ORTHOGRAPHIC) {
        place[0] = atan2(point.x, point.z);
        place[1] = atan2(point.y, hypot(point.x, point.z));
    }
    pixel[0] = lens->intrinsics.fx * place[0] + lens->intrinsics.cx;
    pixel[1] = lens->type == FF_LENS_LIDAR ? row_of_dip(lens->elevations, place[1])
                                           : lens->intrinsics.fy * place[1] + lens->intrinsics.cy;
    return imaged;
}

#include "renderer/rays/surface.h"

#include "protocol/base/half.h"
#include "renderer/paint/color.h"
#include "renderer/prepare/materials.h"
#include "renderer/rays/clouds.h"
#include "renderer/scene/id_set.h"

void ff_triangle_corners(const ff_item *item, uint32_t element, ff_vec3 corners[3]) {
    const ff_mesh *mesh = item->mesh;
    for (int at = 0; at < 3; at++) {
        size_t vertex = ff_mesh_element(mesh, element)[at];
        corners[at] = ff_affine_point(&item->to_world, ff_vec3_of(&mesh->positions[3 * vertex]));
    }
}

static inline ff_rgba value_at(const float *values, size_t width, size_t vertex) {
    const float *value = &values[vertex * width];
    return (ff_rgba){value[0], value[1], width > 2 ? value[2] : 0, width > 3 ? value[3] : 0};
}

// Of values that have `width` floats a vertex; zeros if they are absent.
static inline ff_rgba interpolate(const ff_mesh *mesh, const float *values, size_t width,
                                  ff_triangle_point point) {
    if (!values) {
        return (ff_rgba){0};
    }
    const uint32_t *vertices = &mesh->indices[3 * (size_t)point.element];
    ff_rgba first = value_at(values, width, vertices[0]);
    return first + point.u * (value_at(values, width, vertices[1]) - first) +
           point.v * (value_at(values, width, vertices[2]) - first);
}

static ff_vec3 first_three(ff_rgba values) {
    return FF_VEC3(values[0], values[1], values[2]);
}

static inline void find_place(const ff_mesh *mesh, const ff_sampling *sampling,
                              ff_triangle_point point, float place[2]) {
    ff_rgba uv = interpolate(mesh, mesh->uvs[sampling->uv_set], 2, point);
    for (int axis = 0; axis < 2; axis++) {
        const float *row = sampling->matrix[axis];
        place[axis] = row[0] * uv[0] + row[1] * uv[1] + row[2];
    }
}

static inline size_t wrap(int32_t place, int32_t size, ff_wrap mode) {
    if (mode == FF_WRAP_CLAMP) {
        return (size_t)FF_CLAMP(place, 0, size - 1);
    }
    int32_t period = mode == FF_WRAP_MIRROR ? 2 * size : size;
    bool is_power_of_two = (period & (period - 1)) == 0;
    place = is_power_of_two ? place & (period - 1) : place % period;
    place += place < 0 ? period : 0;
    return (size_t)(place < size ? place : period - 1 - place);
}

static inline ff_rgba texel_at(const ff_texture *texture, size_t x, size_t y) {
    const uint8_t *bytes = ff_texel_at(texture, 0, x, y);
    if (texture->format == FF_TEXELS_RGBA16F) {
        const uint16_t *halves = (const uint16_t *)bytes;
        return (ff_rgba){ff_half_to_float(halves[0]), ff_half_to_float(halves[1]),
                         ff_half_to_float(halves[2]), ff_half_to_float(halves[3])};
    }
    const float unit = 1.0F / UINT8_MAX;
    return texture->format == FF_TEXELS_SRGBA8
               ? (ff_rgba){ff_light_of_byte[bytes[0]], ff_light_of_byte[bytes[1]],
                           ff_light_of_byte[bytes[2]], (float)bytes[3] * unit}
               : (ff_rgba){bytes[0], bytes[1], bytes[2], bytes[3]} * unit;
}

// The two columns and the two rows of texels around a point, and the shares of the second ones.
static inline void find_taps(const ff_mesh *mesh, const ff_texture_use *use,
                             ff_triangle_point point, size_t taps[2][2], float shares[2]) {
    const float farthest = 1 << 30;
    const int32_t sides[2] = {(int32_t)use->texture->width, (int32_t)use->texture->height};
    const bool nearest = use->sampling.magnify == FF_FILTER_NEAREST;
    float place[2];
    find_place(mesh, &use->sampling, point, place);
    for (int axis = 0; axis < 2; axis++) {
        float start = place[axis] * (float)sides[axis] - (nearest ? 0 : 0.5F);
        start = FF_CLAMP(start, -farthest, farthest);
        int32_t first = (int32_t)start - (start < (float)(int32_t)start);
        shares[axis] = nearest ? 0 : start - (float)first;
        taps[axis][0] = wrap(first, sides[axis], use->sampling.wrap[axis]);
        taps[axis][1] = wrap(first + 1, sides[axis], use->sampling.wrap[axis]);
    }
}

static ff_rgba read_map(const ff_mesh *mesh, const ff_texture_use *use, ff_triangle_point point) {
    const ff_texture *texture = use->texture;
    size_t taps[2][2];
    float shares[2];
    find_taps(mesh, use, point, taps, shares);
    ff_rgba rows[2];
    for (int row = 0; row < 2; row++) {
        ff_rgba left = texel_at(texture, taps[0][0], taps[1][row]);
        rows[row] = left + (texel_at(texture, taps[0][1], taps[1][row]) - left) * shares[0];
    }
    return rows[0] + (rows[1] - rows[0]) * shares[1];
}

static ff_rgba through_ptex_curve(ff_rgba texel, const ff_surface *surface) {
    texel *= surface->ptex_exposure;
    ff_rgba squares = texel * texel;
    float grey = sqrtf(0.299F * squares[0] + 0.587F * squares[1] + 0.114F * squares[2]);
    ff_rgba shown = {0, 0, 0, 1};
    for (int channel = 0; channel < FF_ALPHA; channel++) {
        float value = grey + (texel[channel] - grey) * surface->ptex_saturation;
        shown[channel] = ff_srgb_to_linear(powf(FF_CLAMP(value, 0, 1), 1 / surface->ptex_gamma));
    }
    return shown;
}

static ff_rgba base_color(const ff_item *item, ff_triangle_point point) {
    const ff_surface *surface = &item->material->surface;
    float plain[4];
    ff_item_color(item, plain);
    ff_rgba color = ff_rgba_of(plain);
    if (item->mesh->colors) {
        color *= interpolate(item->mesh, item->mesh->colors, 4, point);
    }
    ff_texture_use map = item->material->maps[FF_MAP_COLOR];
    if (!map.texture) {
        return color;
    }
    if (surface->alpha_mode != FF_ALPHA_OPAQUE) {
        map.texture = ff_texture_for_coverage(map.texture);
    }
    ff_rgba texel = read_map(item->mesh, &map, point);
    return color * (surface->ptex ? through_ptex_curve(texel, surface) : texel);
}

float ff_coverage_at(const ff_item *item, ff_triangle_point point) {
    ff_alpha_mode mode = ff_item_alpha_mode(item);
    float alpha = mode == FF_ALPHA_OPAQUE ? 1 : base_color(item, point)[FF_ALPHA];
    // Rounding must not open a surface whose cut-off is 1.
    return mode == FF_ALPHA_MASK
               ? (float)(1.000001F * alpha >= item->material->surface.alpha_cutoff)
               : alpha;
}

ff_vec3 ff_albedo_at(const ff_item *item, ff_triangle_point point) {
    if (item->mesh->splats) {
        return ff_splat_albedo(item, point.element);
    }
    const ff_surface *surface = &item->material->surface;
    ff_vec3 albedo = first_three(base_color(item, point));
    for (int channel = 0; channel < 3; channel++) {
        albedo.at[channel] =
            fmax(albedo.at[channel], 0) *
            (surface->model == FF_MODEL_PHONG ? surface->phong_diffuse[channel] : 1);
    }
    return albedo;
}

// Carries normals into the world through any scale, to the front also through a mirror: the
// cofactors, with the determinant's sign. Lengths are not kept.
typedef struct {
    ff_vec3 columns[3];
    double handedness;
} normal_transform;

static inline normal_transform normal_transform_of(const ff_affine *to_world) {
    ff_vec3 x = ff_affine_column(to_world, 0);
    ff_vec3 y = ff_affine_column(to_world, 1);
    ff_vec3 z = ff_affine_column(to_world, 2);
    return (normal_transform){{ff_cross(y, z), ff_cross(z, x), ff_cross(x, y)},
                              ff_dot(x, ff_cross(y, z)) < 0 ? -1 : 1};
}

static inline ff_vec3 normal_in_world(const normal_transform *transform, ff_vec3 normal) {
    const ff_vec3 *columns = transform->columns;
    return ff_scale(ff_add(ff_scale(columns[0], normal.x),
                           ff_add(ff_scale(columns[1], normal.y), ff_scale(columns[2], normal.z))),
                    transform->handedness);
}

// The directions, in the world and on the front, of a map's u and of up the map.
static void find_tangents(const ff_item *item, const ff_sampling *sampling, ff_triangle_point point,
                          const ff_vec3 edges[2], ff_vec3 normal, double handedness,
                          ff_vec3 tangents[2]) {
    const ff_mesh *mesh = item->mesh;
    ff_vec3 along;
    if (mesh->normals && mesh->tangents) {
        ff_rgba tangent = interpolate(mesh, mesh->tangents, 4, point);
        along = first_three(tangent);
        handedness *= tangent[3] < 0 ? -1 : 1;
    } else {
        float places[3][2];
        for (int at = 0; at < 3; at++) {
            find_place(mesh, sampling, (ff_triangle_point){point.element, at == 1, at == 2},
                       places[at]);
        }
        double first_down = places[1][1] - places[0][1];
        double second_down = places[2][1] - places[0][1];
        double area = (places[1][0] - places[0][0]) * second_down -
                      (places[2][0] - places[0][0]) * first_down;
        along = ff_subtract(ff_scale(edges[0], second_down), ff_scale(edges[1], first_down));
        along = ff_scale(along, area < 0 ? -1 : 1);
        handedness *= area < 0 ? 1 : -1;
    }
    along = ff_affine_direction(&item->to_world, along);
    tangents[0] = ff_normalize(ff_subtract(along, ff_scale(normal, ff_dot(normal, along))));
    tangents[1] = ff_scale(ff_cross(normal, tangents[0]), handedness);
}

ff_vec3 ff_normal_at(const ff_item *item, ff_triangle_point point, ff_vec3 direction) {
    const ff_mesh *mesh = item->mesh;
    if (mesh->splats) {
        return ff_splat_normal(item, point.element, direction);
    }
    const uint32_t *vertices = ff_mesh_element(mesh, point.element);
    ff_vec3 edges[2];
    for (int at = 0; at < 2; at++) {
        edges[at] = ff_subtract(ff_vec3_of(&mesh->positions[3 * (size_t)vertices[at + 1]]),
                                ff_vec3_of(&mesh->positions[3 * (size_t)vertices[0]]));
    }
    const normal_transform to_world = normal_transform_of(&item->to_world);
    ff_vec3 face = normal_in_world(&to_world, ff_cross(edges[0], edges[1]));
    ff_vec3 normal = ff_normalize(
        mesh->normals
            ? normal_in_world(&to_world, first_three(interpolate(mesh, mesh->normals, 3, point)))
            : face);
    const ff_texture_use *map = &item->material->maps[FF_MAP_NORMAL];
    if (map->texture) {
        ff_vec3 tangents[2];
        find_tangents(item, &map->sampling, point, edges, normal, to_world.handedness, tangents);
        ff_rgba bend = 2 * read_map(mesh, map, point) - 1;
        ff_vec3 aside = ff_add(ff_scale(tangents[0], bend[0]), ff_scale(tangents[1], bend[1]));
        normal = ff_normalize(ff_add(ff_scale(aside, item->material->surface.normal_scale),
                                     ff_scale(normal, bend[2])));
    }
    if (!(ff_dot(normal, normal) > 0.5)) {
        return ff_normalize(ff_scale(direction, -1));
    }
    return ff_scale(normal, ff_dot(face, direction) > 0 ? -1 : 1);
}

void ff_prefetch_normal(const ff_item *item, ff_triangle_point point, ff_fetch_step step) {
    const ff_mesh *mesh = item->mesh;
    const uint32_t *vertices = ff_mesh_element(mesh, point.element);
    const ff_texture_use *map = &item->material->maps[FF_MAP_NORMAL];
    if (step == FF_FETCH_INDICES) {
        __builtin_prefetch(vertices);
    } else if (mesh->splats) {
        __builtin_prefetch(&mesh->splats->shapes[point.element]);
    } else if (step == FF_FETCH_VERTICES) {
        const float *const arrays[] = {mesh->positions, mesh->normals, mesh->tangents,
                                       mesh->uvs[map->sampling.uv_set]};
        static const size_t widths[] = {3, 3, 4, 2};
        for (size_t array = 0; array < (map->texture ? FF_COUNT(arrays) : 2); array++) {
            for (int corner = 0; arrays[array] && corner < 3; corner++) {
                __builtin_prefetch(&arrays[array][widths[array] * vertices[corner]]);
            }
        }
    } else if (map->texture) {
        size_t taps[2][2];
        float shares[2];
        find_taps(mesh, map, point, taps, shares);
        __builtin_prefetch(ff_texel_at(map->texture, 0, taps[0][0], taps[1][0]));
        __builtin_prefetch(ff_texel_at(map->texture, 0, taps[0][1], taps[1][1]));
    }
}

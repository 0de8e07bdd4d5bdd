#include "renderer/views/ray_layers.h"

#include "renderer/paint/color.h"

bool ff_has_surface_layers(const ff_framebuffer *framebuffer) {
    void *const *layers = framebuffer->layers;
    return layers[FF_LAYER_ITEM] || layers[FF_LAYER_ELEMENT] || layers[FF_LAYER_ALBEDO] ||
           layers[FF_LAYER_COLOR];
}

void ff_write_surface(const ff_framebuffer *framebuffer, size_t pixel, const ff_ray_scene *scene,
                      uint32_t item, ff_triangle_point point) {
    void *const *layers = framebuffer->layers;
    bool hit = item != FF_NO_INDEX;
    if (layers[FF_LAYER_ITEM]) {
        ((uint32_t *)layers[FF_LAYER_ITEM])[pixel] = hit ? item + 1 : 0;
    }
    if (layers[FF_LAYER_ELEMENT]) {
        ((uint32_t *)layers[FF_LAYER_ELEMENT])[pixel] = point.element;
    }
    if (!layers[FF_LAYER_ALBEDO] && !layers[FF_LAYER_COLOR]) {
        return;
    }
    ff_vec3 albedo = hit ? ff_albedo_at(&scene->items[item], point) : FF_VEC3(0, 0, 0);
    if (layers[FF_LAYER_ALBEDO]) {
        ff_vec3_store(albedo, ff_framebuffer_pixel(framebuffer, FF_LAYER_ALBEDO, pixel));
    }
    if (layers[FF_LAYER_COLOR]) {
        ff_color_encode((ff_rgba){(float)albedo.x, (float)albedo.y, (float)albedo.z, hit},
                        ff_framebuffer_pixel(framebuffer, FF_LAYER_COLOR, pixel));
    }
}

static ff_vec3 normal_of(const ff_vec3 corners[3]) {
    return ff_cross(ff_subtract(corners[1], corners[0]), ff_subtract(corners[2], corners[0]));
}

ff_vec3 ff_face_normal(const ff_item *item, uint32_t element) {
    ff_vec3 corners[3];
    ff_triangle_corners(item, element, corners);
    return ff_scale(ff_normalize(normal_of(corners)),
                    ff_affine_determinant(&item->to_world) < 0 ? -1 : 1);
}

double ff_refine_hit(const ff_item *item, uint32_t element, ff_vec3 origin, ff_vec3 direction,
                     double t) {
    const double least_sine = 1e-6; // a flatter ray could meet the plane anywhere
    if (item->mesh->splats) {
        return t;
    }
    ff_vec3 corners[3];
    ff_triangle_corners(item, element, corners);
    ff_vec3 normal = normal_of(corners);
    double approach = ff_dot(direction, normal);
    return fabs(approach) > least_sine * ff_length(normal)
               ? ff_dot(ff_subtract(corners[0], origin), normal) / approach
               : t;
}

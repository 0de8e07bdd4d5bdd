#include "renderer/views/measures.h"

#include <float.h>
#include <stdlib.h>

#include "renderer/views/legend.h"
#include "renderer/views/noise.h"

enum {
    RAY_OUTPUTS = FF_BIT(FF_OUTPUT_DISTANCE) | FF_BIT(FF_OUTPUT_POSITION) | FF_BIT(FF_OUTPUT_FLOW)
};

bool ff_unprojection(const ff_sight *sight, double pair[2]) {
    pair[0] = -sight->far / (sight->far - sight->near);
    pair[1] = pair[0] * sight->near;
    return sight->lens.type != FF_LENS_ORTHOGRAPHIC;
}

static bool answer_pick(ff_take *take, const ff_sight *sight, ff_pixel pixel, ff_pick_report *pick,
                        ff_error *error) {
    const ff_framebuffer *framebuffer = &take->framebuffer;
    size_t index = ff_framebuffer_index(framebuffer, (int32_t)pixel.x, (int32_t)pixel.y);
    ff_hit hit = ff_hit_at(framebuffer, ff_live_scene_layout(take->scene), index);
    ff_ray ray;
    *pick = (ff_pick_report){0};
    if (!hit.item || !ff_lens_ray(&sight->lens, pixel.x, pixel.y, &ray)) {
        return true;
    }
    float depth = *(float *)ff_framebuffer_pixel(framebuffer, FF_LAYER_DEPTH, index);
    ff_vec3 point = ff_add(ray.origin, ff_scale(ray.direction, depth));
    *pick = (ff_pick_report){
        .hit = true,
        .id = ff_hit_id(hit),
        .node = hit.item->object->node,
        .part = hit.item->part,
        .instance = hit.item->object->instance,
        .position = ff_affine_point(&sight->to_world, point),
        .normal = ff_vec3_of(ff_framebuffer_pixel(framebuffer, FF_LAYER_NORMAL, index)),
        .distance = depth * ff_length(ray.direction)};
    return ff_take_keep_name(take, &pick->node, error) &&
           ff_take_keep_name(take, &pick->part, error);
}

static void write_flow(const ff_take *take, ff_follower *follower, int32_t x, int32_t y,
                       ff_vec3 point) {
    size_t index = ff_framebuffer_index(&take->framebuffer, x, y);
    ff_hit hit = ff_hit_at(&take->framebuffer, follower->layout, index);
    double pixel[2];
    bool followed = hit.item && ff_follow(follower, hit.item, hit.element, point, pixel) &&
                    fabs(pixel[0]) + fabs(pixel[1]) < FLT_MAX;
    float *flow = (float *)take->frame->planes[FF_OUTPUT_FLOW] + 2 * index;
    float otherwise = hit.item ? NAN : 0;
    flow[0] = followed ? (float)(pixel[0] - x) : otherwise;
    flow[1] = followed ? (float)(pixel[1] - y) : otherwise;
}

// Of each column of the viewport; NULL unless the lens is spherical and there is memory.
static ff_lens_angle *list_headings(const ff_sight *sight) {
    ff_rect area = sight->viewport;
    ff_lens_angle *headings =
        ff_lens_is_spherical(&sight->lens) ? calloc((size_t)area.width, sizeof *headings) : NULL;
    for (int32_t x = 0; headings && x < area.width; x++) {
        headings[x] = ff_lens_heading(&sight->lens, area.x + x);
    }
    return headings;
}

static void measure_rays(const ff_take *take, size_t sight_index, uint32_t outputs) {
    const ff_sight *sight = &take->sights[sight_index];
    ff_follower follower = {take->future, ff_live_scene_layout(take->scene), sight, sight_index};
    const float *depths = take->framebuffer.layers[FF_LAYER_DEPTH];
    void *const *planes = take->frame->planes;
    float *positions = outputs & FF_BIT(FF_OUTPUT_POSITION) ? planes[FF_OUTPUT_POSITION] : NULL;
    float *distances = outputs & FF_BIT(FF_OUTPUT_DISTANCE) ? planes[FF_OUTPUT_DISTANCE] : NULL;
    bool flow = outputs & FF_BIT(FF_OUTPUT_FLOW);
    bool in_world = !(take->view->camera_frame & FF_BIT(FF_OUTPUT_POSITION));
    // A wide lens's depth is its distance already, and its rays take time to work out.
    bool needs_rays = positions || flow || !ff_lens_is_wide(&sight->lens);
    ff_rect area = sight->viewport;
    bool has_work = needs_rays || distances != depths;
    ff_lens_angle *headings = needs_rays ? list_headings(sight) : NULL;
    for (int32_t y = area.y; has_work && y < area.y + area.height; y++) {
        const ff_lens_angle dip = headings ? ff_lens_dip(&sight->lens, y) : (ff_lens_angle){0};
        for (int32_t x = area.x; x < area.x + area.width; x++) {
            size_t index = ff_framebuffer_index(&take->framebuffer, x, y);
            float depth = depths[index];
            ff_ray ray = {.direction = FF_VEC3(0, 0, 1)};
            bool hit = depth > 0;
            if (hit && headings) {
                ray.direction = ff_spherical_direction(headings[x - area.x], dip);
            } else if (hit && needs_rays) {
                hit = ff_lens_ray(&sight->lens, x, y, &ray);
            }
            ff_vec3 point = ff_add(ray.origin, ff_scale(ray.direction, depth));
            if (flow) {
                write_flow(take, &follower, x, y, point);
            }
            if (positions) {
                point = hit && in_world ? ff_affine_point(&sight->to_world, point) : point;
                float *position = &positions[3 * index];
                ff_vec3_store(point, position);
                position[0] = hit && !ff_position_is_hit(position) ? -0.0F : position[0];
            }
            if (distances) {
                distances[index] = (float)(depth * ff_length(ray.direction));
            }
        }
    }
    free(headings);
}

static void write_window_depths(const ff_take *take, const ff_sight *sight) {
    const float *depths = take->framebuffer.layers[FF_LAYER_DEPTH];
    float *out = take->frame->planes[FF_OUTPUT_WINDOW_DEPTH];
    bool parallel = sight->lens.type == FF_LENS_ORTHOGRAPHIC;
    ff_rect area = sight->viewport;
    for (int32_t y = area.y; y < area.y + area.height; y++) {
        size_t first = ff_framebuffer_index(&take->framebuffer, area.x, y);
        for (size_t at = first; at < first + (size_t)area.width; at++) {
            double share = (depths[at] - sight->near) / (sight->far - sight->near);
            share *= parallel ? 1 : sight->far / depths[at];
            out[at] = depths[at] > 0 ? (float)FF_CLAMP(share, 0, 1) : 1;
        }
    }
}

static void turn_normals(const ff_take *take, const ff_sight *sight) {
    ff_rect area = sight->viewport;
    for (int32_t y = area.y; y < area.y + area.height; y++) {
        float *normal = ff_framebuffer_pixel(&take->framebuffer, FF_LAYER_NORMAL,
                                             ff_framebuffer_index(&take->framebuffer, area.x, y));
        for (int32_t x = 0; x < area.width; x++, normal += 3) {
            ff_vec3_store(ff_affine_direction(&sight->from_world, ff_vec3_of(normal)), normal);
        }
    }
}

bool ff_measure(ff_take *take, size_t sight_index, ff_error *error) {
    const ff_view *view = take->view;
    const ff_sight *sight = &take->sights[sight_index];
    for (size_t at = 0; at < view->picks.count; at++) {
        ff_pixel pixel = view->picks.items[at];
        if (ff_rect_contains(sight->viewport, pixel.x, pixel.y) &&
            !answer_pick(take, sight, pixel, &take->picks[at], error)) {
            return false;
        }
    }
    uint32_t left = view->outputs & RAY_OUTPUTS;
    if (ff_disturbs_depths(&view->effects) && take->framebuffer.layers[FF_LAYER_DEPTH]) {
        if (left & FF_BIT(FF_OUTPUT_FLOW)) {
            measure_rays(take, sight_index, FF_BIT(FF_OUTPUT_FLOW));
            left &= ~FF_BIT(FF_OUTPUT_FLOW);
        }
        ff_add_depth_noise(take, sight);
    }
    // The depths may lie in the plane of the window depths, else in that of the distances.
    if (left) {
        measure_rays(take, sight_index, left);
    }
    if (view->outputs & FF_BIT(FF_OUTPUT_WINDOW_DEPTH)) {
        write_window_depths(take, sight);
    }
    if (view->outputs & view->camera_frame & FF_BIT(FF_OUTPUT_NORMAL)) {
        turn_normals(take, sight);
    }
    return true;
}

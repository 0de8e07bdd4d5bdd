#include "renderer/scene/text_detail.h"

// With fewer, letters are softer than those of a finer texture.
enum { TEXELS_A_PIXEL = 2 };

// A flat picture magnifies what lies towards its edges. What would gain more lies outside it.
static const double MOST_EDGE_GAIN = 3;

double ff_layout_text_density(const ff_layout *layout) {
    double area = 0;
    for (size_t at = 0; at < layout->lettered.count; at++) {
        area += ff_lettering_area(layout->lettered.items[at]->figure->lettering);
    }
    return area > 0 ? ff_lettering_spare_density(area) : 0;
}

double ff_text_density_of(const ff_affine *to_pixels) {
    return TEXELS_A_PIXEL * fmax(ff_length(ff_affine_column(to_pixels, 0)),
                                 ff_length(ff_affine_column(to_pixels, 1)));
}

// Pixels a metre at the box's nearest point.
static double magnification(const ff_viewer *viewer, const ff_box *box) {
    const double focal = fmax(viewer->fx, viewer->fy);
    if (viewer->orthographic) {
        return focal;
    }
    const ff_vec3 eye = ff_affine_column(&viewer->to_world, 3);
    const ff_vec3 ahead = ff_affine_column(&viewer->to_world, 2);
    ff_vec3 gap;
    double nearest = 0;
    double farthest = 0;
    for (int axis = 0; axis < 3; axis++) {
        double low = box->min.at[axis] - eye.at[axis];
        double high = box->max.at[axis] - eye.at[axis];
        gap.at[axis] = FF_CLAMP(0, low, high);
        nearest += fmin(low * ahead.at[axis], high * ahead.at[axis]);
        farthest += fmax(low * ahead.at[axis], high * ahead.at[axis]);
    }
    if (viewer->wide) {
        return focal / ff_length(gap);
    }
    return farthest > 0 ? focal / fmax(nearest, ff_length(gap) / MOST_EDGE_GAIN) : 0;
}

bool ff_layout_detail_texts(const ff_layout *layout, const ff_viewer *viewer, ff_error *error) {
    const double least = ff_layout_text_density(layout);
    for (size_t at = 0; at < layout->lettered.count; at++) {
        const ff_graph_node *node = layout->lettered.items[at];
        for (size_t copy = 0; node->slot.staged && copy < ff_node_copies(node); copy++) {
            const ff_item *item = &layout->items.items[node->slot.first_item + copy];
            double needed =
                ff_text_density_of(&item->to_world) * magnification(viewer, &item->bounds);
            ff_lettering_want(node->figure->lettering, fmax(needed, least));
        }
    }
    bool applied = true;
    for (size_t at = 0; at < layout->lettered.count; at++) {
        applied &= ff_lettering_apply(layout->lettered.items[at]->figure->lettering, error);
    }
    return applied;
}

// Depth where a surface stops at least the view's solid alpha of the light.
#include "gl/host/material.glsl"

void main() {
    Point point = read_point();
    if (in_material(FF_CUT_OUT | FF_BLENDED | FF_TRANSMISSION) && !stops_light(point.plain, VIEW.solid_alpha)) {
        discard;
    }
}

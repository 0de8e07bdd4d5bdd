// The mean over a 4 x 4 block, of the pixels that lie on this pixel's surface.
// After: view. Host, for the pixel that is so far from this one, or the nearest within the view:
// `vec4 relief_beside(int right, int down)` and `vec4 source_beside(int right, int down)`.
vec4 denoised(vec2 pixel) {
    const float PLANE_PIXELS = 3.0; // how far off the surface's plane a neighbour may be
    vec4 here = relief_beside(0, 0);
    real level = dot(position_at(pixel, here.w), vec3(here));
    real slack = PLANE_PIXELS * pixel_size_at(here.w);
    vec4 sum = source_beside(0, 0);
    real count = 1.0;
    for (int down = -2; down < 2; down++) {
        for (int right = -2; right < 2; right++) {
            if (right == 0 && down == 0) {
                continue;
            }
            vec4 there = relief_beside(right, down);
            vec3 other = position_at(within_view(pixel + vec2(float(right), float(down))), there.w);
            mask alike = abs(dot(other, vec3(here)) - level) <= slack && dot(vec3(there), vec3(here)) > 0.8;
            sum += select(alike, source_beside(right, down), vec4(0.0));
            count += select(alike, real(1.0), real(0.0));
        }
    }
    return sum / count;
}

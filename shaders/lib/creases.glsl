// Screen-space ambient occlusion: how much of each pixel's sky its neighbours cover, along four
// directions that turn from pixel to pixel. denoise.glsl joins the sixteen turns.
// A neighbour counts only within the radius, and is taken to be most of it thick: what floats before
// a wall then hides its own part of the sky, not all that is below it, and so has no dark rim.
// After: view. Host: EFFECTS, and `real depth_at(vec2 pixel)`, 0 where there is nothing.

// The share of the light that arrives. `here` is the pixel's smooth normal and depth.
real open_between_creases(vec2 pixel, vec4 here) {
    const int DIRECTIONS = 4;
    const int STEPS = 6;
    const float LEAST_RISE = 0.1; // a sine; smooth normals are that far off their triangles'
    vec3 normal = vec3(here);
    vec3 position = position_at(pixel, here.w);
    real pixel_size = max(pixel_size_at(here.w), 1e-20);
    real pixels = min(EFFECTS.crease_radius / pixel_size, EFFECTS.crease_pixels);
    // Where the radius spans too many pixels, the search is narrower, but still twice as deep.
    real inverse_radius = 1.0 / min(EFFECTS.crease_radius, 2.0 * pixels * pixel_size);
    vec3 through = -0.75 * direction_to_eye(position);
    real turn = pattern_in_picture(pixel);
    vec2 way = vec2(cos(0.5 * PI * turn), sin(0.5 * PI * turn));
    real hidden = 0.0;
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        real shift = fract(5.0 * turn + 0.25 * float(direction));
        // In a loop of their own, the reads overlap.
        vec2 others[STEPS];
        real depths[STEPS];
        for (int at = 0; at < STEPS; at++) {
            real share = (float(at) + shift) * (1.0 / float(STEPS));
            others[at] = within_view(pixel + floor(way * (1.0 + share * share * pixels) + 0.5));
            depths[at] = depth_at(others[at]);
        }
        real highest = 0.0;
        real lowest = 1.0;
        for (int at = 0; at < STEPS; at++) {
            real z = depths[at];
            vec3 front = (position_at(others[at], z) - position) * inverse_radius;
            real squared = max(dot(front, front), 1e-20);
            real height = dot(front, normal);
            mask covers = z != 0.0 && squared < 1.0 && height > 0.0 && height * height > LEAST_RISE * LEAST_RISE * squared;
            if (some(covers)) {
                real rise = (height * inversesqrt(squared) - LEAST_RISE) * min(3.0 - 3.0 * squared, 1.0);
                highest = select(covers, max(highest, rise), highest);
                lowest = select(covers, min(lowest, dot(unit(front + through), normal) - LEAST_RISE), lowest);
            }
        }
        hidden += max(highest - max(lowest, 0.0), 0.0);
        way = vec2(-way.y, way.x);
    }
    real open = max(1.0 - hidden * (1.0 / (float(DIRECTIONS) * (1.0 - LEAST_RISE))), 1e-4);
    return select(here.w == 0.0, real(1.0), pow(open, 1.5 * EFFECTS.crease_intensity));
}

// Smooths edges in the finished picture, in the manner of Lottes's FXAA: find which way an edge
// runs, walk to its ends, and mix in the pixel across it by the share that the ideal line leaves
// on the other side. Alpha counts as contrast, so silhouettes get true partial coverage.
// Host, for any pixel, of which it takes the nearest that exists: `vec4 picture_at(vec2)`, and
// `real value_at(vec2)`, which is value_of that.
CONSTANT float LEAST_CONTRAST = 0.06;
CONSTANT float RELATIVE_CONTRAST = 0.15;
CONSTANT int EDGE_WALK = 8;

real value_of(vec4 color) {
    return dot(vec3(color), vec3(0.299, 0.587, 0.114)) * color.w - 0.5 * (1.0 - color.w);
}

// `around` holds the values to the left, to the right, above and below.
mask is_edge(real here, vec4 around) {
    real most = max(max(max(around.x, around.y), max(around.z, around.w)), here);
    real least = min(min(min(around.x, around.y), min(around.z, around.w)), here);
    return most - least > max(RELATIVE_CONTRAST * most, LEAST_CONTRAST);
}

// Premultiplied and close to linear.
vec4 as_light(vec4 color) {
    return vec4(vec3(color) * vec3(color) * color.w, color.w);
}

// How far the edge goes on in .x, and in .y by how much the mean across it has changed there.
vec2 walk_edge(vec2 pixel, vec2 along, vec2 across, real mean, real contrast) {
    vec2 end = vec2(float(EDGE_WALK) - 0.5, 0.0);
    mask going = contrast >= 0.0;
    for (int steps = 1; steps <= EDGE_WALK && some(going); steps++) {
        pixel += along;
        real change = 0.5 * (value_at(pixel) + value_at(pixel + across)) - mean;
        mask ends = going && abs(change) >= 0.25 * contrast;
        end = select(ends, vec2(float(steps) - 0.5, change), end);
        going = going && !ends;
    }
    return end;
}

// The colour of a pixel for which is_edge holds.
vec4 smooth_edge(vec2 pixel, real here, vec4 around) {
    vec4 corners = vec4(value_at(pixel + vec2(-1.0, -1.0)), value_at(pixel + vec2(1.0, -1.0)),
                        value_at(pixel + vec2(-1.0, 1.0)), value_at(pixel + vec2(1.0, 1.0)));
    real bend_down = abs(corners.x + corners.z - 2.0 * around.x) + abs(corners.y + corners.w - 2.0 * around.y) +
                     2.0 * abs(around.z + around.w - 2.0 * here);
    real bend_right = abs(corners.x + corners.y - 2.0 * around.z) + abs(corners.z + corners.w - 2.0 * around.w) +
                      2.0 * abs(around.x + around.y - 2.0 * here);
    mask level = bend_down >= bend_right;
    vec2 sides = select(level, vec2(around.z, around.w), vec2(around));
    mask before = abs(sides.x - here) >= abs(sides.y - here);
    real other = select(before, sides.x, sides.y);
    vec2 along = select(level, vec2(1.0, 0.0), vec2(0.0, 1.0));
    vec2 across = vec2(along.y, along.x) * select(before, real(-1.0), real(1.0));

    vec2 back = walk_edge(pixel, -along, across, 0.5 * (here + other), abs(here - other));
    vec2 forth = walk_edge(pixel, along, across, 0.5 * (here + other), abs(here - other));
    vec2 nearer = select(back.x < forth.x, back, forth);
    // Only a step towards the other side's value cuts into this pixel.
    mask cuts = nearer.y * (other - here) > 0.0 || (back.x == forth.x && back.y * (other - here) > 0.0);
    vec4 color = picture_at(pixel);
    vec4 light = mix(as_light(color), as_light(picture_at(pixel + across)), max(0.5 - nearer.x / (back.x + forth.x), 0.125));
    return select(cuts, vec4(sqrt(vec3(light) / max(light.w, 1e-6)), light.w), color);
}

// Smooths edges in the finished picture, in the manner of Lottes's FXAA: find which way an edge
// runs, walk to its ends, and mix in the pixel across it by the share that the ideal line leaves
// on the other side. Alpha counts as contrast, so silhouettes get true partial coverage.
layout(binding = 0) uniform sampler2D u_picture;

layout(location = 0) out vec4 o_color;

const float LEAST_CONTRAST = 0.06;
const float RELATIVE_CONTRAST = 0.15;
const int WALK = 8;

vec4 fetch(ivec2 pixel) {
    return texelFetch(u_picture, clamp(pixel, ivec2(0), textureSize(u_picture, 0) - 1), 0);
}

float weigh(vec4 color) {
    return dot(color.rgb, vec3(0.299, 0.587, 0.114)) * color.a - 0.5 * (1.0 - color.a);
}

float value_at(ivec2 pixel) {
    return weigh(fetch(pixel));
}

// Premultiplied and close to linear.
vec4 as_light(vec4 color) {
    return vec4(color.rgb * color.rgb * color.a, color.a);
}

// How far the edge goes on in .x, and in .y by how much the mean across it has changed there.
vec2 walk(ivec2 pixel, ivec2 along, ivec2 across, float mean, float contrast) {
    float change = 0.0;
    int steps = 0;
    while (steps < WALK && abs(change) < 0.25 * contrast) {
        steps++;
        pixel += along;
        change = 0.5 * (value_at(pixel) + value_at(pixel + across)) - mean;
    }
    return vec2(float(steps) - 0.5, abs(change) < 0.25 * contrast ? 0.0 : change);
}

vec4 smooth_edge(ivec2 pixel, vec4 color, vec4 around) {
    float here = weigh(color);
    vec4 corners = vec4(value_at(pixel + ivec2(-1, -1)), value_at(pixel + ivec2(1, -1)),
                        value_at(pixel + ivec2(-1, 1)), value_at(pixel + ivec2(1, 1)));
    float bend_down = abs(corners.x + corners.z - 2.0 * around.x) + abs(corners.y + corners.w - 2.0 * around.y) +
                      2.0 * abs(around.z + around.w - 2.0 * here);
    float bend_right = abs(corners.x + corners.y - 2.0 * around.z) + abs(corners.z + corners.w - 2.0 * around.w) +
                       2.0 * abs(around.x + around.y - 2.0 * here);
    bool level = bend_down >= bend_right;
    vec2 sides = level ? around.zw : around.xy;
    bool before = abs(sides.x - here) >= abs(sides.y - here);
    float other = before ? sides.x : sides.y;
    ivec2 along = level ? ivec2(1, 0) : ivec2(0, 1);
    ivec2 across = before ? -along.yx : along.yx;

    vec2 back = walk(pixel, -along, across, 0.5 * (here + other), abs(here - other));
    vec2 forth = walk(pixel, along, across, 0.5 * (here + other), abs(here - other));
    vec2 nearer = back.x < forth.x ? back : forth;
    // Only a step towards the other side's value cuts into this pixel.
    bool cuts = nearer.y * (other - here) > 0.0 || (back.x == forth.x && back.y * (other - here) > 0.0);
    float share = cuts ? max(0.5 - nearer.x / (back.x + forth.x), 0.125) : 0.0;
    vec4 light = mix(as_light(color), as_light(fetch(pixel + across)), share);
    return share > 0.0 ? vec4(sqrt(light.rgb / max(light.a, 1e-6)), light.a) : color;
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    o_color = fetch(pixel);
    float here = weigh(o_color);
    vec4 around = vec4(value_at(pixel - ivec2(1, 0)), value_at(pixel + ivec2(1, 0)),
                       value_at(pixel - ivec2(0, 1)), value_at(pixel + ivec2(0, 1)));
    float most = max(max(max(around.x, around.y), max(around.z, around.w)), here);
    float least = min(min(min(around.x, around.y), min(around.z, around.w)), here);
    if (most - least > max(LEAST_CONTRAST, RELATIVE_CONTRAST * most)) {
        o_color = smooth_edge(pixel, o_color, around);
    }
}

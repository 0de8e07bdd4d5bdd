// The camera, and what every other file uses.
// After: features, records. Host: VIEW, an ff_view_record.
CONSTANT float PI = 3.14159265;

#define ROWS(rows) rows[0], rows[1], rows[2]

vec3 turned(vec4 first, vec4 second, vec4 third, vec3 direction) {
    return vec3(dot(vec3(first), direction), dot(vec3(second), direction), dot(vec3(third), direction));
}

vec3 moved(vec4 first, vec4 second, vec4 third, vec3 point) {
    return turned(first, second, third, point) + vec3(first.w, second.w, third.w);
}

// The zero vector stays zero.
vec3 unit(vec3 vector) {
    return vector * inversesqrt(max(dot(vector, vector), 1e-37));
}

real largest(vec3 vector) {
    return max(vector.x, max(vector.y, vector.z));
}

real total(vec3 vector) {
    return vector.x + vector.y + vector.z;
}

// Three axes at right angles.
struct Frame {
    vec3 tangent;
    vec3 bitangent;
    vec3 normal;
};

vec3 into_frame(IN(Frame) frame, vec3 vector) {
    return vec3(dot(frame.tangent, vector), dot(frame.bitangent, vector), dot(frame.normal, vector));
}

vec3 out_of_frame(IN(Frame) frame, vec3 vector) {
    return frame.tangent * vector.x + frame.bitangent * vector.y + frame.normal * vector.z;
}

vec3 position_at(vec2 pixel, real z) {
    vec2 ray = pixel * vec2(VIEW.from_pixel) + vec2(VIEW.from_pixel.z, VIEW.from_pixel.w);
    return vec3(in_view(FF_ORTHOGRAPHIC) ? ray : ray * z, z);
}

vec2 pixel_of(vec3 position) {
    vec2 ray = in_view(FF_ORTHOGRAPHIC) ? vec2(position) : vec2(position) / position.z;
    return (ray - vec2(VIEW.from_pixel.z, VIEW.from_pixel.w)) / vec2(VIEW.from_pixel);
}

// The height of a pixel in metres, at this depth.
real pixel_size_at(real z) {
    return in_view(FF_ORTHOGRAPHIC) ? real(VIEW.from_pixel.y) : z * VIEW.from_pixel.y;
}

vec3 direction_to_eye(vec3 position) {
    return in_view(FF_ORTHOGRAPHIC) ? vec3(0.0, 0.0, -1.0) : -unit(position);
}

vec2 place_in_picture(vec2 pixel) {
    return pixel * vec2(VIEW.window) + vec2(VIEW.window.z, VIEW.window.w);
}

// The centre of the nearest pixel that exists.
vec2 within_view(vec2 pixel) {
    return min(max(pixel, vec2(0.5)), vec2(VIEW.size) - 0.5);
}

// A number from 0 to 1 that differs for each pixel of a 4 x 4 block, most between neighbours.
real pattern_at(vec2 pixel) {
    whole row = whole(pixel.y);
    whole odd = whole(pixel.x) ^ row;
    return (real(((odd & 1u) << 3u) | ((row & 1u) << 2u) | (odd & 2u) | ((row & 2u) >> 1u)) + 0.5) / 16.0;
}

// Counted in the whole picture, so that tiles join.
real pattern_in_picture(vec2 pixel) {
    return pattern_at(pixel + floor(vec2(VIEW.window.z, VIEW.window.w) / vec2(VIEW.window) + 0.5));
}

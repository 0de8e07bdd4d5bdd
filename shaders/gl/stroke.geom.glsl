// Makes quads of POINTS, of LINES, of the edges of triangles (WIRES), or else of their NORMALS. They
// cover what OpenGL's rules without smoothing would: a point is a square, and a line is so many
// pixels high in each column that it crosses, or wide in each row if it is steep.
#if defined(POINTS)
layout(points) in;
#elif defined(LINES)
layout(lines) in;
#else
layout(triangles) in;
#endif
layout(triangle_strip, max_vertices = 12) out;

in Varyings {
#include "gl/host/varyings.glsl"
} corners[];

out Varyings {
#include "gl/host/varyings.glsl"
};

#ifdef LAYERS
flat out int v_layer;
#endif
#define LAYER int(corners[0].v_numbers.w)
#include "gl/host/view.glsl"

layout(location = 1) uniform vec2 u_stroke; // the width; the length of normals, or 1 if wires are raised

invariant gl_Position;

const float SUBPIXELS = 256.0;
const float GUARD_PIXELS = 520.0; // half the widest line
// Raised wires come forward by this many pixels of their face's slope beyond their width, and by
// this share of their depth.
const float RAISE_PIXELS = 2.0;
const float RAISE_SHARE = 1e-6;

#define BETWEEN(name) name = mix(corners[ends.x].name, corners[ends.y].name, share)

// Here the pixels' centres are at whole numbers.
vec2 place_of(vec3 position) {
    return pixel_of(position) - 0.5;
}

// Its other values are those at `share` of the way between two corners.
void emit(vec2 place, float z, ivec2 ends, float share, float raise) {
    v_position = position_at(place + 0.5, z);
    vec4 clip = clip_position(v_position);
    if (raise > 0.0) {
        float step_up = raise * clip.w + RAISE_SHARE * abs(clip.z);
        clip.z = in_view(FF_ORTHOGRAPHIC) ? max(clip.z - step_up, 0.0) : min(clip.z + step_up, clip.w);
    }
    gl_Position = clip;
    BETWEEN(v_normal);
    BETWEEN(v_tangent);
    BETWEEN(v_uv0);
    BETWEEN(v_uv1);
    BETWEEN(v_vertex_color);
    v_color = corners[0].v_color;
    v_numbers = corners[0].v_numbers;
    v_places = corners[0].v_places;
    v_scale = corners[0].v_scale;
    v_object = corners[0].v_object;
    gl_PrimitiveID = gl_PrimitiveIDIn;
#ifdef LAYERS
    gl_Layer = v_layer = LAYER;
#endif
    EmitVertex();
}

float near_distance() {
    return distance_from_depth(in_view(FF_ORTHOGRAPHIC) ? 0.0 : 1.0);
}

// Narrows `kept` to the shares of a line at which a distance, given at its ends, is not negative.
void keep_inside(inout vec2 kept, float from, float to) {
    if (from < 0.0 && to < 0.0) {
        kept = vec2(1.0, 0.0);
    } else if (from < 0.0) {
        kept.x = max(kept.x, from / (from - to));
    } else if (to < 0.0) {
        kept.y = min(kept.y, from / (from - to));
    }
}

// The shares of a line between which it is past the near plane and close to the picture.
vec2 part_in_view(vec3 from, vec3 to) {
    vec2 kept = vec2(0.0, 1.0);
    keep_inside(kept, from.z - near_distance(), to.z - near_distance());
    for (int axis = 0; axis < 2; axis++) {
        keep_inside(kept, (from - position_at(vec2(-GUARD_PIXELS), from.z))[axis], (to - position_at(vec2(-GUARD_PIXELS), to.z))[axis]);
        keep_inside(kept, (position_at(VIEW.size + GUARD_PIXELS, from.z) - from)[axis], (position_at(VIEW.size + GUARD_PIXELS, to.z) - to)[axis]);
    }
    return kept;
}

vec2 snapped(vec2 place) {
    return roundEven(place * SUBPIXELS) / SUBPIXELS;
}

// The first column that is past an end of a line. A line has a pixel if it leaves the diamond within it.
float column_past(vec2 end, bool forwards) {
    end = snapped(end);
    vec2 centre = roundEven(end);
    if (abs(end.x - centre.x) + abs(end.y - centre.y) < 0.5) {
        return forwards ? centre.x : centre.x + 1.0;
    }
    return ceil(end.x);
}

// A quad turns as a triangle does whose `facing` has the same sign; it is negative on the front.
void draw_line(vec3 from, vec3 to, ivec2 ends, float facing, float raise) {
    vec2 kept = part_in_view(from, to);
    if (!(kept.x < kept.y)) {
        return;
    }
    vec3 start = kept.x > 0.0 ? mix(from, to, kept.x) : from;
    vec3 end = kept.y < 1.0 ? mix(from, to, kept.y) : to;
    start.z = max(start.z, near_distance());
    end.z = max(end.z, near_distance());
    vec2 a = place_of(start);
    vec2 b = place_of(end);
    bool steep = abs(b.y - a.y) > abs(b.x - a.x);
    a = steep ? a.yx : a;
    b = steep ? b.yx : b;
    bool forwards = b.x > a.x;
    vec2 edges = vec2(column_past(forwards ? a : b, forwards), column_past(forwards ? b : a, forwards)) - 0.5;
    if (!(edges.x < edges.y)) {
        return;
    }
    float reach = 0.5 * roundEven(u_stroke.x) * ((facing > 0.0) == steep ? 1.0 : -1.0);
    vec2 shares = (edges - a.x) / (b.x - a.x);
    vec2 value_shares = shares;
    if (abs(b.x - a.x) < 4.0) {
        // The values of a short line could run far beyond those at its ends. They are held to those
        // at the centres of its first and last columns.
        vec2 centres = clamp((edges + vec2(0.5, -0.5) - a.x) / (b.x - a.x), 0.0, 1.0);
        value_shares = centres + vec2(-0.5, 0.5) * ((centres.y - centres.x) / max(edges.y - edges.x - 1.0, 1.0));
    }
    for (int edge = 0; edge < 2; edge++) {
        // A centre on the quad's first side is in it, whatever the device's rule.
        float across = mix(a.y, b.y, shares[edge]) - 1.0 / SUBPIXELS;
        float along = value_shares[edge];
        if (!in_view(FF_ORTHOGRAPHIC)) {
            along *= start.z / max(mix(end.z, start.z, along), 0.5 * min(start.z, end.z));
        }
        float z = max(start.z + (end.z - start.z) * along, near_distance());
        if (edges.y - edges.x == 1.0) { // its textures' level follows from this change
            along += (float(edge) - 0.5) * clamp(1.0 / (b.x - a.x), -64.0, 64.0);
        }
        for (int side = -1; side < 2; side += 2) {
            vec2 place = vec2(edges[edge], across + float(side) * reach);
            emit(steep ? place.yx : place, z, ends, mix(kept.x, kept.y, along), raise);
        }
    }
    EndPrimitive();
}

#if defined(POINTS)
void main() {
    vec3 position = corners[0].v_position;
    if (!(position.z >= near_distance())) {
        return;
    }
    vec2 low = ceil(snapped(place_of(position) - 0.5 * u_stroke.x)) - 0.5;
    vec2 high = ceil(snapped(place_of(position) + 0.5 * u_stroke.x)) - 0.5;
    for (int corner = 0; corner < 4; corner++) {
        emit(vec2(corner < 2 ? low.x : high.x, corner % 2 == 0 ? low.y : high.y), position.z, ivec2(0), 0.0, 0.0);
    }
}
#elif defined(LINES)
void main() {
    draw_line(corners[0].v_position, corners[1].v_position, ivec2(0, 1), -1.0, 0.0);
}
#else
void main() {
    vec3 first = corners[0].v_position;
    vec3 normal = unit(cross(unit(corners[1].v_position - first), unit(corners[2].v_position - first)));
#ifdef WIRES
    float facing = in_view(FF_ORTHOGRAPHIC) ? normal.z : dot(normal, first);
    vec2 lean = abs(normal.xy * VIEW.from_pixel.xy);
    float slope = max(lean.x, lean.y) * (in_view(FF_ORTHOGRAPHIC) ? SHOT.depth.x : SHOT.depth.y) / max(abs(facing), 1e-30);
    float raise = u_stroke.y * (slope * (RAISE_PIXELS + u_stroke.x) + 1e-30);
    for (int at = 0; at < 3 && facing != 0.0; at++) {
        draw_line(corners[at].v_position, corners[(at + 1) % 3].v_position, ivec2(at, (at + 1) % 3), facing, raise);
    }
#else
    if (in_material(FF_VERTEX_NORMALS)) {
        for (int at = 0; at < 3; at++) {
            vec3 position = corners[at].v_position;
            draw_line(position, position + unit(corners[at].v_normal) * u_stroke.y, ivec2(at), -1.0, 0.0);
        }
    } else {
        vec3 middle = (first + corners[1].v_position + corners[2].v_position) / 3.0;
        draw_line(middle, middle + normal * u_stroke.y, ivec2(0), -1.0, 0.0);
    }
#endif
}
#endif

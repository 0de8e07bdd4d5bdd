// How much of a light gets past what casts shadows. A parallel map's nearness is -z in the light's
// frame, and another's is near / z.
// After: shadow_filter. Host: SHADOW(index), an ff_shadow_record, and
// `Texels shadow_texels(int shadow, real map, vec2 first, mask wanted)`.
CONSTANT float SHADOW_EDGE = 2.0;   // texels that the filter reaches
CONSTANT float SHADOW_LIFT = 1.0;   // texels by which a surface is raised, for where it curves
CONSTANT float LEAST_FACING = 0.05; // the cosine at which a surface counts as edge-on

// Where a surface is.
struct Site {
    vec3 position;
    vec3 face;  // the triangle's own normal
    vec3 bulge; // the normal times the radius of the round surface that the triangle stands for
    real setup;
};

// `turn` is how far the smooth normal moves over a pixel's width and height, which measure `size`.
vec3 smooth_bulge(vec3 normal, real size, real turn) {
    const float MOST_PIXELS = 1000.0;
    return normal * select(turn > 0.2 / MOST_PIXELS, size / max(turn, 1.0 / MOST_PIXELS), real(0.0));
}

vec3 into_face(vec3 vector, mask along_x, mask along_y) {
    return select(along_x, vec3(vector.y, vector.z, vector.x), select(along_y, vec3(vector.z, vector.x, vector.y), vector));
}

// Turns a point and a normal into the frame of the cube's face that sees the point.
real choose_face(INOUT(vec3) point, INOUT(vec3) normal) {
    vec3 size = abs(point);
    mask along_x = size.x >= max(size.y, size.z);
    mask along_y = size.y >= size.z;
    point = into_face(point, along_x, along_y);
    real side = select(point.z < 0.0, real(-1.0), real(1.0));
    point *= vec3(1.0, side, side);
    normal = into_face(normal, along_x, along_y) * vec3(1.0, side, side);
    return select(along_x, real(0.0), select(along_y, real(2.0), real(4.0))) + 0.5 * (1.0 - side);
}

vec2 place_in_map(vec3 lens, vec2 point) {
    return point * lens.x + vec2(lens.y, lens.z);
}

mask map_holds(vec2 place, float side) {
    return min(place.x, place.y) >= SHADOW_EDGE && max(place.x, place.y) < side - 1.0 - SHADOW_EDGE;
}

// A coarse mesh has triangles that are turned from the light though their smooth normals are not,
// and whose shadows would be jagged. This lifts such a point towards the round surface.
vec3 past_terminator(vec3 ray, vec3 face, vec3 bulge) {
    return bulge * select(dot(bulge, ray) < 0.0, 0.5 * max(dot(face, ray), 0.0), real(0.0));
}

// Where a site is in the light's frame, in which `normal` is its face's.
vec3 point_under_light(int shadow, IN(Site) site, vec3 normal) {
    vec3 point = moved(ROWS(SHADOW(shadow).to_light), site.position);
    return point + past_terminator(SHADOW(shadow).kind == FF_SHADOW_PARALLEL ? vec3(0.0, 0.0, 1.0) : unit(point), normal,
                                   turned(ROWS(SHADOW(shadow).to_light), site.bulge));
}

// A surface in one of a shadow's maps.
struct MapPlace {
    mask held; // the rest means nothing where this is false
    real map;
    vec2 place;
    real nearness;
    vec2 slope;
};

// `point` and `normal` are in the light's frame, and `seen` is the point in the camera's. It is
// raised by `gap`, as soft_shadows.glsl measures that.
MapPlace place_in_shadow(int shadow, vec3 point, vec3 normal, vec3 seen, real gap, mask wanted) {
    int count = SHADOW(shadow).count;
    bool parallel = SHADOW(shadow).kind == FF_SHADOW_PARALLEL;
    MapPlace at;
    at.map = float(count - 1);
    vec3 lens = vec3(SHADOW(shadow).maps[count - 1]);
    if (SHADOW(shadow).kind == FF_SHADOW_CUBE) {
        at.map = choose_face(point, normal);
    }
    for (int finer = count - 2; parallel && finer >= 0; finer--) {
        vec4 cascade = SHADOW(shadow).maps[finer];
        mask serves = seen.z <= cascade.w && map_holds(place_in_map(vec3(cascade), vec2(point)), SHADOW(shadow).side);
        at.map = select(serves, real(float(finer)), at.map);
        lens = select(serves, vec3(cascade), lens);
    }
    real inverse_z = parallel ? real(1.0) : 1.0 / max(point.z, 1e-20);
    at.place = place_in_map(lens, vec2(point) * inverse_z);
    at.held = wanted && map_holds(at.place, SHADOW(shadow).side) && (parallel ? wanted : point.z > 0.0);
    if (!some(at.held)) {
        return at;
    }

    real facing = parallel ? normal.z : dot(normal, point);
    real lean = select(facing < 0.0, real(-1.0), real(1.0));
    real steepness = 1.0 / max(abs(facing), LEAST_FACING * (parallel ? real(1.0) : length(point)));
    real texel = 1.0 / lens.x;
    real rounding = 2e-6 * total(abs(seen) + abs(point));
    real lift = (SHADOW(shadow).bias + rounding + SHADOW_LIFT * (parallel ? texel : texel * point.z)) * steepness + gap;
    at.nearness = parallel ? lift - point.z : SHADOW(shadow).near * inverse_z * (1.0 + lift);
    at.slope = vec2(normal) * (lean * steepness * texel * (parallel ? 1.0 : SHADOW(shadow).near));
    return at;
}

real light_at(int shadow, IN(MapPlace) at) {
    if (!some(at.held)) {
        return 1.0;
    }
    real lit = filter_shadow(shadow_texels(shadow, at.map, first_texel(at.place), at.held), at.place, at.nearness, at.slope);
    return select(at.held, lit, real(1.0));
}

// It is 1 where it is not `wanted`.
real shadow_at(int shadow, IN(Site) site, mask wanted) {
    if (SHADOW(shadow).count == 0) {
        return 1.0;
    }
    vec3 normal = turned(ROWS(SHADOW(shadow).to_light), site.face);
    return light_at(shadow, place_in_shadow(shadow, point_under_light(shadow, site, normal), normal, site.position, 0.0, wanted));
}

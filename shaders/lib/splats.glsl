// Gaussian splats, as Kerbl et al. 2023 draw them: each is flattened to an ellipse, and they are
// blended from the nearest on, in sRGB values.
// After: view, cloud_record. Host: CLOUD, an ff_cloud_record, and `vec4 harmonics(int group, int channel)`.
CONSTANT float SPLAT_WIDENING = 0.3; // square pixels, added to the variance
CONSTANT float HALF_LOG2_E = 0.72134752;

struct Splat {
    vec3 centre;
    vec4 rotation;
    vec3 size;
    real opacity;
};

struct FlatSplat {
    Footprint footprint;
    vec4 box;    // the first column and row that it covers, and the last
    vec3 centre; // in the camera's space
    real order;  // not negative
    mask seen;
};

// Its axes in the camera's space, each of unit length in the mesh's.
Frame splat_axes(vec4 q) {
    vec3 first = vec3(0.5 - q.y * q.y - q.z * q.z, q.x * q.y + q.w * q.z, q.x * q.z - q.w * q.y);
    vec3 second = vec3(q.x * q.y - q.w * q.z, 0.5 - q.x * q.x - q.z * q.z, q.y * q.z + q.w * q.x);
    vec3 third = vec3(q.x * q.z + q.w * q.y, q.y * q.z - q.w * q.x, 0.5 - q.x * q.x - q.y * q.y);
    Frame axes;
    axes.tangent = turned(ROWS(CLOUD.to_camera), 2.0 * first);
    axes.bitangent = turned(ROWS(CLOUD.to_camera), 2.0 * second);
    axes.normal = turned(ROWS(CLOUD.to_camera), 2.0 * third);
    return axes;
}

FlatSplat flatten_splat(IN(Splat) splat) {
    FlatSplat result;
    vec3 centre = moved(ROWS(CLOUD.to_camera), splat.centre);
    real nearness = CLOUD.orthographic != 0 ? real(1.0) : 1.0 / centre.z;
    vec2 ray = vec2(centre) * nearness;
    vec2 slope = min(max(ray, vec2(CLOUD.slopes)), vec2(CLOUD.slopes.z, CLOUD.slopes.w));
    Frame axes = splat_axes(splat.rotation);
    // The pixels by which a deviation along each axis moves it.
    vec3 across = into_frame(axes, vec3(1.0, 0.0, -slope.x)) * splat.size * (nearness * CLOUD.lens.x);
    vec3 down = into_frame(axes, vec3(0.0, 1.0, -slope.y)) * splat.size * (nearness * CLOUD.lens.y);
    vec2 variance = vec2(dot(across, across), dot(down, down)) + SPLAT_WIDENING;
    // The determinant as a sum, since a needle's difference of products would cancel.
    vec3 minors = cross(across, down);
    real bare = dot(minors, minors);
    real determinant = bare + SPLAT_WIDENING * (variance.x + variance.y - SPLAT_WIDENING);
    real opacity = splat.opacity * CLOUD.tint.w;
    if (CLOUD.antialiased != 0) {
        opacity *= sqrt(bare / determinant);
    }
    vec2 pixel = ray * vec2(CLOUD.lens) + vec2(CLOUD.lens.z, CLOUD.lens.w);
    result.footprint.centre = pixel;
    result.footprint.across = sqrt(HALF_LOG2_E * variance.y / determinant);
    result.footprint.shear = dot(across, down) / variance.y;
    result.footprint.down = sqrt(HALF_LOG2_E / variance.y);
    result.footprint.strength = log2(max(opacity, 1e-6));
    real above = result.footprint.strength - FAINTEST_SPLAT;
    vec2 reach = sqrt(variance * (max(above, 0.0) / HALF_LOG2_E));
    vec2 first = max(-floor(reach + 0.5 - pixel), 0.0);
    vec2 last = min(floor(pixel + reach - 0.5), vec2(CLOUD.size) - 1.0);
    result.box = vec4(first.x, first.y, last.x, last.y);
    result.centre = centre;
    result.order = CLOUD.by_distance != 0 ? length(centre) : centre.z;
    result.seen = centre.z > CLOUD.near && centre.z < CLOUD.far && above >= 0.0 && determinant < 1e30 &&
                  first.x <= last.x && first.y <= last.y;
    return result;
}

vec3 harmonic_terms(int group, vec4 basis) {
    return vec3(dot(basis, harmonics(group, 0)), dot(basis, harmonics(group, 1)), dot(basis, harmonics(group, 2)));
}

// sRGB values, from the real spherical harmonics with the Condon-Shortley phase.
vec3 splat_color(vec3 centre) {
    vec3 d = unit(centre * CLOUD.eye.w - vec3(CLOUD.eye));
    vec3 color = harmonic_terms(0, vec4(1.0, -0.48860251 * d.y, 0.48860251 * d.z, -0.48860251 * d.x));
    vec3 squares = d * d;
    real level = squares.x + squares.y;
    real skew = squares.x - squares.y;
    real steep = 4.0 * squares.z - level;
    if (CLOUD.groups > 1) {
        color += harmonic_terms(1, vec4(1.09254843 * d.x * d.y, -1.09254843 * d.y * d.z,
                                        0.31539157 * (2.0 * squares.z - level), -1.09254843 * d.x * d.z));
    }
    if (CLOUD.groups > 2) {
        color += harmonic_terms(2, vec4(0.54627422 * skew, -0.59004359 * d.y * (3.0 * squares.x - squares.y),
                                        2.89061144 * d.x * d.y * d.z, -0.45704580 * d.y * steep));
    }
    if (CLOUD.groups > 3) {
        color += harmonic_terms(3, vec4(0.37317633 * d.z * (2.0 * squares.z - 3.0 * level), -0.45704580 * d.x * steep,
                                        1.44530572 * d.z * skew, -0.59004359 * d.x * (squares.x - 3.0 * squares.y)));
    }
    return max(color, 0.0) * vec3(CLOUD.tint);
}

// At right angles to its two longer axes, on the camera's side; in the world.
vec3 splat_normal(IN(Splat) splat, vec3 centre) {
    Frame axes = splat_axes(splat.rotation);
    vec3 size = splat.size;
    vec3 normal = select(size.z <= min(size.x, size.y), cross(axes.tangent, axes.bitangent),
                         select(size.y <= size.x, cross(axes.normal, axes.tangent), cross(axes.bitangent, axes.normal)));
    real facing = CLOUD.orthographic != 0 ? normal.z : dot(normal, centre);
    return turned(ROWS(VIEW.to_world), unit(select(facing > 0.0, -normal, normal)));
}

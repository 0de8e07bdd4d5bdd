// One copy of a mesh of Gaussian splats, as a shot sees it. Laid out as the other records are.
struct ff_cloud_record {
    vec4 to_camera[3];
    vec4 eye;    // in the mesh's space, a point p is seen in the direction p * .w - .xyz
    vec4 tint;   // of sRGB values, and of the opacity
    vec4 lens;   // a ray, or an offset if orthographic, lands on the pixel xy * .xy + .zw
    vec4 slopes; // the least x and y, and the most, at which a splat's shape follows its ray
    vec2 size;
    float near;
    float far;
    int orthographic;
    int by_distance; // splats are sorted by that, and not by their z
    int groups;      // of harmonics
    int antialiased;
};

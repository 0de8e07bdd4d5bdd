// What is counted for each shot. Mirrors ff_gl_tally.
struct Tally {
    uint triangles, triangles_high; // that culling left, those of its maps included
    uint passed;                    // not 0 if culling left anything in its own frustum
    uint shown;                     // the same if a pixel shows anything
};

layout(std430, binding = 7) coherent buffer Tallies { Tally u_tallies[]; };

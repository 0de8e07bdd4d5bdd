// What a flattened Gaussian splat covers.
CONSTANT float FAINTEST_SPLAT = -7.99435344; // log2(1 / 255): it has no alpha below that
CONSTANT float MOST_SPLAT_ALPHA = 0.99;
CONSTANT float LEAST_CLEAR = 1.0 / 1024.0; // splats that let less through are opaque

// At (x, y) from its centre, log2(alpha) is strength - (across (x - shear y))^2 - (down y)^2.
struct Footprint {
    vec2 centre;
    real across;
    real shear;
    real down;
    real strength;
};

real splat_alpha(IN(Footprint) footprint, vec2 pixel) {
    vec2 offset = pixel - footprint.centre;
    real sideways = footprint.across * (offset.x - footprint.shear * offset.y);
    real lengthways = footprint.down * offset.y;
    real power = footprint.strength - sideways * sideways - lengthways * lengthways;
    return select(power >= FAINTEST_SPLAT, min(exp2(power), MOST_SPLAT_ALPHA), 0.0);
}

// The splat that leaves no more than this clear is the one that the data outputs show.
float solid_clearness(float solid_alpha) {
    return solid_alpha < 0.001 ? 0.999 : 1.0 - solid_alpha;
}

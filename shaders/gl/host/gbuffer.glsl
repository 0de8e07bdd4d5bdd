// Core PBR in one texel of four integers, so that lighting needs a single fetch. From the low bits:
//   x  square root of the colour (11, 11 and 10 bits)
//   y  normal, octahedral (16 each)
//   z  roughness (9), metallic (8), occlusion (7), has a specular layer (1), 1 + light setup (7);
//      0 where there is nothing
//   w  emission, three 9-bit mantissas and one exponent
struct Sample {
    vec3 color;
    float occlusion;
    vec3 normal;
    vec2 metallic_roughness;
    float specular;
    float setup;
    vec3 emission;
};

vec2 fold(vec2 point) {
    return (1.0 - abs(point.yx)) * mix(vec2(1.0), vec2(-1.0), lessThan(point, vec2(0.0)));
}

uint to_field(float share, int bits, int first_bit) {
    return uint(clamp(share, 0.0, 1.0) * float((1 << bits) - 1) + 0.5) << first_bit;
}

float from_field(uint word, int bits, int first_bit) {
    return float(int(word >> first_bit) & ((1 << bits) - 1)) * (1.0 / float((1 << bits) - 1));
}

uvec4 pack_sample(Sample value) {
    vec3 color = sqrt(max(value.color, 0.0));
    vec3 normal = value.normal / max(dot(abs(value.normal), vec3(1.0)), 1e-20);
    vec3 emission = clamp(value.emission, 0.0, 65000.0);
    int exponent = (floatBitsToInt(max(max(emission.r, emission.g), max(emission.b, 1.6e-5))) >> 23) - 111;
    uvec3 mantissas = min(uvec3(emission * intBitsToFloat((151 - exponent) << 23) + 0.5), 511u);
    return uvec4(to_field(color.r, 11, 0) | to_field(color.g, 11, 11) | to_field(color.b, 10, 22),
                 packSnorm2x16(normal.z > 0.0 ? fold(normal.xy) : normal.xy),
                 to_field(value.metallic_roughness.y, 9, 0) | to_field(value.metallic_roughness.x, 8, 9) |
                     to_field(value.occlusion, 7, 17) | to_field(value.specular, 1, 24) |
                     (uint(value.setup) + 1u) << 25,
                 mantissas.r | mantissas.g << 9 | mantissas.b << 18 | uint(exponent) << 27);
}

Sample unpack_sample(uvec4 texel) {
    vec3 color = vec3(from_field(texel.x, 11, 0), from_field(texel.x, 11, 11), from_field(texel.x, 10, 22));
    vec2 point = vec2(int(texel.y << 16) >> 16, int(texel.y) >> 16) * (1.0 / 32767.0);
    float z = abs(point.x) + abs(point.y) - 1.0;
    vec3 emission = vec3(ivec3(texel.www >> uvec3(0, 9, 18) & 511u)) * intBitsToFloat((int(texel.w >> 27) + 103) << 23);
    return Sample(color * color, from_field(texel.z, 7, 17), normalize(vec3(z > 0.0 ? fold(point) : point, z)),
                  vec2(from_field(texel.z, 8, 9), from_field(texel.z, 9, 0)), from_field(texel.z, 1, 24),
                  float(int(texel.z >> 25) - 1), emission);
}

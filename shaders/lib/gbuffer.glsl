// Core PBR in one texel of four integers, so that lighting needs a single fetch:
//   x  square root of the colour, occlusion (8 bits each)
//   y  normal, octahedral (16 bits each)
//   z  roughness (10), metallic (8), has a specular layer (1), 1 + light setup (13); 0: nothing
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

uvec4 pack_sample(Sample value) {
    vec3 normal = value.normal / max(dot(abs(value.normal), vec3(1.0)), 1e-20);
    uvec3 numbers = uvec3(vec3(value.metallic_roughness, value.specular) * vec3(255.0, 1023.0, 1.0) + 0.5);
    vec3 emission = clamp(value.emission, 0.0, 65000.0);
    int exponent = (floatBitsToInt(max(max(emission.r, emission.g), max(emission.b, 1.6e-5))) >> 23) - 111;
    uvec3 mantissas = min(uvec3(emission * intBitsToFloat((151 - exponent) << 23) + 0.5), 511u);
    return uvec4(packUnorm4x8(vec4(sqrt(max(value.color, 0.0)), value.occlusion)),
                 packSnorm2x16(normal.z > 0.0 ? fold(normal.xy) : normal.xy),
                 numbers.y | numbers.x << 10 | numbers.z << 18 | (uint(value.setup) + 1u) << 19,
                 mantissas.r | mantissas.g << 9 | mantissas.b << 18 | uint(exponent) << 27);
}

Sample unpack_sample(uvec4 texel) {
    vec4 color = unpackUnorm4x8(texel.x);
    vec2 point = unpackSnorm2x16(texel.y);
    float z = abs(point.x) + abs(point.y) - 1.0;
    vec3 mantissas = vec3(ivec3(texel.www >> uvec3(0, 9, 18) & 511u));
    return Sample(color.rgb * color.rgb, color.a, normalize(vec3(z > 0.0 ? fold(point) : point, z)),
                  vec2(int(texel.z >> 10 & 255u), int(texel.z & 1023u)) * vec2(1.0 / 255.0, 1.0 / 1023.0),
                  float(int(texel.z >> 18 & 1u)), float(int(texel.z >> 19) - 1),
                  mantissas * intBitsToFloat((int(texel.w >> 27) + 103) << 23));
}

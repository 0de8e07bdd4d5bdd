// The mean far light in a GGX lobe as it really is, stretched at grazing angles and cut off by the
// horizon, from LOBE_RAYS rays. Each of a pixel's samples takes other rays of one sequence, the same
// for all pixels, and each ray is blurred by its share of the lobe, so there is no noise (Krivanek
// and Colbert, "Real-time Shading with Filtered Importance Sampling").
#ifdef LOBE_RAYS

const float BLURRED_FOR_RAYS = 96.0; // a few less than a pixel has, so that their squares overlap
const float BLURRED_UNDER_SUN = 20.0; // or each ray would show a sun of its own
const float LEAST_RAY_ANGLE = 0.003;
// The bronze ratio. Unlike the golden one, it also spreads every fourth ray evenly.
const float TURN_A_RAY = 0.30277564;

// `frame` is tangent, bitangent and normal, and `alphas` go with the first two. `fresnel` is the
// reflectance head on and grazing.
vec3 light_in_lobe(mat3 frame, vec3 to_eye, vec2 alphas, vec2 fresnel) {
    vec3 eye = to_eye * frame;
    eye.z = max(eye.z, 1e-4);
    vec3 stretch = vec3(max(alphas, 1e-4), 1.0);
    float eye_length = length(eye * stretch);
    // Visible normals that cannot reflect to above the horizon are left out (Eto and Tokuyoshi,
    // "Bounded VNDF Sampling for Smith-GGX Reflections").
    float side = 1.0 + length(eye.xy);
    float least = min(stretch.x, stretch.y);
    float bound = eye.z * (1.0 - least * least) * side * side / (side * side + least * least * eye.z * eye.z);
    float rays = mix(BLURRED_FOR_RAYS, BLURRED_UNDER_SUN, smoothstep(0.05, 0.25, VIEW.things.a));
    float spread = sqrt(2.0 * PI * stretch.x * stretch.y * (bound + eye_length) / rays);

    vec4 sum = vec4(0.0);
    for (int ray = 0; ray < LOBE_RAYS; ray++) {
        float index = float(ray) * VIEW.settings.w + VIEW.settings.z;
        float z = 1.0 - (index + 0.5) / (float(LOBE_RAYS) * VIEW.settings.w) * (1.0 + bound / eye_length);
        float turn = 2.0 * PI * fract(TURN_A_RAY * index);
        vec3 facet = vec3(sqrt(1.0 - z * z) * vec2(cos(turn), sin(turn)), z) + eye * stretch / eye_length;
        float widening = dot(facet, facet);
        facet *= stretch;
        widening /= dot(facet, facet);
        facet = normalize(facet);
        vec3 light = reflect(-eye, facet);
        light.z = max(light.z, 0.0);
        float masking = light.z / (light.z * eye_length + eye.z * length(light * stretch) + 1e-9);
        float weight = masking * (mix(fresnel.x, fresnel.y, schlick_weight(dot(eye, facet))) + 1e-4) + 1e-12;
        sum += vec4(panorama_radiance(frame * light, max(spread * widening, LEAST_RAY_ANGLE)), 1.0) * weight;
    }
    return sum.rgb / sum.a;
}

// Any frame around a normal, turning smoothly over all that face the camera.
mat3 frame_around(vec3 normal) {
    vec3 shear = vec3(normal.xy, normal.z - 1.0) / min(normal.z - 1.0, -1e-6);
    return mat3(vec3(1.0, 0.0, 0.0) + normal.x * shear, vec3(0.0, 1.0, 0.0) + normal.y * shear, normal);
}

#endif

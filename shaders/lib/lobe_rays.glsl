// The mean far light in a GGX lobe as it really is, stretched at grazing angles and cut off by the
// horizon. Each shading of a pixel takes other rays of one sequence, the same for all pixels, and
// each ray is blurred by its share of the lobe, so there is no noise (Krivanek and Colbert,
// "Real-time Shading with Filtered Importance Sampling").
// After: environment, ggx.
CONSTANT float BLURRED_FOR_RAYS = 96.0;  // a few less than a pixel has, so that their squares overlap
CONSTANT float BLURRED_UNDER_SUN = 20.0; // or each ray would show a sun of its own
CONSTANT float LEAST_RAY_ANGLE = 0.003;
// The bronze ratio. Unlike the golden one, it also spreads every fourth ray evenly.
CONSTANT float TURN_A_RAY = 0.30277564;

// `alphas` go with the tangent and the bitangent. `fresnel` is the reflectance head on and grazing.
vec3 light_in_lobe(IN(Frame) frame, vec3 to_eye, vec2 alphas, vec2 fresnel) {
    vec3 eye = into_frame(frame, to_eye);
    eye.z = max(eye.z, 1e-4);
    vec3 stretch = vec3(max(alphas, 1e-4), 1.0);
    real eye_length = length(eye * stretch);
    // Visible normals that cannot reflect to above the horizon are left out (Eto and Tokuyoshi,
    // "Bounded VNDF Sampling for Smith-GGX Reflections").
    real side = 1.0 + length(vec2(eye));
    real least = min(stretch.x, stretch.y);
    real bound = eye.z * (1.0 - least * least) * side * side / (side * side + least * least * eye.z * eye.z);
    real rays = BLURRED_FOR_RAYS + (BLURRED_UNDER_SUN - BLURRED_FOR_RAYS) * smoothstep(0.05, 0.25, VIEW.sun_share);
    real spread = sqrt(2.0 * PI * stretch.x * stretch.y * (bound + eye_length) / rays);
    real descent = (1.0 + bound / eye_length) / (float(VIEW.lobe_rays) * VIEW.ray_step);
    vec3 lean = eye * stretch / eye_length;

    vec4 sum = vec4(0.0);
    for (int ray = 0; ray < VIEW.lobe_rays; ray++) {
        real index = float(ray) * VIEW.ray_step + VIEW.first_ray;
        real z = 1.0 - (index + 0.5) * descent;
        real turn = 2.0 * PI * fract(TURN_A_RAY * index);
        vec3 facet = vec3(sqrt(max(1.0 - z * z, 0.0)) * vec2(cos(turn), sin(turn)), z) + lean;
        real widening = dot(facet, facet);
        facet *= stretch;
        widening /= dot(facet, facet);
        facet = unit(facet);
        vec3 light = reflect(-eye, facet);
        light.z = max(light.z, 0.0);
        real masking = light.z / (light.z * eye_length + eye.z * length(light * stretch) + 1e-9);
        real weight = masking * (mix(fresnel.x, fresnel.y, schlick_weight(dot(eye, facet))) + 1e-4) + 1e-12;
        vec3 radiance = panorama_radiance(out_of_frame(frame, light), max(spread * widening, LEAST_RAY_ANGLE));
        sum += vec4(radiance, 1.0) * weight;
    }
    return vec3(sum) / sum.w;
}

// Any frame around a normal, turning smoothly over all that face the camera.
Frame frame_around(vec3 normal) {
    vec3 shear = vec3(normal.x, normal.y, normal.z - 1.0) / min(normal.z - 1.0, -1e-6);
    Frame frame;
    frame.tangent = vec3(1.0, 0.0, 0.0) + normal.x * shear;
    frame.bitangent = vec3(0.0, 1.0, 0.0) + normal.y * shear;
    frame.normal = normal;
    return frame;
}

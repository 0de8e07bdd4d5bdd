// shaders/lib/pbr.glsl and ggx.glsl for core materials. They explain the terms.
#pragma once

#include "renderer/simd/samples.h"

#ifdef FF_LANES

typedef struct {
    vectors normal, to_eye;
    floats n_dot_v, roughness;
    floats alpha_squared, eye_masking; // for lights, whose highlights have a least roughness
    vectors diffuse, f0, gain, reflectance;
    floats f90;
} pbr;

KERNEL floats schlick_weight(floats cosine) {
    floats rest = between(1 - cosine, 0, 1);
    floats squared = rest * rest;
    return squared * squared * rest;
}

KERNEL floats albedo_fit(const float terms[4][4], floats roughness, floats warped) {
    floats total = all(0);
#pragma GCC unroll 4
    for (int power = 3; power >= 0; power--) {
        const float *term = terms[power];
        total += ((warped * term[3] + term[2]) * warped + term[1]) * warped + term[0];
        total *= roughness;
    }
    return total;
}

KERNEL pbr pbr_surface(const ff_samples *samples, float specular) {
    static const float WHOLE[4][4] = {{-1.4334F, 4.1053F, -1.4607F, -1.4565F},
                                      {7.2227F, -32.4269F, 29.1446F, -1.7615F},
                                      {-11.4028F, 60.4872F, -70.5797F, 15.9689F},
                                      {5.6376F, -33.3015F, 43.9418F, -13.3778F}};
    static const float GRAZING[4][4] = {{-2.0801F, 12.1161F, -19.1312F, 9.1233F},
                                        {-1.3351F, -34.5283F, 82.333F, -46.7175F},
                                        {6.044F, 35.6335F, -104.3798F, 63.1252F},
                                        {-3.5999F, -12.3911F, 42.759F, -26.9786F}};
    pbr surface;
    surface.normal = unit(samples->normal);
    surface.to_eye = unit((vectors){{-samples->ray[0], -samples->ray[1], all(-1)}});
    floats n_dot_v = surface.n_dot_v = between(dot(surface.normal, surface.to_eye), 1e-4F, 1);
    floats roughness = surface.roughness = samples->roughness;
    floats alpha = most(roughness * roughness, all(0.045F * 0.045F));
    surface.alpha_squared = alpha * alpha;
    surface.eye_masking = _mm256_sqrt_ps(n_dot_v * n_dot_v * (1 - alpha * alpha) + alpha * alpha);

    floats warped = 1.3F * n_dot_v / (n_dot_v + 0.3F);
    floats whole = least(1 + albedo_fit(WHOLE, roughness, warped), all(1));
    floats grazing = least(
        most(schlick_weight(n_dot_v) + albedo_fit(GRAZING, roughness, warped), all(0)), whole);
    floats lost = 1 / whole - 1;
    float dielectric = 0.04F * specular;
    floats coat = (dielectric * (whole - grazing) + specular * grazing) * (1 + dielectric * lost);

    vectors color = {{between(samples->color.at[0], 0, 1), between(samples->color.at[1], 0, 1),
                      between(samples->color.at[2], 0, 1)}};
    floats metallic = samples->metallic;
    surface.diffuse = scaled(color, (1 - metallic) * (1 - coat));
    surface.f0 = mixed(grey(all(dielectric)), color, metallic);
    surface.f90 = specular + (1 - specular) * metallic;
    surface.gain = sum(grey(all(1)), scaled(surface.f0, lost));
    vectors metal = product(sum(scaled(color, whole - grazing), grey(grazing)),
                            sum(grey(all(1)), scaled(color, lost)));
    surface.reflectance = mixed(grey(coat), metal, metallic);
    return surface;
}

// The radiance under a white light of intensity pi, times `strength`.
KERNEL vectors reflect_light(const pbr *surface, vectors to_light, floats strength) {
    floats n_dot_l = between(dot(surface->normal, to_light), 0, 1);
    vectors halfway = unit(sum(to_light, surface->to_eye));
    floats n_dot_h = dot(surface->normal, halfway);
    floats squared = surface->alpha_squared;
    floats spread = most(1 - n_dot_h * n_dot_h, all(0)) + n_dot_h * n_dot_h * squared;
    floats masking = n_dot_l * surface->eye_masking +
                     surface->n_dot_v * _mm256_sqrt_ps(n_dot_l * n_dot_l * (1 - squared) + squared);
    floats lobe = 0.5F * squared / most(spread * spread * masking, all(1e-20F));
    vectors fresnel =
        mixed(surface->f0, grey(surface->f90), schlick_weight(dot(to_light, halfway)));
    return scaled(sum(surface->diffuse, scaled(product(fresnel, surface->gain), lobe)),
                  n_dot_l * strength);
}

// The direction of the far light in the lobe; of any length.
KERNEL vectors lobe_peak(const pbr *surface) {
    floats alpha = surface->roughness * surface->roughness;
    floats rest = most(1 - alpha, all(0));
    vectors mirror = sum(scaled(surface->normal, 2 * dot(surface->normal, surface->to_eye)),
                         scaled(surface->to_eye, all(-1)));
    return mixed(surface->normal, mirror, rest * (_mm256_sqrt_ps(rest) + alpha));
}

#endif

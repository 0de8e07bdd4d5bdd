// Depth where a blended or transmissive surface stops at least the view's solid alpha of the light.
#include "lib/material.glsl"

void main() {
    vec4 color = base_color();
    float through = transmission() * (1.0 - metallic_roughness().x) * dot(color.rgb, vec3(1.0 / 3.0));
    if (color.a <= 0.0 || color.a * (1.0 - through) < VIEW.settings.y) {
        discard;
    }
}

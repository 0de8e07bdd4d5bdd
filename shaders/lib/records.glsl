// What is the same for many pixels. The layout is alike in C, std140 and std430.
// Three vec4 together are the rows of an affine transform.
#define FF_MOST_SUNS 4
#define FF_MOST_SHADOW_MAPS 6

// Kinds of shadow.
#define FF_SHADOW_PARALLEL 0 // cascades, the finest first
#define FF_SHADOW_CONE 1
#define FF_SHADOW_CUBE 2 // face 2a looks along +a and face 2a + 1 along -a, with x on the next axis

// Shapes of lamp.
#define FF_LAMP_POINT 0
#define FF_LAMP_DISC 1 // a directional one; its half sides are those at a metre's distance
#define FF_LAMP_RECTANGLE 2

struct ff_view_record {
    vec4 from_pixel; // a pixel's ray, or its offset if orthographic, is its xy * .xy + .zw
    vec4 window;     // its place in the whole picture, from 0 to 1, in the same way
    vec2 size;
    float exposure;
    float solid_alpha;
    vec4 to_world[3]; // of directions
    vec4 to_environment[3];
    vec3 ambient;
    float environment_intensity;
    vec4 background; // premultiplied
    vec3 things;     // as in ff_scenery
    float sun_share; // of the environment's light
    vec3 floor_color;
    float panorama_rows;
    vec4 floor_plane; // zero without a floor
    vec3 room_light;  // as in ff_stage_environment
    float daylight;   // 1 minus its enclosure
    int sun_count;
    int lobe_rays;   // for each lobe that is shaded
    float first_ray; // a pixel's shadings take turns: this one has every `ray_step`th ray
    float ray_step;
    vec4 sun_direction[FF_MOST_SUNS]; // towards the light; .w is its setup
    vec4 sun_color[FF_MOST_SUNS];     // .w is its shadow, or -1
};

struct ff_effects_record {
    vec4 to_ground[3]; // to a place from 0 to 1 in the contact map, and the height over the ground
    vec4 to_frame[3];  // as in ff_sight, for the ground's shadow to end in
    vec4 ink_color;
    float depth_threshold;
    float depth_sensitivity;
    float normal_threshold;
    float softness;
    int straight_tap; // pixels from an outlined pixel to those that it is compared with
    int diagonal_tap;
    float bloom_threshold;
    float bloom_intensity;
    float crease_radius; // metres
    float crease_pixels; // the most that they span
    float crease_intensity;
    float ground_opacity;
    vec2 unused;
    float solidity;        // as in ff_ground_fit
    float flat_background; // the alpha of a colour or an image that is laid behind the picture
};

struct ff_material_record {
    vec3 emissive;
    float alpha_cutoff;
    float metallic;
    float roughness;
    float normal_scale;
    float occlusion_strength;
    vec3 specular_color;
    float specular;
    vec3 phong_ambient;
    float shininess;
    vec3 phong_diffuse;
    float ior;
    vec3 phong_specular;
    float transmission;
    vec3 sheen_color;
    float sheen_roughness;
    vec3 absorption; // a metre
    float thickness;
    float clearcoat;
    float clearcoat_roughness;
    float clearcoat_normal_scale;
    float ptex_exposure;
    float iridescence;
    float iridescence_ior;
    vec2 iridescence_thickness; // least and most
    vec2 anisotropy_direction;
    float anisotropy;
    float ptex_power; // 1 / gamma
    vec3 unused;
    float ptex_saturation;
};

struct ff_lamp_record {
    vec3 position;
    float inverse_range_squared;
    vec3 color; // its intensity over pi included; a rectangle's radiance
    float setup;
    vec3 to_light; // along its axis
    int shadow;    // or -1
    vec3 falloff;  // constant, linear, quadratic
    int directional;
    float cone_scale;
    float cone_offset;
    int cone_squared;
    int on_object;
    vec3 half_width;
    int shape;
    vec3 half_height;
    float radius; // of a disc, in radians
};

struct ff_shadow_record {
    vec4 to_light[3];
    int kind;
    int count; // of maps
    float bias;
    float side; // of each, in texels
    vec2 unused;
    float longest_gap; // between a parallel light's casters
    float near;
    vec4 maps[FF_MOST_SHADOW_MAPS]; // focal length, centre, and the view's z up to which it serves
};

// A part of the sky, with a map whose depth runs from 0 to 1.
struct ff_patch_record {
    vec4 to_map[3];
    vec3 to_light;
    float texel_size; // metres
    vec3 light;
    float solid_angle;
    float side;
    float radius;      // radians
    float texel_depth; // a texel's width, in the map's depth
    float middle;      // the depth of the scene's middle
};

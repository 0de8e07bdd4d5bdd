// A material, and a patch on a model's material.
#include "protocol/document/tables.h"

#define SURFACE(member) FF_AT(ff_material_desc, surface.member)
#define TEXTURE(slot) FF_AT(ff_material_desc, textures[FF_MAP_##slot]), &ff_image_id_type

enum { COLOR_TEXTURE }; // it has two names

static const char *const models[] = {"pbr", "phong", "unlit"};
static const char *const alpha_modes[] = {"opaque", "mask", "blend"};
static const char *const highlights[] = {"phong", "blinn"};

static const ff_type fraction = {FF_TYPE_FLOAT, FF_RANGE(0, 1)};
static const ff_type amount = {FF_TYPE_FLOAT, FF_AT_LEAST(0)};

static bool read_wide_bool(ff_reader *reader, const cJSON *json, void *value) {
    (void)reader;
    *(uint32_t *)value = cJSON_IsTrue(json) ? 1 : 0;
    return true;
}

static const ff_type wide_bool = {FF_TYPE_CUSTOM, .size = sizeof(uint32_t), .item = &ff_bool_type,
                                  .finish = read_wide_bool};

static const ff_type texture_rows = {FF_TYPE_LIST, FF_RANGE(2, 3),
                                     .item = FF_ARRAY_OF(3, &ff_float_type)};

static bool read_texture_matrix(ff_reader *reader, const cJSON *json, void *value) {
    ff_floats rows = {0};
    if (!ff_read(reader, &texture_rows, json, &rows)) {
        return false;
    }
    if (rows.count == 3 && (rows.items[6] != 0 || rows.items[7] != 0 || rows.items[8] != 1)) {
        return ff_fail_at(reader, "2", FF_ERR_INVALID_VALUE,
                          "the last row of \"texture_matrix\" must be [0,0,1]");
    }
    memcpy(value, rows.items, sizeof(float[2][3]));
    return true;
}

static const ff_type texture_matrix = {FF_TYPE_CUSTOM, .size = sizeof(float[2][3]),
                                       .item = &texture_rows, .finish = read_texture_matrix};

static const ff_field specular_options[] = {
    {NULL, FF_AT(ff_surface, specular), &fraction},
    {NULL, FF_AT(ff_surface, phong_specular), &ff_rgb_type},
};
static const ff_type specular = {FF_EITHER(ff_surface, specular_options)};

static const ff_field fields[] = {
    {"model", SURFACE(model), FF_ENUM(models), "How the surface is shaded"},
    {"color", SURFACE(color), &ff_rgba_type, "Base colour and opacity"},
    {"texture", TEXTURE(COLOR), "An image that multiplies the colour",
     .forms = FF_FORM(COLOR_TEXTURE, 0)},
    {"texture_matrix", FF_FLAGGED(ff_material_desc, texture_matrix, has_texture_matrix),
     &texture_matrix, "Two or three rows, applied to (u, v, 1)"},
    {"alpha_mode", SURFACE(alpha_mode), FF_ENUM(alpha_modes),
     "By default blend if the colour's alpha is under 1, else opaque", .no_default = true},
    {"alpha_cutoff", SURFACE(alpha_cutoff), &amount, "The least alpha that a mask keeps"},
    {"double_sided", SURFACE(double_sided), &wide_bool, "Draw back faces too; off by default"},
    {"emissive", SURFACE(emissive), &ff_rgb_type, "Light that the surface gives off"},
    {"emissive_strength", SURFACE(emissive_strength), &amount, "Multiplies emissive"},
    {"emissive_texture", TEXTURE(EMISSIVE), "Multiplies emissive"},
    {"normal_texture", TEXTURE(NORMAL), "A tangent-space normal map"},
    {"normal_scale", SURFACE(normal_scale), &ff_float_type, "The normal map's strength"},

    {"metallic", SURFACE(metallic), &fraction, "0 for a dielectric, 1 for a metal"},
    {"roughness", SURFACE(roughness), &fraction, "0 for a mirror, 1 for matte"},
    {"metallic_roughness_texture", TEXTURE(METALLIC_ROUGHNESS),
     "Green multiplies roughness and blue metallic"},
    {"occlusion_texture", TEXTURE(OCCLUSION), "Red is the share of ambient light that arrives"},
    {"occlusion_strength", SURFACE(occlusion_strength), &fraction, "How much that map counts"},
    {"ior", SURFACE(ior), FF_FLOAT(FF_RANGE(1, 100)), "Index of refraction"},
    {"specular", FF_AT(ff_material_desc, surface), &specular,
     "PBR: the strength of reflections, 1 by default and 0 for pure Lambert. Phong: the "
     "highlight's colour, 0.2 by default"},
    {"specular_texture", TEXTURE(SPECULAR), "Multiplies specular: its alpha in PBR, else its RGB"},
    {"specular_color", SURFACE(specular_color), &ff_rgb_type, "Tints a dielectric's reflection"},
    {"specular_color_texture", TEXTURE(SPECULAR_COLOR), "Multiplies specular_color"},
    {"clearcoat", SURFACE(clearcoat), &fraction, "The strength of a layer of varnish"},
    {"clearcoat_texture", TEXTURE(CLEARCOAT), "Red multiplies clearcoat"},
    {"clearcoat_roughness", SURFACE(clearcoat_roughness), &fraction, "The varnish's roughness"},
    {"clearcoat_roughness_texture", TEXTURE(CLEARCOAT_ROUGHNESS), "Green multiplies it"},
    {"clearcoat_normal_texture", TEXTURE(CLEARCOAT_NORMAL), "The varnish's normal map"},
    {"clearcoat_normal_scale", SURFACE(clearcoat_normal_scale), &ff_float_type, "Its strength"},
    {"sheen_color", SURFACE(sheen_color), &ff_rgb_type, "The glow of cloth at grazing angles"},
    {"sheen_color_texture", TEXTURE(SHEEN_COLOR), "Multiplies sheen_color"},
    {"sheen_roughness", SURFACE(sheen_roughness), &fraction, "The sheen's roughness"},
    {"sheen_roughness_texture", TEXTURE(SHEEN_ROUGHNESS), "Alpha multiplies sheen_roughness"},
    {"transmission", SURFACE(transmission), &fraction, "The share of light that passes through"},
    {"transmission_texture", TEXTURE(TRANSMISSION), "Red multiplies transmission"},
    {"thickness", SURFACE(thickness), &amount, "Of the volume behind; 0 is a thin wall"},
    {"thickness_texture", TEXTURE(THICKNESS), "Green multiplies thickness"},
    {"attenuation_color", SURFACE(attenuation_color), &ff_rgb_type,
     "What white light becomes after attenuation_distance"},
    {"attenuation_distance", SURFACE(attenuation_distance), FF_FLOAT(FF_POSITIVE),
     "Metres; by default nothing is absorbed"},
    {"iridescence", SURFACE(iridescence), &fraction, "The strength of a thin film"},
    {"iridescence_texture", TEXTURE(IRIDESCENCE), "Red multiplies iridescence"},
    {"iridescence_ior", SURFACE(iridescence_ior), FF_FLOAT(FF_RANGE(1, 100)),
     "The film's index of refraction"},
    {"iridescence_thickness", SURFACE(iridescence_thickness), FF_ARRAY_OF(2, &amount),
     "The film's least and greatest thickness in nanometres"},
    {"iridescence_thickness_texture", TEXTURE(IRIDESCENCE_THICKNESS),
     "Green chooses between the two; without it the film has the greatest"},
    {"anisotropy", SURFACE(anisotropy), &fraction, "How far highlights stretch"},
    {"anisotropy_rotation", SURFACE(anisotropy_rotation), &ff_float_type,
     "Their direction, in degrees from the tangent"},
    {"anisotropy_texture", TEXTURE(ANISOTROPY), "Red and green are a direction, blue a strength"},
    {"diffuse_transmission", SURFACE(diffuse_transmission), &fraction,
     "Traced: the share of the diffuse light that leaves on the other side"},
    {"diffuse_transmission_texture", TEXTURE(DIFFUSE_TRANSMISSION),
     "Alpha multiplies diffuse_transmission"},
    {"diffuse_transmission_color", SURFACE(diffuse_transmission_color), &ff_rgb_type,
     "Traced: the colour of that light"},
    {"diffuse_transmission_color_texture", TEXTURE(DIFFUSE_TRANSMISSION_COLOR),
     "Multiplies diffuse_transmission_color"},
    {"dispersion", SURFACE(dispersion), &amount,
     "Traced: how far a volume splits colours, as 20 over its Abbe number"},

    {"ambient", SURFACE(phong_ambient), &ff_rgb_type, "Phong: the ambient colour"},
    {"ambient_texture", TEXTURE(AMBIENT), "Phong: multiplies ambient"},
    {"diffuse", SURFACE(phong_diffuse), &ff_rgb_type, "Phong: the diffuse colour"},
    {"diffuse_texture", TEXTURE(COLOR), "Phong's name for texture",
     .forms = FF_FORM(COLOR_TEXTURE, 1)},
    {"shininess", SURFACE(shininess), &amount, "Phong: the highlight's exponent"},
    {"highlight", SURFACE(highlight), FF_ENUM(highlights),
     "Phong: from the reflected or the half-way vector"},
};

static void mark(ff_material_desc *material, const void *member, size_t size) {
    size_t offset = (size_t)((const char *)member - (const char *)&material->surface);
    memset((char *)&material->given + offset, UINT8_MAX, size);
}

// Notes what was written, and settles the two fields whose meaning depends on the model.
static bool finish_patch(ff_reader *reader, const cJSON *json, void *value) {
    (void)reader;
    ff_material_desc *material = value;
    ff_surface *surface = &material->surface;
    bool phong = surface->model == FF_MODEL_PHONG;
    FF_JSON_EACH(member, json) {
        const ff_field *field = ff_type_field(&ff_material_type, member->string);
        if (cJSON_IsNull(member) || field->offset >= sizeof *surface) {
            continue;
        }
        if (field->type != &specular) {
            mark(material, (char *)material + field->offset, ff_type_size(field->type));
        } else if (!cJSON_IsNumber(member)) {
            mark(material, surface->phong_specular, sizeof surface->phong_specular);
        } else if (phong) {
            ff_vec3_store(FF_VEC3(surface->specular, surface->specular, surface->specular),
                          surface->phong_specular);
            mark(material, surface->phong_specular, sizeof surface->phong_specular);
        } else {
            mark(material, &surface->specular, sizeof surface->specular);
        }
    }
    if (phong && material->textures[FF_MAP_SPECULAR]) {
        material->textures[FF_MAP_SPECULAR_COLOR] = material->textures[FF_MAP_SPECULAR];
        material->textures[FF_MAP_SPECULAR] = NULL;
    }
    return true;
}

// A material may keep the fields of a model that it was switched from, but not forget to switch.
static bool check_model_is_named(ff_reader *reader, const cJSON *json) {
    static const char *const phong_only[] = {"ambient", "ambient_texture", "diffuse", "shininess",
                                             "highlight"};
    for (size_t index = 0; index < FF_COUNT(phong_only); index++) {
        if (ff_json_member(json, phong_only[index])) {
            return ff_fail_at(reader, phong_only[index], FF_ERR_INVALID_VALUE,
                              "\"%s\" needs \"model\": \"phong\"", phong_only[index]);
        }
    }
    const cJSON *given = ff_json_member(json, "specular");
    return !given || cJSON_IsNumber(given) ||
           ff_fail_at(reader, "specular", FF_ERR_INVALID_VALUE,
                      "\"specular\" is a colour only with \"model\": \"phong\"; in PBR it is a "
                      "number, and \"specular_color\" is its tint");
}

static bool finish_material(ff_reader *reader, const cJSON *json, void *value) {
    ff_material_desc *material = value;
    finish_patch(reader, json, value);
    if (!material->given.alpha_mode && material->surface.color[3] < 1) {
        material->surface.alpha_mode = FF_ALPHA_BLEND;
    }
    return material->given.model || check_model_is_named(reader, json);
}

const ff_type ff_material_type = {FF_STRUCT(ff_material_desc, fields), .name = "Material",
                                  .help = "How a surface looks. Textures are image assets",
                                  .defaults = &(const ff_material_desc){{FF_SURFACE_DEFAULTS}},
                                  .finish = finish_material};

const ff_type ff_material_patch_type = {
    FF_STRUCT(ff_material_desc, fields), .name = "MaterialOverride",
    .help = "The fields to replace in a model's material", .finish = finish_patch};

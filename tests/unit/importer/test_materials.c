// Each number and map of glTF's material extensions reaches its place in the pack.
#include <stdio.h>

#include "server/importer/gltf/gltf.h"
#include "tests/unit/unit.h"

// Apostrophes stand for quotation marks. The image is a TGA file of one pixel.
static const char file_format[] =
    "{'asset': {'version': '2.0'}, 'nodes': [{'mesh': 0}],"
    " 'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, 'material': 0}]}],"
    " 'accessors': [{'type': 'VEC3', 'componentType': 5126, 'count': 3}],"
    " 'images': [{'uri': 'data:;base64,AAACAAAAAAAAAAAAAQABABgAAQID'}],"
    " 'textures': [{'source': 0}], 'materials': [{%s}]}";

static ff_import import;

static const ff_material *read_material(const char *members) {
    static char text[4096];
    static ff_import_job job;
    static ff_error error;
    size_t size = (size_t)snprintf(text, sizeof text, file_format, members);
    for (char *at = text; (at = strchr(at, '\''));) {
        *at = '"';
    }
    job.limits = FF_DEFAULT_LIMITS;
    ff_import_init(&import, &job, (ff_bytes){(const uint8_t *)text, size}, &error);
    ff_assert_ok(ff_format_gltf.read(&import) && ff_import_finish(&import), error);
    ck_assert_uint_eq(import.pack.warnings.count, 0);
    return import.pack.materials.items;
}

static void release(void) {
    ff_import_release(&import);
}

#define EXTENSION(name, members) "'extensions': {'KHR_materials_" name "': {" members "}}"
#define CORE(members) "'pbrMetallicRoughness': {" members "}"
#define AT(member) offsetof(ff_surface, member)

static const struct {
    const char *members;
    size_t offset;
    float value;
} numbers[] = {
    {"", AT(metallic), 1},
    {"", AT(roughness), 1},
    {CORE("'baseColorFactor': [1, 1, 1, 0.25]"), AT(color[3]), 0.25F},
    {CORE("'metallicFactor': 0.25"), AT(metallic), 0.25F},
    {CORE("'roughnessFactor': 7"), AT(roughness), 1},
    {"'emissiveFactor': [0, 0, 0.25]", AT(emissive[2]), 0.25F},
    {"'normalTexture': {'index': 0, 'scale': -2}", AT(normal_scale), -2},
    {"'occlusionTexture': {'index': 0, 'strength': 0.25}", AT(occlusion_strength), 0.25F},
    {EXTENSION("emissive_strength", "'emissiveStrength': 9"), AT(emissive_strength), 9},
    {EXTENSION("ior", "'ior': 2"), AT(ior), 2},
    {EXTENSION("specular", "'specularFactor': 0.25"), AT(specular), 0.25F},
    {EXTENSION("specular", "'specularColorFactor': [1, 1, 5]"), AT(specular_color[2]), 5},
    {EXTENSION("pbrSpecularGlossiness", "'glossinessFactor': 0.25"), AT(roughness), 0.75F},
    {EXTENSION("clearcoat", "'clearcoatFactor': 0.25"), AT(clearcoat), 0.25F},
    {EXTENSION("clearcoat", "'clearcoatRoughnessFactor': 1"), AT(clearcoat_roughness), 1},
    {EXTENSION("clearcoat", "'clearcoatNormalTexture': {'index': 0, 'scale': 3}"),
     AT(clearcoat_normal_scale), 3},
    {EXTENSION("sheen", "'sheenColorFactor': [0, 0, 1]"), AT(sheen_color[2]), 1},
    {EXTENSION("sheen", "'sheenRoughnessFactor': 0.25"), AT(sheen_roughness), 0.25F},
    {EXTENSION("transmission", "'transmissionFactor': 0.25"), AT(transmission), 0.25F},
    {EXTENSION("volume", "'thicknessFactor': 3"), AT(thickness), 3},
    {EXTENSION("volume", "'attenuationColor': [1, 1, 0]"), AT(attenuation_color[2]), 0},
    {EXTENSION("volume", "'attenuationDistance': 3"), AT(attenuation_distance), 3},
    {EXTENSION("iridescence", "'iridescenceFactor': 0.25"), AT(iridescence), 0.25F},
    {EXTENSION("iridescence", "'iridescenceIor': 2"), AT(iridescence_ior), 2},
    {EXTENSION("iridescence", "'iridescenceThicknessMinimum': 50"), AT(iridescence_thickness[0]),
     50},
    {EXTENSION("iridescence", "'iridescenceThicknessMaximum': 50"), AT(iridescence_thickness[1]),
     50},
    {EXTENSION("anisotropy", "'anisotropyStrength': 0.25"), AT(anisotropy), 0.25F},
    {EXTENSION("anisotropy", "'anisotropyRotation': 1.5707963268"), AT(anisotropy_rotation), 90},
    {EXTENSION("diffuse_transmission", "'diffuseTransmissionFactor': 0.25"),
     AT(diffuse_transmission), 0.25F},
    {EXTENSION("diffuse_transmission", "'diffuseTransmissionColorFactor': [0.25, 1, 1]"),
     AT(diffuse_transmission_color), 0.25F},
    {EXTENSION("dispersion", "'dispersion': 2"), AT(dispersion), 2},
};

START_TEST(a_number_reaches_its_member) {
    const ff_surface *surface = &read_material(numbers[_i].members)->surface;
    ck_assert_float_eq(*(const float *)((const char *)surface + numbers[_i].offset),
                       numbers[_i].value);
}
END_TEST

#define MAP(name) "'" name "Texture': {'index': 0}"

static const struct {
    const char *members;
    ff_map_slot slot;
    bool srgb;
} maps[] = {
    {CORE(MAP("baseColor")), FF_MAP_COLOR, true},
    {CORE(MAP("metallicRoughness")), FF_MAP_METALLIC_ROUGHNESS},
    {MAP("normal"), FF_MAP_NORMAL},
    {MAP("occlusion"), FF_MAP_OCCLUSION},
    {MAP("emissive"), FF_MAP_EMISSIVE, true},
    {EXTENSION("specular", MAP("specular")), FF_MAP_SPECULAR},
    {EXTENSION("specular", MAP("specularColor")), FF_MAP_SPECULAR_COLOR, true},
    {EXTENSION("pbrSpecularGlossiness", MAP("diffuse")), FF_MAP_COLOR, true},
    {EXTENSION("pbrSpecularGlossiness", MAP("specularGlossiness")), FF_MAP_SPECULAR_COLOR, true},
    {EXTENSION("clearcoat", MAP("clearcoat")), FF_MAP_CLEARCOAT},
    {EXTENSION("clearcoat", MAP("clearcoatRoughness")), FF_MAP_CLEARCOAT_ROUGHNESS},
    {EXTENSION("clearcoat", MAP("clearcoatNormal")), FF_MAP_CLEARCOAT_NORMAL},
    {EXTENSION("sheen", MAP("sheenColor")), FF_MAP_SHEEN_COLOR, true},
    {EXTENSION("sheen", MAP("sheenRoughness")), FF_MAP_SHEEN_ROUGHNESS},
    {EXTENSION("transmission", MAP("transmission")), FF_MAP_TRANSMISSION},
    {EXTENSION("volume", MAP("thickness")), FF_MAP_THICKNESS},
    {EXTENSION("iridescence", MAP("iridescence")), FF_MAP_IRIDESCENCE},
    {EXTENSION("iridescence", MAP("iridescenceThickness")), FF_MAP_IRIDESCENCE_THICKNESS},
    {EXTENSION("anisotropy", MAP("anisotropy")), FF_MAP_ANISOTROPY},
    {EXTENSION("diffuse_transmission", MAP("diffuseTransmission")), FF_MAP_DIFFUSE_TRANSMISSION},
    {EXTENSION("diffuse_transmission", MAP("diffuseTransmissionColor")),
     FF_MAP_DIFFUSE_TRANSMISSION_COLOR, true},
};

START_TEST(a_map_reaches_its_slot_in_its_colour_space) {
    const ff_material *material = read_material(maps[_i].members);
    for (ff_map_slot slot = 0; slot < FF_MAP_COUNT; slot++) {
        ck_assert((material->maps[slot].texture != NULL) == (slot == maps[_i].slot));
    }
    ck_assert_int_eq(material->maps[maps[_i].slot].texture->format,
                     maps[_i].srgb ? FF_TEXELS_SRGBA8 : FF_TEXELS_RGBA8);
}
END_TEST

START_TEST(an_image_is_decoded_once_for_all_its_uses) {
    const ff_texture_use *uses =
        read_material(MAP("normal") "," MAP("occlusion") "," MAP("emissive"))->maps;
    ck_assert_uint_eq(import.pack.textures.count, 2);
    ck_assert_ptr_eq(uses[FF_MAP_NORMAL].texture, uses[FF_MAP_OCCLUSION].texture);
    ck_assert_ptr_eq(uses[FF_MAP_NORMAL].texture->levels[0],
                     uses[FF_MAP_EMISSIVE].texture->levels[0]);
}
END_TEST

void ff_test_materials(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, release);
    tcase_add_loop_test(tests, a_number_reaches_its_member, 0, FF_COUNT(numbers));
    tcase_add_loop_test(tests, a_map_reaches_its_slot_in_its_colour_space, 0, FF_COUNT(maps));
    tcase_add_test(tests, an_image_is_decoded_once_for_all_its_uses);
}

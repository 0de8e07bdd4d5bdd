// Materials and their textures: FBX's own, and the PBR ones of Maya, 3ds Max and Blender.
#include "protocol/paths/paths.h"
#include "server/importer/context/base64.h"
#include "server/importer/formats/fbx/readers.h"

// The properties to which a texture is connected, without a prefix such as "Maya|".
static const char *const slot_names[FF_PHONG_MAPS] = {
    [FF_PHONG_COLOR] = "DiffuseColor DiffuseFactor baseColor TEX_color_map base_color_map",
    [FF_PHONG_OPACITY] = "TransparentColor TransparencyFactor opacity opacity_map cutout_map",
    [FF_PHONG_EMISSIVE] =
        "EmissiveColor EmissiveFactor emissionColor TEX_emissive_map emit_color_map",
    [FF_PHONG_SPECULAR] = "SpecularColor SpecularFactor specular_map",
    [FF_PHONG_ROUGHNESS] = "specularRoughness TEX_roughness_map roughness_map",
    [FF_PHONG_METALNESS] = "metalness TEX_metallic_map metalness_map",
    [FF_PHONG_OCCLUSION] = "TEX_ao_map ao_map",
    [FF_PHONG_NORMAL] = "NormalMap TEX_normal_map norm_map",
    [FF_PHONG_BUMP] = "Bump normalCamera bump_map"};

// The environment stands in for these.
static const char unmissed_names[] =
    "AmbientColor AmbientFactor TEX_global_diffuse_cube TEX_global_specular_cube TEX_brdf_lut";

static ff_bytes without_prefix(ff_bytes name) {
    const uint8_t *bar = memrchr(name.data, '|', name.size);
    return ff_scan_skip(name, bar ? (size_t)(bar - name.data) + 1 : 0);
}

static const char *path_of(ff_fbx *file, const ff_fbx_object *object) {
    ff_bytes path = ff_fbx_child_text(object->record, "RelativeFilename");
    return ff_fbx_keep(file, path.size ? path : ff_fbx_child_text(object->record, "Filename"));
}

// NULL if there is no memory.
static const char *video_key(ff_fbx *file, const char *path) {
    const char *folded = ff_path_fold(&file->scratch, ff_path_clean(&file->scratch, path));
    return folded ? ff_path_name(folded) : NULL;
}

static bool has_content(const ff_fbx_object *video) {
    return video && ff_fbx_child_text(video->record, "Content").size > 0;
}

bool ff_fbx_list_videos(ff_fbx *file) {
    for (ff_fbx_object *video = file->objects; video < file->objects + file->object_count;
         video++) {
        if (ff_fbx_is(video, "Video", NULL) && has_content(video)) {
            const char *path = path_of(file, video);
            const char *key = video_key(file, path);
            if (!key || !ff_map_put(&file->videos, FF_KEY(key), video)) {
                return path && ff_fail_memory(file->import->error);
            }
        }
    }
    return true;
}

// A text file has it in base64, in one or more strings.
static bool read_content(ff_fbx *file, ff_fbx_object *video, ff_bytes *bytes) {
    const ff_fbx_record *content = ff_fbx_child(video->record, "Content");
    if (content->values->type == 'R' || video->made) {
        *bytes = video->made ? *(const ff_bytes *)video->made : content->values->bytes;
        return true;
    }
    size_t size = 0;
    for (size_t at = 0; at < content->count; at++) {
        size += ff_fbx_text(content, at).size;
    }
    uint8_t *data = FF_IMPORT_NEW(file->import, uint8_t, size);
    ff_bytes *decoded = data ? FF_FBX_NEW(file, ff_bytes, 1) : NULL;
    size = 0;
    for (size_t at = 0; decoded && at < content->count; at++) {
        ff_bytes text = ff_fbx_text(content, at);
        size += ff_decode_base64(memcpy(data + size, text.data, text.size), text.size).size;
    }
    if (decoded) {
        *bytes = *decoded = (ff_bytes){data, size};
    }
    video->made = decoded;
    return decoded != NULL;
}

// An image that several textures use is embedded only once.
static bool read_texture(ff_fbx *file, const ff_fbx_object *texture, ff_phong_map *map) {
    ff_fbx_object *video = ff_fbx_source(texture, "Video", NULL);
    const char *path = path_of(file, texture);
    path = path && !*path && video ? path_of(file, video) : path;
    const char *key = path ? video_key(file, path) : NULL;
    const char *uv_set =
        key ? ff_fbx_keep(file, ff_fbx_text(ff_fbx_property(texture, "UVSet"), FF_FBX_FIRST_VALUE))
            : NULL;
    if (!uv_set) {
        return path && !key && ff_fail_memory(file->import->error);
    }
    video = has_content(video) ? video : ff_map_get(&file->videos, FF_KEY(key));
    *map = FF_PHONG_MAP(*path ? path : video ? video->name : NULL);
    map->uv_set = uv_set;
    map->rotation = ff_radians(ff_fbx_vector(texture, "Rotation", 0).z);
    for (int axis = 0; axis < 2; axis++) {
        bool clamps = ff_fbx_scalar(texture, axis ? "WrapModeV" : "WrapModeU", 0) == 1;
        double shift = ff_fbx_number(ff_fbx_child(texture->record, "ModelUVTranslation"), axis, 0);
        double scale = ff_fbx_number(ff_fbx_child(texture->record, "ModelUVScaling"), axis, 1);
        map->wrap[axis] = clamps ? FF_WRAP_CLAMP : FF_WRAP_REPEAT;
        map->shift[axis] = shift != 0 ? shift : ff_fbx_vector(texture, "Translation", 0).at[axis];
        map->scale[axis] = scale != 1 ? scale : ff_fbx_vector(texture, "Scaling", 1).at[axis];
    }
    return !video || read_content(file, video, &map->embedded);
}

static int slot_of(const ff_fbx *file, ff_bytes name) {
    int slot = 0;
    while (slot < FF_PHONG_MAPS && !ff_scan_is_among(name, slot_names[slot])) {
        slot++;
    }
    return !file->from_blender                         ? slot
           : ff_scan_equals(name, "ShininessExponent") ? FF_PHONG_ROUGHNESS
           : ff_scan_equals(name, "ReflectionFactor")  ? FF_PHONG_METALNESS
                                                       : slot;
}

static bool add_map(ff_fbx *file, const ff_fbx_link *link, ff_phong *phong) {
    const ff_fbx_object *texture = link->source;
    size_t layers = ff_fbx_count_sources(texture, "Texture", NULL);
    if (layers > 1) {
        ff_import_warn(file->import, "of the layered texture \"%s\", only the first layer is drawn",
                       texture->name);
    }
    texture = layers ? ff_fbx_source(texture, "Texture", NULL) : texture;
    ff_bytes name = without_prefix(link->property);
    ff_phong_map map = {0};
    if (!ff_scan_is_among(name, unmissed_names) && !read_texture(file, texture, &map)) {
        return false;
    }
    int slot = slot_of(file, name);
    if (map.path && slot == FF_PHONG_MAPS) {
        const char *kind = ff_fbx_keep(file, name);
        ff_phong_warn_of_map(file->import, kind ? kind : "", map.path);
    } else if (map.path && !phong->maps[slot].path) {
        phong->maps[slot] = map;
    }
    return true;
}

static void read_classic(const ff_fbx *file, const ff_fbx_object *material, ff_phong *phong) {
    phong->diffuse = ff_scale(ff_fbx_vector(material, "DiffuseColor", phong->diffuse.x),
                              ff_fbx_scalar(material, "DiffuseFactor", 1));
    phong->emissive = ff_scale(ff_fbx_vector(material, "EmissiveColor", 0),
                               ff_fbx_scalar(material, "EmissiveFactor", 1));
    phong->specular = ff_scale(ff_fbx_vector(material, "SpecularColor", 0.5),
                               ff_fbx_scalar(material, "SpecularFactor", 1));
    phong->shininess =
        ff_fbx_scalar(material, "ShininessExponent", ff_fbx_scalar(material, "Shininess", 0));
    ff_vec3 clear = ff_fbx_vector(material, "TransparentColor", 1);
    const ff_fbx_object own = {.properties = material->properties};
    phong->opacity = ff_fbx_scalar(&own, "Opacity",
                                   1 - ff_fbx_scalar(material, "TransparencyFactor", 0) *
                                           (clear.x + clear.y + clear.z) / 3);
    if (file->from_blender) {
        phong->roughness = 1 - sqrt(phong->shininess) / 10;
        phong->metallic = ff_fbx_scalar(&own, "ReflectionFactor", 0);
    }
}

static void read_physical(const ff_fbx_object *material, ff_phong *phong) {
    bool inverted = false;
    FF_FBX_EACH(property, material->properties, "P") {
        ff_bytes name = without_prefix(ff_fbx_text(property, 0));
        double first = ff_fbx_number(property, FF_FBX_FIRST_VALUE, NAN);
        if (name.size == ff_fbx_text(property, 0).size) {
            continue;
        }
        if (ff_scan_is_among(name, "baseColor base_color")) {
            phong->diffuse = FF_VEC3(first, ff_fbx_number(property, FF_FBX_FIRST_VALUE + 1, first),
                                     ff_fbx_number(property, FF_FBX_FIRST_VALUE + 2, first));
        } else if (ff_scan_is_among(name, "roughness specularRoughness")) {
            phong->roughness = first;
        } else if (ff_scan_is_among(name, "metallic metalness")) {
            phong->metallic = first;
        } else if (ff_scan_equals(name, "glossiness")) {
            phong->roughness = 1 - first;
        } else if (ff_scan_equals(name, "roughness_inv")) {
            inverted = first == 1;
        }
    }
    phong->roughness = inverted ? 1 - phong->roughness : phong->roughness;
}

static const ff_phong *read_material(ff_fbx *file, ff_fbx_object *material) {
    if (material->made) {
        return material->made;
    }
    ff_phong *phong = FF_FBX_NEW(file, ff_phong, 1);
    if (!phong) {
        return NULL;
    }
    material->made = phong;
    *phong = FF_PHONG(material->name);
    read_classic(file, material, phong);
    read_physical(material, phong);
    FF_FBX_SOURCES(link, material) {
        if ((ff_fbx_is(link->source, "Texture", NULL) ||
             ff_fbx_is(link->source, "LayeredTexture", NULL)) &&
            !add_map(file, link, phong)) {
            return NULL;
        }
    }
    return phong;
}

bool ff_fbx_use_material(ff_fbx *file, ff_fbx_object *material, const ff_fbx_geometry *geometry,
                         ff_phong_use *use) {
    *use = (ff_phong_use){read_material(file, material)};
    for (int at = 0; use->phong && at < FF_PHONG_MAPS; at++) {
        const ff_phong_map *map = &use->phong->maps[at];
        if (map->path && *map->uv_set && !ff_scan_equals(geometry->uv_sets[0], map->uv_set)) {
            use->on_second_uv |= (uintptr_t)ff_scan_equals(geometry->uv_sets[1], map->uv_set) << at;
            if (ff_scan_equals(geometry->uv_sets[2], map->uv_set)) {
                ff_phong_warn_of_third_uv(file->import, map->path);
            }
        }
    }
    return use->phong != NULL;
}

#include "server/importer/formats/ptex/ptex.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/json/parse.h"
#include "server/importer/formats/geometry.h"
#include "server/importer/formats/ptex/tiles.h"

// The tiles of a large sub-mesh fill several pages, each a texture with its own mesh.
enum { PAGE_SIDE = 4096, LARGEST_TILE = PAGE_SIDE - 2 };

// Replica's display curve for half-float atlases.
static const float hdr_exposure = 0.025F;
static const float hdr_gamma = 1.6969F;
static const float hdr_saturation = 1.5F;

bool ff_ptex_find(ff_import *import, ff_file *parameters) {
    const char *slash = strrchr(import->file.path, '/');
    *parameters = (ff_file){0};
    return strcasecmp(slash ? slash + 1 : import->file.path, "mesh.ply") != 0 ||
           ff_import_find_exactly(import, "textures/parameters.json", parameters);
}

static bool read_parameters(ff_import *import, ff_file file, double *split_size,
                            size_t *tile_size) {
    cJSON *root = ff_json_parse(file.bytes, &import->job->limits, import->error);
    if (!root) {
        return ff_import_refuse(import, "%s: %s", file.path, import->error->detail);
    }
    *split_size = cJSON_GetNumberValue(ff_json_member(root, "splitSize"));
    double size = cJSON_GetNumberValue(ff_json_member(root, "tileSize"));
    cJSON_Delete(root);
    if (!(size >= 1 && size <= LARGEST_TILE && size == floor(size))) {
        return ff_import_refuse(import, "%s needs a whole tileSize from 1 to %d", file.path,
                                LARGEST_TILE);
    }
    *tile_size = (size_t)size;
    return !isnan(*split_size) || ff_import_refuse(import, "%s needs a splitSize", file.path);
}

// Four vertices a face, so that each has its own texture coordinates.
static ff_mesh *add_quads(ff_import *import, const ff_ply *ply, const uint32_t *faces,
                          size_t count) {
    static const uint32_t halves[] = {0, 1, 2, 0, 2, 3};
    uint32_t *chosen = FF_IMPORT_NEW(import, uint32_t, FF_QUAD * count);
    uint32_t *indices = chosen ? FF_IMPORT_NEW(import, uint32_t, FF_COUNT(halves) * count) : NULL;
    uint32_t *sources = indices ? FF_IMPORT_NEW(import, uint32_t, 2 * count) : NULL;
    uint32_t *ids = sources ? FF_IMPORT_NEW(import, uint32_t, 2 * count) : NULL;
    ff_mesh *mesh = ids ? ff_import_add_mesh(import) : NULL;
    if (!mesh) {
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        memcpy(chosen + FF_QUAD * i, ply->corners.items + FF_QUAD * (size_t)faces[i],
               FF_QUAD * sizeof *chosen);
        for (size_t k = 0; k < FF_COUNT(halves); k++) {
            indices[FF_COUNT(halves) * i + k] = (uint32_t)(FF_QUAD * i + halves[k]);
        }
        sources[2 * i] = 2 * faces[i];
        sources[2 * i + 1] = 2 * faces[i] + 1;
        ids[2 * i] = ids[2 * i + 1] = ply->face_ids.items ? ply->face_ids.items[faces[i]] : 0;
    }
    mesh->index_count = (uint32_t)(FF_COUNT(halves) * count);
    mesh->indices = indices;
    mesh->source_elements = sources;
    mesh->element_ids = ply->face_ids.items ? ids : NULL;
    mesh->material = (uint32_t)import->materials.count;
    return ff_gather_vertices(import, &ply->vertices, chosen, FF_QUAD * count, mesh) ? mesh : NULL;
}

static void place_tiles(const ff_texture *page, size_t tile_size, size_t count, float *uvs) {
    static const uint8_t corners[FF_QUAD][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};
    size_t cell = tile_size + 2;
    size_t across = page->width / cell;
    for (size_t tile = 0; tile < count; tile++) {
        for (int corner = 0; corner < FF_QUAD; corner++) {
            size_t x = tile % across * cell + 1 + corners[corner][0] * tile_size;
            size_t y = tile / across * cell + 1 + corners[corner][1] * tile_size;
            *uvs++ = (float)x / (float)page->width;
            *uvs++ = (float)y / (float)page->height;
        }
    }
}

static bool add_material(ff_import *import, const ff_texture *page) {
    const ff_texture *texture = ff_import_add_texture(import, page);
    ff_material *material = texture ? ff_add_plain_material(import, true) : NULL;
    if (!material) {
        return false;
    }
    ff_surface *surface = &material->surface;
    surface->model = FF_MODEL_UNLIT;
    surface->ptex = true;
    if (page->format == FF_TEXELS_RGBA16F) {
        surface->ptex_exposure = hdr_exposure;
        surface->ptex_gamma = hdr_gamma;
        surface->ptex_saturation = hdr_saturation;
    }
    ff_texture_use *color = &material->maps[FF_MAP_COLOR];
    color->texture = texture;
    color->sampling.mips = FF_MIPS_NONE;
    color->sampling.wrap[0] = color->sampling.wrap[1] = FF_WRAP_CLAMP;
    return true;
}

// Textures `mesh`, which is `count` of the sub-mesh's faces from `first` on.
static bool add_page(ff_import *import, const ff_ptex_atlas *atlas, size_t first, size_t count,
                     ff_mesh *mesh) {
    size_t cell = atlas->tile_size + 2;
    size_t across = FF_MIN((size_t)ceil(sqrt((double)count)), PAGE_SIDE / cell);
    ff_texture page = {.format =
                           atlas->encoding == FF_PTEX_HALF ? FF_TEXELS_RGBA16F : FF_TEXELS_RGBA8,
                       .width = (uint32_t)(across * cell),
                       .height = (uint32_t)((count + across - 1) / across * cell),
                       .level_count = 1,
                       .least_alpha = UINT8_MAX};
    page.levels[0] =
        ff_import_array(import, (size_t)page.width * page.height, ff_texel_size(page.format));
    float *uvs = page.levels[0] ? FF_IMPORT_NEW(import, float, count * 2 * FF_QUAD) : NULL;
    if (!uvs) {
        return false;
    }
    ff_ptex_copy_tiles(atlas, first, count, &page);
    place_tiles(&page, atlas->tile_size, count, uvs);
    mesh->uvs[0] = uvs;
    mesh->colors = NULL;
    return add_material(import, &page);
}

static bool add_untextured(ff_import *import, const ff_ply *ply, const uint32_t *faces,
                           size_t count) {
    ff_material *material = add_quads(import, ply, faces, count)
                                ? ff_add_plain_material(import, ply->vertices.colors != NULL)
                                : NULL;
    if (material) {
        material->surface.model = FF_MODEL_UNLIT;
    }
    return material != NULL;
}

static bool add_sub_mesh(ff_import *import, const ff_ply *ply, const ff_sub_meshes *parts,
                         size_t part, size_t tile_size) {
    const uint32_t *faces = parts->faces + parts->starts[part];
    size_t count = parts->starts[part + 1] - parts->starts[part];
    ff_ptex_atlas atlas;
    if (count == 0 || !ff_ptex_open_atlas(import, part, count, tile_size, &atlas)) {
        return count == 0;
    }
    if (!atlas.texels) {
        return add_untextured(import, ply, faces, count);
    }
    ff_neighbour *neighbours = ff_ptex_neighbours(ply, faces, count);
    atlas.neighbours = neighbours;
    bool done = neighbours || ff_fail_memory(import->error);
    size_t across = PAGE_SIDE / (tile_size + 2);
    for (size_t first = 0; done && first < count; first += across * across) {
        size_t page_count = FF_MIN(count - first, across * across);
        ff_mesh *mesh = add_quads(import, ply, faces + first, page_count);
        done = mesh && add_page(import, &atlas, first, page_count, mesh);
    }
    free(neighbours);
    return done;
}

bool ff_ptex_read(ff_import *import, const ff_ply *ply, ff_file parameters) {
    size_t count = ply->face_sizes.count;
    for (size_t face = 0; face < count; face++) {
        if (ply->face_sizes.items[face] != FF_QUAD) {
            return ff_import_refuse(import,
                                    "a PTex mesh is made of quads, but face %zu has %u corners",
                                    face, ply->face_sizes.items[face]);
        }
    }
    double split_size = 0;
    size_t tile_size = 0;
    ff_sub_meshes parts;
    if (!ff_import_limit(import, triangles, 2 * count) ||
        !read_parameters(import, parameters, &split_size, &tile_size) ||
        !ff_ptex_split(import, ply, split_size, &parts)) {
        return false;
    }
    for (size_t part = 0; part < parts.count; part++) {
        if (!add_sub_mesh(import, ply, &parts, part, tile_size)) {
            return false;
        }
    }
    return import->meshes.count > 0 || ff_import_refuse(import, "the PTex mesh has no faces");
}

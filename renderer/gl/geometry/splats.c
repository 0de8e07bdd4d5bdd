#include "renderer/gl/geometry/splats.h"

#include <stdlib.h>

enum {
    SECTION_SPLATS = 1 << 20, // their arrays fit a bound range
    ROW_SPLATS = 4096,
    ROW_STEP = 16, // images grow by this many rows, so that the pool has few shapes to keep
    SPLAT_LAYERS = 4,
    MERGED_A_GROUP = 128 * 16,
    MOST_BANDS = 128 // along a side
};
enum { CENTRES, SHAPES, HARMONICS, ARRAYS, CLUSTERS = ARRAYS, CLOUD };

typedef struct {
    GLuint buffers[ARRAYS];
    size_t item_sizes[ARRAYS];
    size_t size;
} device_copy;

static void delete_copy(ff_gl *gl, device_copy *copy) {
    for (int array = 0; copy && array < ARRAYS; array++) {
        ff_gl_delete_buffer(gl, &copy->buffers[array]);
    }
    gl->resident_bytes -= copy ? copy->size : 0;
    free(copy);
}

static const device_copy *find_copy(ff_gl_flat_splats *flat, ff_gl *gl, const ff_mesh *mesh) {
    device_copy *copy = ff_map_get(&flat->copies, &mesh, sizeof mesh);
    if (copy) {
        return copy;
    }
    copy = malloc(sizeof *copy);
    if (!ff_gl_require(gl, copy)) {
        return NULL;
    }
    const void *const arrays[ARRAYS] = {mesh->positions, mesh->splats->shapes,
                                        mesh->splats->harmonics};
    *copy =
        (device_copy){.item_sizes = {3 * sizeof(float), sizeof(ff_splat),
                                     sizeof(uint16_t) * FF_HALVES_A_GROUP * mesh->splats->groups}};
    glCreateBuffers(ARRAYS, copy->buffers);
    gl->objects += ARRAYS;
    for (int array = 0; array < ARRAYS; array++) {
        const size_t size = copy->item_sizes[array] * mesh->vertex_count;
        glNamedBufferStorage(copy->buffers[array], (GLsizeiptr)size, arrays[array], 0);
        copy->size += size;
    }
    gl->resident_bytes += copy->size;
    if (!ff_gl_is_sound(gl) ||
        !ff_gl_require(gl, ff_map_put(&flat->copies, &mesh, sizeof mesh, copy))) {
        delete_copy(gl, copy);
        return NULL;
    }
    return copy;
}

// Flattens the clusters from `first` on that share a cloud and a section. Returns their end.
static size_t flatten_section(ff_gl_flat_splats *flat, ff_gl *gl, const ff_stage *stage,
                              const ff_seen_splats *seen, size_t first) {
    const ff_splat_cluster *clusters = seen->clusters.items;
    const ff_seen_cloud *cloud = &seen->clouds.items[clusters[first].cloud];
    const uint32_t start = clusters[first].first / SECTION_SPLATS * SECTION_SPLATS;
    const uint32_t count = FF_MIN(cloud->count - start, SECTION_SPLATS);
    size_t end = first;
    while (end < seen->clusters.count && clusters[end].cloud == clusters[first].cloud &&
           clusters[end].first - start < count) {
        end++;
    }
    const device_copy *copy = find_copy(flat, gl, stage->items.items[cloud->item].mesh);
    if (!copy) {
        return end;
    }
    for (GLuint array = 0; array < ARRAYS; array++) {
        ff_gl_bind_storage(array, copy->buffers[array], start * copy->item_sizes[array],
                           count * copy->item_sizes[array]);
    }
    ff_gl_bind_data(gl, GL_SHADER_STORAGE_BUFFER, CLOUD, &flat->cloud_buffer, &cloud->record,
                    sizeof cloud->record);
    glUniform4ui(0, (GLuint)first, start, start + count, cloud->item + 1);
    glDispatchCompute((GLuint)(end - first), 1, 1);
    return end;
}

static void sort(ff_gl_flat_splats *flat, ff_gl *gl) {
    ff_image merged = ff_gl_borrow_image(gl, flat->order);
    for (uint32_t run = FF_CLUSTER_SPLATS;
         run < flat->count && ff_gl_use_compute(gl, "merge_splats", NULL); run *= 2) {
        const ff_image runs = flat->order;
        ff_gl_bind_image(0, &runs);
        glBindImageTexture(1, merged.texture, 0, GL_FALSE, 0, GL_WRITE_ONLY, merged.format);
        glUniform2ui(0, flat->count, run);
        glDispatchCompute((flat->count + MERGED_A_GROUP - 1) / MERGED_A_GROUP, 1, 1);
        glMemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT | GL_SHADER_IMAGE_ACCESS_BARRIER_BIT);
        flat->order = merged;
        merged = runs;
    }
    ff_gl_return_image(gl, &merged);
}

void ff_gl_flatten_splats(ff_gl_flat_splats *flat, const ff_gl_viewport *viewport,
                          const ff_stage *stage, const ff_seen_splats *seen) {
    ff_gl *gl = viewport->gl;
    const uint32_t squares = (FF_MAX(viewport->width, viewport->height) - 1) / FF_GL_SQUARE_SIDE;
    flat->count = (uint32_t)seen->clusters.count * FF_CLUSTER_SPLATS;
    flat->band_pixels = (squares / MOST_BANDS + 1) * FF_GL_SQUARE_SIDE;
    const uint32_t rows = ((flat->count - 1) / (ROW_SPLATS * ROW_STEP) + 1) * ROW_STEP;
    flat->splats =
        ff_gl_borrow_image(gl, (ff_image){0, GL_RGBA32UI, ROW_SPLATS, rows, SPLAT_LAYERS});
    flat->order = ff_gl_borrow_image(gl, (ff_image){0, GL_RG32UI, ROW_SPLATS, rows});
    if (!ff_gl_is_sound(gl) || !ff_gl_use_compute(gl, "flatten_splats", NULL)) {
        return;
    }
    ff_gl_bind_data(gl, GL_SHADER_STORAGE_BUFFER, CLUSTERS, &flat->cluster_buffer,
                    seen->clusters.items, seen->clusters.count * sizeof *seen->clusters.items);
    glBindImageTexture(0, flat->splats.texture, 0, GL_TRUE, 0, GL_WRITE_ONLY, flat->splats.format);
    glBindImageTexture(1, flat->order.texture, 0, GL_FALSE, 0, GL_WRITE_ONLY, flat->order.format);
    glUniform1ui(1, flat->band_pixels);
    for (size_t first = 0; first < seen->clusters.count && !gl->failed;) {
        first = flatten_section(flat, gl, stage, seen, first);
    }
    glMemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT | GL_SHADER_IMAGE_ACCESS_BARRIER_BIT);
    ff_gl_unbind_storage(gl);
    sort(flat, gl);
}

void ff_gl_forget_splats(ff_gl_flat_splats *flat, ff_gl *gl, const void *mesh_or_texture) {
    delete_copy(gl, ff_map_remove(&flat->copies, &mesh_or_texture, sizeof mesh_or_texture));
}

void ff_gl_flat_splats_free(ff_gl_flat_splats *flat, ff_gl *gl) {
    size_t cursor = 0;
    for (device_copy *copy; (copy = ff_map_next(&flat->copies, &cursor));) {
        delete_copy(gl, copy);
    }
    ff_map_free(&flat->copies);
    ff_gl_delete_buffer(gl, &flat->cluster_buffer);
    ff_gl_delete_buffer(gl, &flat->cloud_buffer);
}

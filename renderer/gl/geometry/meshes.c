#include "renderer/gl/geometry/meshes.h"

#include <stdlib.h>

#include "renderer/gl/resources/bindings.h"
#include "renderer/prepare/batches.h"

enum {
    PAGE_BYTES = 8 << 20,
    LARGEST_SHARING = PAGE_BYTES / 4,
    ZERO_BYTES = 16, // start every page; a stream that a mesh lacks reads them
    VERTICES_A_STEP = 4096
};

static const uint32_t STREAM_WORDS[FF_GL_STREAMS] = {3, 3, 4, 2, 2, 4};

// A buffer that is filled from the front, and never has a hole filled.
struct ff_gl_page {
    GLuint buffer;
    size_t size, used;
    size_t live; // bytes of the meshes that are not forgotten
    struct resident *residents;
};

typedef struct resident {
    const void *source; // NULL once it is forgotten
    ff_gl_mesh placed;
    size_t bytes;
    struct ff_gl_page *page;
    struct resident *next; // in its page
} resident;

static bool has_stream(uint32_t arrays, size_t stream) {
    return stream == 0 || (arrays >> (stream - 1) & 1);
}

static uint32_t words_before(uint32_t arrays, size_t stream) {
    uint32_t words = 0;
    for (size_t at = 0; at < stream; at++) {
        words += has_stream(arrays, at) ? STREAM_WORDS[at] : 0;
    }
    return words;
}

static void drop_page(ff_gl *gl, struct ff_gl_page *page) {
    while (page->residents) {
        resident *copy = page->residents;
        page->residents = copy->next;
        if (copy->source) {
            ff_map_remove(&gl->meshes, &copy->source, sizeof copy->source);
        }
        free(copy);
    }
    gl->resident_bytes -= page->live;
    gl->open_page = gl->open_page == page ? NULL : gl->open_page;
    ff_gl_delete_buffer(gl, &page->buffer);
    free(page);
}

static struct ff_gl_page *find_room(ff_gl *gl, size_t bytes) {
    static const uint8_t zeros[ZERO_BYTES];
    bool shared = bytes <= LARGEST_SHARING;
    if (shared && gl->open_page && gl->open_page->used + bytes <= PAGE_BYTES) {
        return gl->open_page;
    }
    struct ff_gl_page *page = malloc(sizeof *page);
    if (!page) {
        return NULL;
    }
    *page =
        (struct ff_gl_page){.size = shared ? PAGE_BYTES : ZERO_BYTES + bytes, .used = ZERO_BYTES};
    glCreateBuffers(1, &page->buffer);
    gl->objects++;
    glNamedBufferStorage(page->buffer, (GLsizeiptr)page->size, NULL, GL_DYNAMIC_STORAGE_BIT);
    glNamedBufferSubData(page->buffer, 0, ZERO_BYTES, zeros);
    gl->open_page = shared ? page : gl->open_page;
    return page;
}

static bool upload_vertices(const ff_mesh *mesh, const ff_gl_mesh *placed) {
    const float *streams[FF_GL_STREAMS] = {mesh->positions, mesh->normals, mesh->tangents,
                                           mesh->uvs[0],    mesh->uvs[1],  mesh->colors};
    size_t stride = placed->vertex_words * sizeof(float);
    float *vertices = malloc(FF_MIN(mesh->vertex_count, VERTICES_A_STEP) * stride);
    for (size_t first = 0; vertices && first < mesh->vertex_count; first += VERTICES_A_STEP) {
        size_t count = FF_MIN(mesh->vertex_count - first, VERTICES_A_STEP);
        for (size_t stream = 0; stream < FF_GL_STREAMS; stream++) {
            float *into = vertices + words_before(placed->arrays, stream);
            size_t words = STREAM_WORDS[stream];
            for (size_t at = 0; streams[stream] && at < count; at++) {
                memcpy(into + at * placed->vertex_words, streams[stream] + (first + at) * words,
                       words * sizeof(float));
            }
        }
        glNamedBufferSubData(placed->buffer, (GLintptr)((placed->first_vertex + first) * stride),
                             (GLsizeiptr)(count * stride), vertices);
    }
    bool uploaded = vertices;
    free(vertices);
    return uploaded;
}

static const resident *upload(ff_gl *gl, const ff_mesh *mesh) {
    uint32_t arrays = ff_mesh_arrays(mesh);
    uint32_t words = words_before(arrays, FF_GL_STREAMS);
    size_t stride = words * sizeof(float);
    size_t index_bytes = mesh->index_count * sizeof *mesh->indices;
    // With room to start the vertices at a multiple of their size.
    size_t bytes = index_bytes + (mesh->vertex_count + (size_t)1) * stride;
    resident *copy = malloc(sizeof *copy);
    struct ff_gl_page *page = copy ? find_room(gl, bytes) : NULL;
    if (!ff_gl_require(gl, page)) {
        free(copy);
        return NULL;
    }
    *copy =
        (resident){.source = mesh,
                   .placed = {.buffer = page->buffer,
                              .buffer_size = page->size,
                              .arrays = arrays,
                              .vertex_words = words,
                              .first_index = (uint32_t)(page->used / sizeof *mesh->indices),
                              .first_vertex = (uint32_t)((page->used + index_bytes) / stride + 1)},
                   .bytes = bytes,
                   .page = page,
                   .next = page->residents};
    glNamedBufferSubData(page->buffer, (GLintptr)page->used, (GLsizeiptr)index_bytes,
                         mesh->indices);
    page->residents = copy;
    page->used += bytes;
    page->live += bytes;
    gl->resident_bytes += bytes;
    ff_gl_require(gl, upload_vertices(mesh, &copy->placed) &&
                          ff_map_put(&gl->meshes, &copy->source, sizeof copy->source, copy));
    // A copy that the device could not hold must not be kept and drawn as if it were whole.
    if (!ff_gl_is_sound(gl)) {
        drop_page(gl, page);
        return NULL;
    }
    return copy;
}

bool ff_gl_place_mesh(ff_gl *gl, const ff_mesh *mesh, ff_gl_mesh *placed) {
    const resident *copy = ff_map_get(&gl->meshes, &mesh, sizeof(void *));
    copy = copy ? copy : upload(gl, mesh);
    if (copy) {
        *placed = copy->placed;
    }
    return copy;
}

void ff_gl_declare_streams(GLuint vertex_array) {
    for (GLuint stream = 0; stream < FF_GL_STREAMS; stream++) {
        glEnableVertexArrayAttrib(vertex_array, stream);
        glVertexArrayAttribFormat(vertex_array, stream, (GLint)STREAM_WORDS[stream], GL_FLOAT,
                                  false, 0);
        glVertexArrayAttribBinding(vertex_array, stream, stream);
    }
}

void ff_gl_bind_meshes(const ff_gl_mesh *mesh) {
    GLuint buffers[FF_GL_STREAMS];
    GLintptr offsets[FF_GL_STREAMS] = {0};
    GLsizei strides[FF_GL_STREAMS] = {0};
    for (size_t stream = 0; stream < FF_GL_STREAMS; stream++) {
        buffers[stream] = mesh->buffer;
        if (has_stream(mesh->arrays, stream)) {
            offsets[stream] = (GLintptr)(words_before(mesh->arrays, stream) * sizeof(float));
            strides[stream] = (GLsizei)(mesh->vertex_words * sizeof(float));
        }
    }
    glBindVertexBuffers(0, FF_GL_STREAMS, buffers, offsets, strides);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, mesh->buffer);
    ff_gl_bind_storage(FF_STORAGE_MESHES, mesh->buffer, 0, mesh->buffer_size);
}

// A page that is mostly forgotten goes, and its other meshes are copied again when they are needed.
void ff_gl_forget_mesh(ff_gl *gl, const void *mesh) {
    resident *copy = ff_map_remove(&gl->meshes, &mesh, sizeof mesh);
    if (!copy) {
        return;
    }
    copy->source = NULL;
    copy->page->live -= copy->bytes;
    gl->resident_bytes -= copy->bytes;
    if (copy->page->live < copy->page->used / 4) {
        drop_page(gl, copy->page);
    }
}

void ff_gl_free_meshes(ff_gl *gl) {
    while (gl->meshes.count > 0) {
        size_t cursor = 0;
        const resident *copy = ff_map_next(&gl->meshes, &cursor);
        drop_page(gl, copy->page);
    }
    ff_map_free(&gl->meshes);
}

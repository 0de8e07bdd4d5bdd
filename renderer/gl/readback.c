#include "renderer/gl/readback.h"

#include <limits.h>

// Of shaders/gl/pack.comp.glsl.
enum { GROUP_WIDTH = 32, GROUP_HEIGHT = 2, PLANE_BINDING = 0, TALLY_BINDING = 7 };

static const struct {
    const char *name;
    uint32_t pixel_size;
} FORMS[FF_LAYER_COUNT] = {
    [FF_LAYER_COLOR] = {"PACK_COLOR", 4},     [FF_LAYER_HDR] = {"PACK_TRIPLES", 12},
    [FF_LAYER_DEPTH] = {"PACK_DEPTH", 4},     [FF_LAYER_ITEM] = {"PACK_NUMBERS", 4},
    [FF_LAYER_ELEMENT] = {"PACK_NUMBERS", 4}, [FF_LAYER_NORMAL] = {"PACK_TRIPLES", 12},
    [FF_LAYER_ALBEDO] = {"PACK_TRIPLES", 12}, [FF_LAYER_OUTLINE] = {"PACK_BYTES", 1}};

static size_t rounded_up(size_t size, size_t step) {
    return (size + step - 1) / step * step;
}

// Rows are whole words.
static size_t row_size(const ff_gl_route *route, ff_layer layer) {
    return rounded_up((size_t)route->width * FORMS[layer].pixel_size, sizeof(uint32_t));
}

// A slot holds the tallies, and then each wanted layer of all shots.
static size_t offset_of(const struct ff_readback_slot *slot, ff_layer layer) {
    size_t offset = sizeof(ff_gl_tally) * FF_MAX_BATCHED_SHOTS;
    for (ff_layer before = 0; before < layer; before++) {
        if (ff_gl_route_wants(&slot->route, before)) {
            offset += row_size(&slot->route, before) * slot->route.height * slot->count;
        }
        offset = rounded_up(offset, FF_GL_BUFFER_ALIGNMENT);
    }
    return offset;
}

static void deliver_layer(const struct ff_readback_slot *slot, ff_layer layer) {
    const ff_gl_route *route = &slot->route;
    const uint8_t *from = slot->mapped + offset_of(slot, layer);
    size_t step = row_size(route, layer);
    size_t size = (size_t)route->width * FORMS[layer].pixel_size;
    for (uint32_t shot = 0; shot < slot->count; shot++, from += step * route->height) {
        uint8_t *into = slot->destinations[shot].layers[layer];
        size_t stride = (size_t)slot->destinations[shot].row_pixels * FORMS[layer].pixel_size;
        if (stride == size && step == size) {
            memcpy(into, from, size * route->height);
            continue;
        }
        for (size_t row = 0; row < route->height; row++) {
            memcpy(into + row * stride, from + row * step, size);
        }
    }
}

static void deliver(const struct ff_readback_slot *slot) {
    for (ff_layer layer = 0; layer < FF_LAYER_COUNT; layer++) {
        if (ff_gl_route_wants(&slot->route, layer)) {
            deliver_layer(slot, layer);
        }
    }
    for (uint32_t shot = 0; shot < slot->count; shot++) {
        ff_shot_stats *stats = slot->destinations[shot].stats;
        ff_gl_tally tally;
        memcpy(&tally, slot->mapped + shot * sizeof tally, sizeof tally);
        if (stats) {
            stats->triangles += tally.triangles;
            stats->empty =
                !(slot->route.witness == FF_WITNESS_CULLING ? tally.passed : tally.shown);
            stats->certain = slot->route.witness == FF_WITNESS_DEPTH_AND_COLOR;
        }
    }
}

static void complete(struct ff_readback_slot *slot, ff_gl *gl) {
    if (!slot->fence) {
        return;
    }
    // A hung device is the daemon's business: it kills the worker at the view's deadline.
    GLenum outcome;
    do {
        outcome = glClientWaitSync(slot->fence, GL_SYNC_FLUSH_COMMANDS_BIT, INT_MAX);
    } while (outcome == GL_TIMEOUT_EXPIRED);
    glDeleteSync(slot->fence);
    slot->fence = NULL;
    gl->objects--;
    if (outcome != GL_WAIT_FAILED) {
        deliver(slot);
    }
}

static bool reserve(struct ff_readback_slot *slot, ff_gl *gl, size_t size) {
    enum { MOST_SLACK = 64 << 20 };
    if (slot->capacity >= size && slot->capacity - size <= MOST_SLACK) {
        return true;
    }
    const GLbitfield access = GL_MAP_READ_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    ff_gl_delete_buffer(gl, &slot->buffer);
    glCreateBuffers(1, &slot->buffer);
    gl->objects++;
    glNamedBufferStorage(slot->buffer, (GLsizeiptr)size, NULL, access | GL_CLIENT_STORAGE_BIT);
    slot->mapped = glMapNamedBufferRange(slot->buffer, 0, (GLsizeiptr)size, access);
    slot->capacity = slot->mapped ? size : 0;
    return ff_gl_require(gl, slot->mapped);
}

static bool is_witness(const ff_gl_route *route, ff_layer layer) {
    return layer == FF_LAYER_DEPTH
               ? route->witness != FF_WITNESS_CULLING
               : layer == FF_LAYER_COLOR && route->witness == FF_WITNESS_DEPTH_AND_COLOR;
}

// A picture too large for one bound range goes in bands. It is alone in its batch.
static void pack(const struct ff_readback_slot *slot, const ff_gl_viewport *viewport,
                 ff_layer layer, const ff_image *image) {
    const ff_gl_route *route = &slot->route;
    bool wanted = ff_gl_route_wants(route, layer);
    if (!wanted && !is_witness(route, layer)) {
        return;
    }
    ff_defines defines;
    ff_gl_define_view(viewport, &defines);
    ff_define_if(&defines, true, FORMS[layer].name);
    if (!ff_gl_use_compute(viewport->gl, "pack", &defines)) {
        return;
    }
    ff_gl_bind_image(0, image);
    if (layer == FF_LAYER_DEPTH) {
        glUniform1f(1, viewport->nothing);
    }
    size_t step = row_size(route, layer);
    size_t columns = FF_MIN(route->width, step / sizeof(uint32_t));
    size_t band = FF_GL_LARGEST_STORAGE / step / FF_GL_BUFFER_ALIGNMENT * FF_GL_BUFFER_ALIGNMENT;
    for (size_t first = 0; first < route->height; first += band) {
        size_t rows = FF_MIN(route->height - first, band);
        if (wanted) {
            ff_gl_bind_storage(PLANE_BINDING, slot->buffer, offset_of(slot, layer) + first * step,
                               rows * step * slot->count);
        }
        glUniform4i(0, (GLint)first, (GLint)rows, wanted, is_witness(route, layer));
        glDispatchCompute((GLuint)((columns + GROUP_WIDTH - 1) / GROUP_WIDTH),
                          (GLuint)((rows + GROUP_HEIGHT - 1) / GROUP_HEIGHT), slot->count);
    }
}

void ff_readback_start(ff_readback *readback, ff_gl *gl, const ff_gl_shots *shots,
                       const ff_image images[FF_LAYER_COUNT], GLuint tallies,
                       const ff_destination *destinations) {
    struct ff_readback_slot *slot = &readback->slots[readback->next];
    readback->next = (readback->next + 1) % FF_READBACK_SLOTS;
    complete(slot, gl);
    slot->route = shots->route;
    slot->count = shots->count;
    memcpy(slot->destinations, destinations, shots->count * sizeof *destinations);
    if (!reserve(slot, gl, offset_of(slot, FF_LAYER_COUNT))) {
        return;
    }
    ff_gl_viewport viewport = ff_gl_viewport_of(gl, shots->projections);
    // No image may be attached while it is read.
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, TALLY_BINDING, tallies);
    glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
    for (ff_layer layer = 0; layer < FF_LAYER_COUNT; layer++) {
        pack(slot, &viewport, layer, &images[layer]);
    }
    ff_gl_unbind_storage(gl);
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT | GL_CLIENT_MAPPED_BUFFER_BARRIER_BIT);
    glCopyNamedBufferSubData(tallies, slot->buffer, 0, 0,
                             (GLsizeiptr)(slot->count * sizeof(ff_gl_tally)));
    slot->fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    gl->objects += slot->fence != NULL;
    glFlush();
}

// Shots that come one at a time then need only the first slot's memory.
void ff_readback_finish(ff_readback *readback, ff_gl *gl) {
    for (size_t at = 0; at < FF_READBACK_SLOTS; at++) {
        complete(&readback->slots[(readback->next + at) % FF_READBACK_SLOTS], gl);
    }
    readback->next = 0;
}

void ff_readback_free(ff_readback *readback, ff_gl *gl) {
    for (size_t at = 0; at < FF_READBACK_SLOTS; at++) {
        if (readback->slots[at].fence) {
            glDeleteSync(readback->slots[at].fence);
            gl->objects--;
        }
        ff_gl_delete_buffer(gl, &readback->slots[at].buffer);
    }
}

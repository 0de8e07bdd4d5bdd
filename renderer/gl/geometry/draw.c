#include "renderer/gl/geometry/draw.h"

#include "renderer/gl/resources/residents.h"

static const GLenum MODES[] = {
    [FF_TRIANGLES] = GL_TRIANGLES, [FF_LINES] = GL_LINES, [FF_POINTS] = GL_POINTS};

static void set_raster_state(const ff_batch *batch, const ff_gl_draw_desc *desc) {
    ff_topology topology = batch->key.mesh->topology;
    if (topology == FF_POINTS) {
        glPointSize(FF_MAX(batch->key.size, 1));
    } else if (topology == FF_LINES) {
        glLineWidth(FF_MAX(batch->key.size, 1));
    } else if (desc->style.wires > 0) {
        glLineWidth(desc->style.wires);
    }
    // The picture's y runs against OpenGL's, which turns every triangle over.
    glFrontFace(batch->key.mirrored ? GL_CCW : GL_CW);
    if (desc->both_sides || (batch->features & FF_TWO_SIDED)) {
        glDisable(GL_CULL_FACE);
    } else {
        glEnable(GL_CULL_FACE);
    }
}

// Draws commands that share a batch.
static void draw_run(ff_gl *gl, const ff_gl_draw_list *list, const ff_gl_draw_desc *desc,
                     size_t first, size_t count) {
    const ff_batches *batches = list->materials->batches;
    const ff_batch *batch = &batches->batches.items[list->commands.items[first].batch];
    if (!(desc->buckets & FF_BIT(batch->key.bucket)) || (desc->admit && !desc->admit(batch))) {
        return;
    }
    ff_defines defines;
    defines.length = 0;
    ff_defines_append(&defines, desc->defines->text, desc->defines->length);
    ff_gl_materials_define(list->materials, batch, desc->detail, &defines);
    ff_define_if(&defines, desc->style.wires > 0, "WIRES");
    GLuint indices = ff_gl_bind_mesh(gl, batch->key.mesh);
    if (!indices || !ff_gl_use_stages(gl, "surface", desc->geometry, desc->fragment, &defines)) {
        return;
    }
    ff_gl_materials_bind(list->materials, gl, batch->key.material, desc->detail,
                         desc->style.sharpen);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, indices);
    set_raster_state(batch, desc);
    if (desc->prepare) {
        desc->prepare(desc->context, batch);
    }
    glMultiDrawElementsIndirect(MODES[batch->key.mesh->topology], GL_UNSIGNED_INT,
                                (const void *)(first * sizeof(ff_gl_command)), (GLsizei)count,
                                sizeof(ff_gl_command));
}

void ff_gl_draw(const ff_gl_viewport *viewport, ff_gl_draw_list *list,
                const ff_gl_draw_desc *desc) {
    const ff_gl_command *commands = list->commands.items;
    size_t count = list->commands.count;
    if (count == 0 || viewport->gl->failed) {
        return;
    }
    GLint guard = (GLint)ff_gl_guard_band(viewport);
    GLsizei width = (GLsizei)viewport->width;
    GLsizei height = (GLsizei)viewport->height;
    GLenum nearer = viewport->orthographic ? GL_LESS : GL_GREATER;
    glViewport(-guard, -guard, width + 2 * guard, height + 2 * guard);
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(desc->depth_test ? desc->depth_test : nearer);
    glPolygonMode(GL_FRONT_AND_BACK, desc->style.wires > 0 ? GL_LINE : GL_FILL);
    ff_gl_draw_list_bind(list, viewport->gl);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && commands[end].batch == commands[first].batch) {
            end++;
        }
        draw_run(viewport->gl, list, desc, first, end - first);
    }
    glPolygonMode(GL_FRONT_AND_BACK, GL_FILL);
    glDisable(GL_DEPTH_TEST);
    glDisable(GL_CULL_FACE);
    glViewport(0, 0, width, height);
}

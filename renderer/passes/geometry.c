#include "renderer/passes/geometry.h"

#include "renderer/gl/residents.h"
#include "renderer/passes/job.h"

enum { INSTANCE_BINDING = FF_STREAM_COUNT, OBJECT_BINDING };
// Attribute locations: each record is a run of four-word attributes.
enum {
    INSTANCE_FIRST = FF_STREAM_COUNT,
    INSTANCE_NUMBERS = 10,
    OBJECT_FIRST = 11,
    ATTRIBUTES = 14
};

static const GLenum MODES[] = {
    [FF_TRIANGLES] = GL_TRIANGLES, [FF_LINES] = GL_LINES, [FF_POINTS] = GL_POINTS};

void ff_drawable_clear(ff_drawable *drawable) {
    ff_draw_list_clear(&drawable->list);
    drawable->uploaded = false;
}

uint64_t ff_drawable_triangles(const ff_drawable *drawable, const ff_plan *plan,
                               size_t first_command) {
    uint64_t triangles = 0;
    for (size_t at = first_command; at < drawable->list.commands.count; at++) {
        const ff_command *command = &drawable->list.commands.items[at];
        if (plan->batches.items[command->batch].key.mesh->topology == FF_TRIANGLES) {
            triangles += (uint64_t)command->index_count / 3 * command->instance_count;
        }
    }
    return triangles;
}

void ff_drawable_free(ff_drawable *drawable, ff_gl *gl) {
    ff_draw_list_free(&drawable->list);
    ff_gl_delete_buffer(gl, &drawable->instances);
    ff_gl_delete_buffer(gl, &drawable->objects);
    ff_gl_delete_buffer(gl, &drawable->commands);
    ff_gl_delete_buffer(gl, &drawable->indices);
}

void ff_geometry_init(ff_geometry *geometry, ff_gl *gl) {
    GLuint array;
    glCreateVertexArrays(1, &array);
    gl->objects++;
    ff_gl_declare_streams(array);
    for (GLuint location = INSTANCE_FIRST; location < ATTRIBUTES; location++) {
        bool object = location >= OBJECT_FIRST;
        GLuint offset = (location - (object ? OBJECT_FIRST : INSTANCE_FIRST)) * 4 * sizeof(float);
        glEnableVertexArrayAttrib(array, location);
        glVertexArrayAttribBinding(array, location, object ? OBJECT_BINDING : INSTANCE_BINDING);
        if (location == INSTANCE_NUMBERS) {
            glVertexArrayAttribIFormat(array, location, 4, GL_UNSIGNED_INT, offset);
        } else {
            glVertexArrayAttribFormat(array, location, 4, GL_FLOAT, false, offset);
        }
    }
    glVertexArrayBindingDivisor(array, INSTANCE_BINDING, 1);
    glVertexArrayBindingDivisor(array, OBJECT_BINDING, 1);
    geometry->vertex_array = array;
}

void ff_geometry_free(ff_geometry *geometry, ff_gl *gl) {
    glDeleteVertexArrays(1, &geometry->vertex_array);
    gl->objects--;
}

#define FILL(gl, buffer, array)                                                                    \
    ff_gl_fill_buffer(gl, buffer, (array).items, (array).count * sizeof *(array).items)

static void bind_drawable(ff_job *job, ff_drawable *drawable) {
    ff_draw_list *list = &drawable->list;
    if (!drawable->uploaded) {
        ff_draw_list_sort(list);
        FILL(job->gl, &drawable->instances, list->instances);
        if (list->objects.count) {
            FILL(job->gl, &drawable->objects, list->objects);
        }
        if (list->indices.count) {
            FILL(job->gl, &drawable->indices, list->indices);
        }
        if (job->context->gpu_path) {
            FILL(job->gl, &drawable->commands, list->commands);
        }
        drawable->uploaded = true;
    }
    glBindVertexArray(job->context->geometry.vertex_array);
    glBindVertexBuffer(INSTANCE_BINDING, drawable->instances, 0, sizeof(ff_instance_record));
    glBindVertexBuffer(OBJECT_BINDING,
                       list->objects.count ? drawable->objects : drawable->instances, 0,
                       sizeof(ff_object_record));
    glBindBuffer(GL_DRAW_INDIRECT_BUFFER, drawable->commands);
}

static const void *buffer_offset(size_t offset) {
    return (const void *)offset;
}

// llvmpipe reads indirect commands back one by one, so it gets them directly.
static void submit(const ff_job *job, const ff_drawable *drawable, GLenum mode, size_t first,
                   size_t count) {
    if (job->context->gpu_path) {
        glMultiDrawElementsIndirect(mode, GL_UNSIGNED_INT,
                                    buffer_offset(first * sizeof(ff_command)), (GLsizei)count,
                                    sizeof(ff_command));
        return;
    }
    for (size_t at = first; at < first + count; at++) {
        const ff_command *command = &drawable->list.commands.items[at];
        glDrawElementsInstancedBaseInstance(mode, (GLsizei)command->index_count, GL_UNSIGNED_INT,
                                            buffer_offset(command->first_index * sizeof(uint32_t)),
                                            (GLsizei)command->instance_count,
                                            command->first_instance);
    }
}

static void set_culling(bool enabled) {
    if (enabled) {
        glEnable(GL_CULL_FACE);
    } else {
        glDisable(GL_CULL_FACE);
    }
}

// Draws commands that share a batch and a source of indices.
static void draw_run(ff_job *job, const ff_drawable *drawable, const ff_geometry_pass *pass,
                     size_t first, size_t count) {
    const ff_context *context = job->context;
    const ff_command *command = &drawable->list.commands.items[first];
    const ff_batch *batch = &context->plan.batches.items[command->batch];
    if (!(pass->buckets & FF_BIT(batch->key.bucket)) || (pass->admit && !pass->admit(job, batch))) {
        return;
    }
    ff_defines defines;
    defines.length = 0;
    ff_defines_append(&defines, pass->defines->text, pass->defines->length);
    ff_materials_define(&context->materials, &context->plan, batch, pass->detail, &defines);
    ff_define_if(&defines, pass->wires > 0, "WIRES");
    GLuint mesh_indices = ff_gl_bind_mesh(job->gl, batch->key.mesh);
    if (!mesh_indices ||
        !ff_gl_use_stages(job->gl, "surface", pass->geometry, pass->fragment, &defines)) {
        return;
    }
    ff_materials_bind(&context->materials, job->gl, &context->plan, batch->key.material,
                      pass->detail, pass->sharpen);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, command->sifted ? drawable->indices : mesh_indices);

    GLenum mode = MODES[batch->key.mesh->topology];
    if (mode == GL_POINTS) {
        glPointSize(FF_MAX(batch->key.size, 1));
    } else if (mode == GL_LINES) {
        glLineWidth(FF_MAX(batch->key.size, 1));
    } else if (pass->wires > 0) {
        glLineWidth(pass->wires);
    }
    if (pass->prepare) {
        pass->prepare(job, batch);
    }
    // The picture's y runs against OpenGL's, which turns every triangle over.
    glFrontFace(batch->key.mirrored ? GL_CCW : GL_CW);
    bool two_sided =
        pass->both_sides || context->plan.materials.items[batch->key.material].surface.double_sided;
    bool twice = two_sided && pass->backs_first && mode == GL_TRIANGLES;
    set_culling(!two_sided || twice);
    if (twice) {
        glCullFace(GL_FRONT);
        submit(job, drawable, mode, first, count);
        glCullFace(GL_BACK);
    }
    submit(job, drawable, mode, first, count);
}

void ff_draw_geometry(ff_job *job, ff_drawable *drawable, const ff_geometry_pass *pass) {
    const ff_command *commands = drawable->list.commands.items;
    size_t count = drawable->list.commands.count;
    if (count == 0 || job->gl->failed) {
        return;
    }
    const ff_projection *projection = pass->projection ? pass->projection : &job->projection;
    GLint guard = (GLint)ff_guard_band(&projection->frustum, job->gl->largest_side);
    GLsizei width = (GLsizei)projection->frustum.width;
    GLsizei height = (GLsizei)projection->frustum.height;
    glViewport(-guard, -guard, width + 2 * guard, height + 2 * guard);
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(pass->depth_test ? pass->depth_test : ff_nearer(projection));
    glPolygonMode(GL_FRONT_AND_BACK, pass->wires > 0 ? GL_LINE : GL_FILL);
    bind_drawable(job, drawable);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && commands[end].batch == commands[first].batch &&
               commands[end].sifted == commands[first].sifted) {
            end++;
        }
        draw_run(job, drawable, pass, first, end - first);
    }
    glPolygonMode(GL_FRONT_AND_BACK, GL_FILL);
    glDisable(GL_DEPTH_TEST);
    glDisable(GL_CULL_FACE);
    glViewport(0, 0, width, height);
}

#include "renderer/gl/geometry/draw_list.h"

#include <stdlib.h>

#include "renderer/gl/resources/residents.h"

enum { INSTANCE_BINDING = FF_STREAM_COUNT, OBJECT_BINDING };
// Attribute locations: each record is a run of four-word attributes.
enum {
    INSTANCE_FIRST = FF_STREAM_COUNT,
    INSTANCE_NUMBERS = 10,
    OBJECT_FIRST = 11,
    ATTRIBUTES = 14
};

void ff_gl_draw_list_start(ff_gl_draw_list *list, const ff_gl_materials *materials) {
    list->materials = materials;
    list->instances.count = 0;
    list->objects.count = 0;
    list->commands.count = 0;
    list->triangles = 0;
    list->uploaded = false;
}

static int compare_numbers(uint32_t a, uint32_t b) {
    return a < b ? -1 : a > b;
}

static int compare_commands(const void *left, const void *right) {
    const ff_gl_command *a = left;
    const ff_gl_command *b = right;
    if (a->batch != b->batch) {
        return compare_numbers(a->batch, b->batch);
    }
    if (a->first_instance != b->first_instance) {
        return compare_numbers(a->first_instance, b->first_instance);
    }
    return compare_numbers(a->first_index, b->first_index);
}

static GLuint create_vertex_array(ff_gl *gl) {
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
    return array;
}

#define FILL(gl, buffer, array)                                                                    \
    ff_gl_fill_buffer(gl, buffer, (array).items, (array).count * sizeof *(array).items)

static void upload(ff_gl_draw_list *list, ff_gl *gl) {
    qsort(list->commands.items, list->commands.count, sizeof(ff_gl_command), compare_commands);
    FILL(gl, &list->instance_buffer, list->instances);
    FILL(gl, &list->command_buffer, list->commands);
    if (list->objects.count) {
        FILL(gl, &list->object_buffer, list->objects);
    }
    list->uploaded = true;
}

void ff_gl_draw_list_bind(ff_gl_draw_list *list, ff_gl *gl) {
    if (!list->vertex_array) {
        list->vertex_array = create_vertex_array(gl);
    }
    if (!list->uploaded) {
        upload(list, gl);
    }
    glBindVertexArray(list->vertex_array);
    glBindVertexBuffer(INSTANCE_BINDING, list->instance_buffer, 0, sizeof(ff_gl_instance));
    glBindVertexBuffer(OBJECT_BINDING,
                       list->objects.count ? list->object_buffer : list->instance_buffer, 0,
                       sizeof(ff_gl_object));
    glBindBuffer(GL_DRAW_INDIRECT_BUFFER, list->command_buffer);
}

void ff_gl_draw_list_free(ff_gl_draw_list *list, ff_gl *gl) {
    free(list->instances.items);
    free(list->objects.items);
    free(list->commands.items);
    free(list->found.items);
    ff_gl_delete_buffer(gl, &list->instance_buffer);
    ff_gl_delete_buffer(gl, &list->object_buffer);
    ff_gl_delete_buffer(gl, &list->command_buffer);
    if (list->vertex_array) {
        glDeleteVertexArrays(1, &list->vertex_array);
        gl->objects--;
    }
    *list = (ff_gl_draw_list){0};
}

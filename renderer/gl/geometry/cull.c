#include "renderer/gl/geometry/cull.h"

// The bindings of shaders/gl/cull.comp.glsl.
enum { RUNS, ITEMS, MOVED, ORDER, CAMERAS, INSTANCES, COMMANDS, TALLIES };

// Its Instance is a row of four-word attributes, at these locations of
// shaders/gl/surface.vert.glsl.
enum {
    INSTANCE_BINDING = FF_GL_STREAMS,
    FIRST_ATTRIBUTE = FF_GL_STREAMS,
    FIRST_INTEGERS = 10,
    FIRST_OF_OBJECT = 12,
    ATTRIBUTES = 15,
    ATTRIBUTE_SIZE = 16
};

ff_gl_camera ff_gl_camera_of(const ff_projection *projection, const ff_batches *batches,
                             double margin, uint32_t shot) {
    ff_gl_camera camera = {.to_camera = projection->to_camera, .shot = shot};
    ff_volume volume = ff_volume_of(&projection->frustum, 1 + margin + batches->widest / 2);
    for (int at = 0; at < FF_VOLUME_PLANES; at++) {
        const double *plane = volume.planes[at];
        double size = fabs(plane[0]) + fabs(plane[1]) + fabs(plane[2]);
        double scale = size > 0 ? 1 / size : 1;
        for (int axis = 0; axis < 3; axis++) {
            camera.planes[at][axis] = (float)(plane[axis] * scale);
        }
        camera.planes[at][3] = (float)(plane[3] * scale + batches->longest_normal);
    }
    return camera;
}

static size_t instance_size(const ff_gl_scene *scene) {
    return (size_t)((scene->items.objects ? ATTRIBUTES : FIRST_OF_OBJECT) - FIRST_ATTRIBUTE) *
           ATTRIBUTE_SIZE;
}

static void reserve(ff_gl *gl, GLuint *buffer, size_t *room, size_t size) {
    enum { MOST_SPARE = 64 << 20 };
    if (*room < size || *room - size > MOST_SPARE) {
        *room = 0;
        ff_gl_store_buffer(gl, buffer, NULL, size);
        *room = ff_gl_is_sound(gl) ? size : 0;
    }
}

// Binds the elements from `first` up to `end`, and a few before them for the sake of alignment.
// Returns the first that is bound.
static GLuint bind_elements(GLuint index, GLuint buffer, size_t size, uint32_t first,
                            uint32_t end) {
    first -= first % (FF_GL_BUFFER_ALIGNMENT / sizeof(uint32_t));
    ff_gl_bind_storage(index, buffer, first * size, (end - first) * size);
    return first;
}

static void cull_section(const ff_gl_draw_list *list, const ff_gl_section *section,
                         uint32_t cameras) {
    const ff_gl_scene *scene = list->scene;
    GLuint run = bind_elements(RUNS, scene->run_buffer, sizeof(ff_gl_run), section->first_run,
                               section->end_run);
    bind_elements(COMMANDS, list->command_buffer, FF_GL_COMMAND_SIZE, section->first_run,
                  section->end_run);
    GLuint rank = bind_elements(ITEMS, scene->items.buffer, ff_gl_item_size(&scene->items),
                                section->first_rank, section->end_rank);
    GLuint slot = bind_elements(INSTANCES, list->instance_buffer, instance_size(scene),
                                section->first_slot * cameras, section->end_slot * cameras);
    glUniform3ui(1, section->first_run - run, rank, slot);
    glDispatchCompute(section->end_run - section->first_run, 1, 1);
}

void ff_gl_cull(ff_gl_draw_list *list, ff_gl *gl, const ff_gl_camera *cameras, uint32_t count,
                GLuint tallies) {
    const ff_gl_scene *scene = list->scene;
    const ff_gl_items *items = &scene->items;
    if (scene->run_count == 0) {
        return;
    }
    reserve(gl, &list->command_buffer, &list->command_room,
            (size_t)scene->run_count * FF_GL_COMMAND_SIZE);
    reserve(gl, &list->instance_buffer, &list->instance_room,
            (size_t)scene->slot_count * count * instance_size(scene));
    ff_defines defines;
    defines.length = 0;
    ff_define_if(&defines, items->objects, "OBJECTS");
    if (gl->failed || !ff_gl_use_compute(gl, "cull", &defines)) {
        return;
    }
    bool moves = items->order.count > 0;
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, MOVED, moves ? items->moved_buffer : gl->zeros);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, ORDER, moves ? items->order_buffer : gl->zeros);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, TALLIES, tallies);
    ff_gl_bind_data(gl, GL_SHADER_STORAGE_BUFFER, CAMERAS, &list->camera_buffer, cameras,
                    count * sizeof *cameras);
    glUniform2ui(0, count, (GLuint)items->order.count);
    // Earlier draws may still read the list, and earlier culling add to the tallies.
    glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
    for (size_t at = 0; at < scene->sections.count; at++) {
        cull_section(list, &scene->sections.items[at], count);
    }
    glMemoryBarrier(GL_COMMAND_BARRIER_BIT | GL_VERTEX_ATTRIB_ARRAY_BARRIER_BIT |
                    GL_BUFFER_UPDATE_BARRIER_BIT);
    ff_gl_unbind_storage(gl);
}

static GLuint create_vertex_array(ff_gl *gl) {
    GLuint array;
    glCreateVertexArrays(1, &array);
    gl->objects++;
    ff_gl_declare_streams(array);
    for (GLuint location = FIRST_ATTRIBUTE; location < ATTRIBUTES; location++) {
        GLuint offset = (location - FIRST_ATTRIBUTE) * ATTRIBUTE_SIZE;
        glEnableVertexArrayAttrib(array, location);
        glVertexArrayAttribBinding(array, location, INSTANCE_BINDING);
        if (location >= FIRST_INTEGERS && location < FIRST_OF_OBJECT) {
            glVertexArrayAttribIFormat(array, location, 4, GL_UNSIGNED_INT, offset);
        } else {
            glVertexArrayAttribFormat(array, location, 4, GL_FLOAT, false, offset);
        }
    }
    glVertexArrayBindingDivisor(array, INSTANCE_BINDING, 1);
    return array;
}

void ff_gl_draw_list_bind(ff_gl_draw_list *list, ff_gl *gl) {
    if (!list->vertex_array) {
        list->vertex_array = create_vertex_array(gl);
    }
    glBindVertexArray(list->vertex_array);
    for (GLuint location = FIRST_OF_OBJECT; location < ATTRIBUTES; location++) {
        if (list->scene->items.objects) {
            glEnableVertexAttribArray(location);
        } else {
            glDisableVertexAttribArray(location);
        }
    }
    glBindVertexBuffer(INSTANCE_BINDING, list->instance_buffer, 0,
                       (GLsizei)instance_size(list->scene));
    glBindBuffer(GL_DRAW_INDIRECT_BUFFER, list->command_buffer);
}

void ff_gl_draw_list_free(ff_gl_draw_list *list, ff_gl *gl) {
    ff_gl_delete_buffer(gl, &list->camera_buffer);
    ff_gl_delete_buffer(gl, &list->command_buffer);
    ff_gl_delete_buffer(gl, &list->instance_buffer);
    if (list->vertex_array) {
        glDeleteVertexArrays(1, &list->vertex_array);
        gl->objects--;
    }
}

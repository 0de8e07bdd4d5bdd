// Lists on the device what each of several frusta may see. Culling is conservative and keeps the
// order of what is left, so it changes no pixel.
#pragma once

#include "renderer/gl/geometry/scene.h"
#include "renderer/prepare/projection.h"
#include "renderer/prepare/volume.h"

// The Camera of shaders/gl/cull.comp.glsl.
typedef struct {
    ff_affine to_camera;
    float planes[FF_VOLUME_PLANES][4];
    uint32_t shot; // whose poses it sees, and whose tally it adds to
    uint32_t casters;
    uint32_t unused[6];
} ff_gl_camera;

// The Tally of shaders/gl/host/tally.glsl.
typedef struct {
    uint64_t triangles;
    uint32_t passed, shown;
} ff_gl_tally;

// What culling left: a command for each of the scene's runs, and the instances that those draw.
// Set `scene`, and leave the rest 0.
typedef struct {
    const ff_gl_scene *scene;
    GLuint vertex_array, camera_buffer, command_buffer, instance_buffer;
    size_t command_room, instance_room; // bytes
} ff_gl_draw_list;

// `margin` is the pixels by which what is drawn may outgrow its triangles, beyond what points,
// lines and markings need.
ff_gl_camera ff_gl_camera_of(const ff_projection *projection, const ff_batches *batches,
                             double margin, uint32_t shot);

// Replaces the list. Camera n draws into layer n; see ff_gl_scene_most_shots. `tallies` holds one
// for each shot.
void ff_gl_cull(ff_gl_draw_list *list, ff_gl *gl, const ff_gl_camera *cameras, uint32_t count,
                GLuint tallies);

// Makes its vertex array and its commands current.
void ff_gl_draw_list_bind(ff_gl_draw_list *list, ff_gl *gl);
void ff_gl_draw_list_free(ff_gl_draw_list *list, ff_gl *gl);

// Of OpenGL's DrawElementsIndirectCommand.
enum { FF_GL_COMMAND_SIZE = 5 * sizeof(uint32_t) };

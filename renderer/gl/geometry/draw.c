#include "renderer/gl/geometry/draw.h"

// Drivers differ in the widest line and the largest point that they draw, and in where a line ends.
// So all lines, and points larger than this, are quads from shaders/gl/stroke.geom.glsl.
static const float LARGEST_PLAIN_POINT = 32;

static const GLenum MODES[] = {
    [FF_TRIANGLES] = GL_TRIANGLES, [FF_LINES] = GL_LINES, [FF_POINTS] = GL_POINTS};

typedef struct {
    const char *of; // what that shader makes quads of; NULL if it is not needed
    float width;
    float extra; // the length of normals, or 1 if wires are raised
} stroke;

static stroke stroke_of(const ff_batch *batch, const ff_gl_draw_desc *desc) {
    const ff_batch_key *key = &batch->key;
    if (key->mesh->topology == FF_POINTS) {
        return (stroke){key->size > LARGEST_PLAIN_POINT ? "POINTS" : NULL, key->size};
    }
    if (key->mesh->topology == FF_LINES) {
        return (stroke){"LINES", key->size};
    }
    if (desc->marks == FF_GL_MARK_NORMALS) {
        bool turned = key->mirrored && !key->mesh->normals;
        return (stroke){"NORMALS", key->visualize->width,
                        turned ? -key->visualize->normals : key->visualize->normals};
    }
    if (desc->marks == FF_GL_MARK_WIRES) {
        return (stroke){"WIRES", key->visualize->width, 1};
    }
    return (stroke){desc->style.wires > 0 ? "WIRES" : NULL, desc->style.wires};
}

static bool shows_both_sides(const ff_batch *batch, const ff_gl_draw_desc *desc) {
    return desc->both_sides || (batch->features & (FF_TWO_SIDED | FF_POINTS_OR_LINES));
}

static void set_raster_state(const ff_batch *batch, const ff_gl_draw_desc *desc, stroke lines) {
    if (lines.of) {
        glUniform2f(1, FF_MAX(lines.width, 1), lines.extra);
    } else if (batch->key.mesh->topology == FF_POINTS) {
        glPointSize(FF_MAX(lines.width, 1));
    }
    // The picture's y runs against OpenGL's, which turns every triangle over.
    glFrontFace(batch->key.mirrored ? GL_CCW : GL_CW);
    if (shows_both_sides(batch, desc)) {
        glDisable(GL_CULL_FACE);
    } else {
        glEnable(GL_CULL_FACE);
    }
}

// Draws `run_count` runs from the group's first on.
static void draw_runs(ff_gl *gl, const ff_gl_scene *scene, const ff_gl_draw_desc *desc,
                      const ff_gl_group *group, uint32_t run_count) {
    const ff_batch *batch = group->batch;
    if (!(desc->buckets & FF_BIT(batch->key.bucket)) || (desc->admit && !desc->admit(batch))) {
        return;
    }
    stroke lines = stroke_of(batch, desc);
    ff_defines defines;
    defines.length = 0;
    ff_defines_append(&defines, desc->defines->text, desc->defines->length);
    ff_gl_materials_define(&scene->materials, batch, desc->detail, &defines);
    ff_define_if(&defines, lines.of, lines.of);
    if (!ff_gl_use_stages(gl, "surface", lines.of ? "stroke" : NULL, desc->fragment, &defines)) {
        return;
    }
    ff_gl_bind_meshes(&group->mesh);
    ff_gl_materials_bind(&scene->materials, gl, batch, desc->detail, desc->style.sharpen);
    set_raster_state(batch, desc, lines);
    if (desc->prepare) {
        desc->prepare(desc->context, batch);
    }
    glMultiDrawElementsIndirect(MODES[batch->key.mesh->topology], GL_UNSIGNED_INT,
                                (const void *)((size_t)group->first_run * FF_GL_COMMAND_SIZE),
                                (GLsizei)run_count, 0);
}

// Where only depth matters, solid triangles look alike whatever their material.
static bool can_share_call(const ff_gl_group *first, const ff_gl_group *next,
                           const ff_gl_draw_desc *desc) {
    const ff_batch *a = first->batch;
    const ff_batch *b = next->batch;
    return desc->detail == FF_DETAIL_COVERAGE && !desc->admit && a->key.bucket == FF_BUCKET_SOLID &&
           b->key.bucket == FF_BUCKET_SOLID &&
           !((a->features | b->features) & FF_POINTS_OR_LINES) &&
           first->mesh.buffer == next->mesh.buffer && first->mesh.arrays == next->mesh.arrays &&
           a->key.mirrored == b->key.mirrored &&
           shows_both_sides(a, desc) == shows_both_sides(b, desc);
}

void ff_gl_draw(const ff_gl_viewport *viewport, ff_gl_draw_list *list,
                const ff_gl_draw_desc *desc) {
    const ff_gl_group *groups = list->scene->groups.items;
    size_t count = list->scene->groups.count;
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
    ff_gl_draw_list_bind(list, viewport->gl);
    for (size_t first = 0, end = 0; first < count; first = end) {
        uint32_t runs = groups[end++].run_count;
        while (end < count && can_share_call(&groups[first], &groups[end], desc)) {
            runs += groups[end++].run_count;
        }
        draw_runs(viewport->gl, list->scene, desc, &groups[first], runs);
    }
    glDisable(GL_DEPTH_TEST);
    glDisable(GL_CULL_FACE);
    glViewport(0, 0, width, height);
}

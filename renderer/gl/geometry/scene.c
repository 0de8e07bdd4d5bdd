#include "renderer/gl/geometry/scene.h"

#include <stdlib.h>

#include "renderer/scene/id_set.h"

enum {
    RUN_ITEMS = 64,
    PART_CLUSTERS = 32,       // a larger mesh is culled in parts of about this size
    MOST_PART_SLOTS = 1 << 14 // or in fewer, if it has many copies
};

typedef struct {
    ff_gl_scene *scene;
    FF_ARRAY(ff_gl_run) runs;
} builder;

static bool add_to_section(ff_gl_scene *scene, const ff_gl_run *run) {
    ff_gl_section *last =
        scene->sections.count ? &scene->sections.items[scene->sections.count - 1] : NULL;
    if (!last || last->end_run - last->first_run == FF_GL_MOST_WORK_GROUPS ||
        last->end_slot - last->first_slot + run->item_count > FF_GL_MOST_SLOTS) {
        last = ff_array_push(&scene->sections);
        if (!last) {
            return false;
        }
        *last = (ff_gl_section){.first_run = scene->run_count,
                                .first_rank = run->first_rank,
                                .first_slot = run->first_slot};
    }
    last->end_run = ++scene->run_count;
    last->first_rank = FF_MIN(last->first_rank, run->first_rank);
    last->end_rank = FF_MAX(last->end_rank, run->first_rank + run->item_count);
    last->end_slot = scene->slot_count += run->item_count;
    return true;
}

// Adds runs for all of a batch's items, of `count` elements of its mesh from the `first`.
static bool add_part(builder *self, const ff_batch *batch, const ff_gl_mesh *placed,
                     const ff_box *bounds, uint32_t first, uint32_t count) {
    ff_topology topology = batch->key.mesh->topology;
    uint32_t corners = ff_topology_corners(topology);
    ff_gl_run run = {.index_count = count * corners,
                     .first_index = placed->first_index + first * corners,
                     .first_vertex = placed->first_vertex,
                     .first_element = first,
                     .material = batch->key.material,
                     .triangles = topology == FF_TRIANGLES ? count : 0,
                     .vertex_words = placed->vertex_words};
    ff_vec3_store(ff_box_centre(bounds), run.centre);
    ff_vec3_store(ff_scale(ff_subtract(bounds->max, bounds->min), 0.5), run.half_size);
    for (uint32_t done = 0; done < batch->count; done += RUN_ITEMS) {
        run.first_rank = batch->first + done;
        run.item_count = FF_MIN(batch->count - done, RUN_ITEMS);
        run.first_slot = self->scene->slot_count;
        ff_gl_run *added = ff_array_push(&self->runs);
        if (!added || !add_to_section(self->scene, &run)) {
            return false;
        }
        *added = run;
    }
    return true;
}

static bool add_runs(builder *self, const ff_batch *batch, const ff_gl_mesh *placed) {
    const ff_mesh *mesh = batch->key.mesh;
    size_t parts = FF_MIN(mesh->clusters.count / PART_CLUSTERS, MOST_PART_SLOTS / batch->count);
    if (parts < 2) {
        return add_part(self, batch, placed, &mesh->bounds, 0, ff_mesh_element_count(mesh));
    }
    const ff_cluster *clusters = mesh->clusters.items;
    bool added = true;
    for (size_t part = 0, at = 0; added && part < parts; part++) {
        ff_box bounds = FF_EMPTY_BOX;
        uint32_t first = clusters[at].first_triangle;
        uint32_t count = 0;
        for (; at < (part + 1) * mesh->clusters.count / parts; at++) {
            ff_box_add_box(&bounds,
                           &(ff_box){ff_vec3_of(clusters[at].min), ff_vec3_of(clusters[at].max)});
            count += clusters[at].triangle_count;
        }
        added = add_part(self, batch, placed, &bounds, first, count);
    }
    return added;
}

static bool add_batch(builder *self, ff_gl *gl, const ff_batch *batch) {
    ff_gl_scene *scene = self->scene;
    ff_gl_mesh placed;
    if (!ff_gl_place_mesh(gl, batch->key.mesh, &placed)) {
        return false;
    }
    ff_gl_group *last = scene->groups.count ? &scene->groups.items[scene->groups.count - 1] : NULL;
    if (!last || last->batch->kind != batch->kind || last->mesh.buffer != placed.buffer) {
        last = ff_array_push(&scene->groups);
        if (!last) {
            return false;
        }
        *last = (ff_gl_group){batch, placed, scene->run_count};
    }
    bool added = add_runs(self, batch, &placed);
    last->run_count = scene->run_count - last->first_run;
    return added;
}

void ff_gl_scene_build(ff_gl_scene *scene, ff_gl *gl, const ff_batches *batches) {
    scene->batches = batches;
    scene->groups.count = scene->sections.count = 0;
    scene->run_count = scene->slot_count = 0;
    scene->items.version = (ff_stage_version){0};
    builder self = {scene};
    for (size_t at = 0; at < batches->batches.count && !gl->failed; at++) {
        ff_gl_require(gl, add_batch(&self, gl, &batches->batches.items[at]));
    }
    if (self.runs.count > 0 && !gl->failed) {
        ff_gl_store_buffer(gl, &scene->run_buffer, self.runs.items,
                           self.runs.count * sizeof *self.runs.items);
        ff_gl_materials_prepare(&scene->materials, gl, batches);
    }
    free(self.runs.items);
}

void ff_gl_scene_free(ff_gl_scene *scene, ff_gl *gl) {
    free(scene->groups.items);
    free(scene->sections.items);
    ff_gl_delete_buffer(gl, &scene->run_buffer);
    ff_gl_materials_free(&scene->materials, gl);
    ff_gl_items_free(&scene->items, gl);
}

#include "server/importer/formats/builder/sides.h"

#include <stdlib.h>

#include "server/importer/formats/geometry.h"
#include "server/importer/formats/polygons/backs.h"

// Meshes are compared if this is the same for them. It has no padding.
typedef struct {
    ff_affine world; // where it is first placed
    ff_vec3 origin;
    uint32_t placings, invisible;
} frame;

typedef struct {
    frame frame;
    uint32_t node, mesh;
} member;

typedef struct {
    ff_import *import;
    ff_arena scratch;
    member *members;     // for each mesh, until they are sorted
    bool **backed;       // for each mesh and triangle; NULL if it was not compared
    uint32_t *one_sided; // for each material: its copy, or 0
} separation;

static int by_frame(const void *left, const void *right) {
    return memcmp(left, right, sizeof(frame));
}

static bool compare(separation *work, const member *members, size_t count) {
    ff_face_list *lists = FF_NEW(&work->scratch, ff_face_list, count);
    size_t listed = 0;
    for (size_t at = 0; lists && at < count; at++) {
        const ff_mesh *mesh = &work->import->meshes.items[members[at].mesh];
        if (mesh->topology != FF_TRIANGLES ||
            !work->import->materials.items[mesh->material].surface.double_sided) {
            continue;
        }
        bool *backed = FF_NEW(&work->scratch, bool, mesh->index_count / 3);
        if (!backed) {
            return false;
        }
        work->backed[members[at].mesh] = backed;
        lists[listed++] = (ff_face_list){{mesh->positions, mesh->indices, 1},
                                         mesh->index_count,
                                         .face_count = mesh->index_count / 3,
                                         .backed = backed};
    }
    return lists && ff_find_backed_faces(lists, listed);
}

// The faces of one node were compared when they were read.
static bool compare_frames(separation *work) {
    member *members = work->members;
    size_t count = work->import->meshes.count;
    qsort(members, count, sizeof *members, by_frame);
    bool done = true;
    for (size_t first = 0, end = 0; done && first < count; first = end) {
        bool spans_nodes = false;
        for (; end < count && by_frame(&members[first], &members[end]) == 0; end++) {
            spans_nodes |= members[end].node != members[first].node;
        }
        done = !spans_nodes || compare(work, members + first, end - first);
    }
    return done;
}

// Keeps the `count` triangles for which `backed` is `wanted`. The smaller share gets vertices of
// its own, unless they hold more than ff_gather_vertices copies.
static bool keep_triangles(ff_import *import, const bool *backed, bool wanted, size_t count,
                           ff_mesh *mesh) {
    const ff_mesh whole = *mesh;
    uint32_t *indices = FF_IMPORT_NEW(import, uint32_t, (whole.element_ids ? 5 : 4) * count);
    if (!indices) {
        return false;
    }
    uint32_t *sources = indices + 3 * count;
    uint32_t *ids = whole.element_ids ? sources + count : NULL;
    for (uint32_t at = 0, kept = 0; kept < count; at++) {
        for (uint32_t corner = 0; corner < 3; corner++) {
            indices[3 * (size_t)kept + corner] =
                whole.indices ? whole.indices[3 * (size_t)at + corner] : 3 * at + corner;
        }
        sources[kept] = whole.source_elements ? whole.source_elements[at] : at;
        if (ids) {
            ids[kept] = whole.element_ids[at];
        }
        kept += backed[at] == wanted;
    }
    mesh->index_count = (uint32_t)(3 * count);
    mesh->source_elements = sources;
    mesh->element_ids = ids;
    bool gathers =
        3 * count < whole.vertex_count && !whole.joints && !whole.targets.count && !whole.uvs[1];
    mesh->indices = gathers ? NULL : indices;
    return !gathers || ff_gather_vertices(import, &whole, indices, 3 * count, mesh);
}

static bool make_one_sided(separation *work, ff_mesh *mesh) {
    ff_import *import = work->import;
    uint32_t *copy = &work->one_sided[mesh->material];
    if (!*copy) {
        *copy = (uint32_t)import->materials.count;
        ff_material *added = ff_import_add_material(import, "");
        if (!added) {
            return false;
        }
        *added = import->materials.items[mesh->material];
        added->surface.double_sided = false;
    }
    mesh->material = *copy;
    return true;
}

static bool add_shares(separation *work, const ff_mesh *whole, const bool *backed) {
    size_t total = whole->index_count / 3;
    size_t count = 0;
    for (size_t at = 0; backed && at < total; at++) {
        count += backed[at];
    }
    bool is_split = count > 0 && count < total;
    bool done = true;
    for (int share = 0; done && share <= is_split; share++) {
        bool is_backed = is_split ? share : count > 0;
        ff_mesh *mesh = ff_import_add_mesh(work->import);
        if (!mesh) {
            return false;
        }
        *mesh = *whole;
        done = (!is_split || keep_triangles(work->import, backed, is_backed,
                                            is_backed ? count : total - count, mesh)) &&
               (!is_backed || make_one_sided(work, mesh));
    }
    return done;
}

static bool split_meshes(separation *work) {
    ff_import *import = work->import;
    size_t count = import->meshes.count;
    const ff_mesh *wholes =
        ff_arena_copy(&work->scratch, import->meshes.items, count * sizeof *wholes);
    uint32_t *firsts = FF_NEW(&work->scratch, uint32_t, count + 1);
    work->one_sided = FF_NEW(&work->scratch, uint32_t, import->materials.count);
    bool done = (wholes && firsts && work->one_sided) || ff_fail_memory(import->error);
    import->meshes.count = 0;
    for (size_t at = 0; done && at < count; at++) {
        done = add_shares(work, &wholes[at], work->backed[at]);
        firsts[at + 1] = (uint32_t)import->meshes.count;
    }
    for (size_t at = 0; done && at < import->nodes.count; at++) {
        ff_model_node *node = &import->nodes.items[at];
        node->mesh_count = firsts[node->first_mesh + node->mesh_count] - firsts[node->first_mesh];
        node->first_mesh = firsts[node->first_mesh];
    }
    return done;
}

static bool place_members(separation *work, const ff_affine *worlds) {
    const ff_import *import = work->import;
    bool *invisible = FF_NEW(&work->scratch, bool, import->nodes.count);
    for (uint32_t at = 0; invisible && at < import->nodes.count; at++) {
        const ff_model_node *node = &import->nodes.items[at];
        invisible[at] = node->invisible || (node->parent != FF_NO_INDEX && invisible[node->parent]);
        ff_affine world = ff_affine_multiply(
            &worlds[at], node->instances.count ? node->instances.items : &FF_IDENTITY);
        for (int place = 0; place < 12; place++) {
            world.rows[place / 4][place % 4] += 0.0; // so that -0 has the bytes of 0
        }
        for (uint32_t mesh = node->first_mesh; mesh < node->first_mesh + node->mesh_count; mesh++) {
            member *own = &work->members[mesh];
            if (own->frame.placings++ == 0) {
                *own = (member){
                    {world, import->meshes.items[mesh].origin, 1, invisible[at]}, at, mesh};
            }
        }
    }
    return invisible != NULL;
}

// With no `worlds`, all meshes are compared.
static bool separate(ff_import *import, const ff_affine *worlds) {
    size_t count = import->meshes.count;
    if (count == 0) {
        return true;
    }
    separation work = {import};
    work.members = FF_NEW(&work.scratch, member, count);
    work.backed = FF_NEW(&work.scratch, bool *, count);
    for (uint32_t at = 0; work.members && at < count; at++) {
        work.members[at].mesh = at;
    }
    bool compared = work.members && work.backed &&
                    (worlds ? place_members(&work, worlds) && compare_frames(&work)
                            : compare(&work, work.members, count));
    bool done = compared ? split_meshes(&work) : ff_fail_memory(import->error);
    ff_arena_free(&work.scratch);
    return done;
}

bool ff_separate_sides(ff_import *import) {
    return separate(import, NULL);
}

bool ff_builder_separate_sides(ff_builder *builder) {
    return separate(builder->import, builder->worlds.items);
}

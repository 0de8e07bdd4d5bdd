#include "renderer/rays/hierarchies.h"

#include <stdlib.h>

enum {
    MOST_UNUSED_TRIANGLES = 1 << 20,
    // From this many, leaves refer to the vertices and do not repeat them: slower, at half the
    // size.
    COMPACT_TRIANGLES = 1 << 21,
    SMALLEST_PAGE = 4096
};

typedef struct member {
    ff_hierarchy *hierarchy;
    struct member *next; // of the same mesh
} member;

struct ff_hierarchy {
    RTCScene scene;
    uint64_t round; // 1 + the last in which it was obtained
    size_t triangles;
    size_t count, linked;
    const ff_mesh **meshes;
    member members[];
};

static void unlink_member(ff_hierarchies *all, const void *mesh, const member *leaving) {
    member *first = ff_map_get(&all->members, &mesh, sizeof mesh);
    if (first != leaving) {
        while (first->next != leaving) {
            first = first->next;
        }
        first->next = leaving->next;
    } else if (leaving->next) {
        ff_map_put(&all->members, &mesh, sizeof mesh, leaving->next);
    } else {
        ff_map_remove(&all->members, &mesh, sizeof mesh);
    }
}

static void drop(ff_hierarchies *all, const ff_embree *embree, ff_hierarchy *hierarchy) {
    for (size_t at = 0; at < hierarchy->linked; at++) {
        unlink_member(all, hierarchy->meshes[at], &hierarchy->members[at]);
    }
    ff_map_remove(&all->by_meshes, hierarchy->meshes, hierarchy->count * sizeof(ff_mesh *));
    if (hierarchy->scene) {
        embree->ReleaseScene(hierarchy->scene);
    }
    all->triangles -= hierarchy->triangles;
    free(hierarchy);
}

static bool enlist(ff_hierarchies *all, ff_hierarchy *hierarchy) {
    for (; hierarchy->linked < hierarchy->count; hierarchy->linked++) {
        const void *mesh = hierarchy->meshes[hierarchy->linked];
        member *joining = &hierarchy->members[hierarchy->linked];
        *joining = (member){hierarchy, ff_map_get(&all->members, &mesh, sizeof mesh)};
        if (!ff_map_put(&all->members, &mesh, sizeof mesh, joining)) {
            return false;
        }
    }
    return ff_map_put(&all->by_meshes, hierarchy->meshes, hierarchy->count * sizeof(ff_mesh *),
                      hierarchy);
}

// Embree reads a float past the last vertex, so positions that end with their page are copied.
static void set_vertices(const ff_embree *embree, RTCGeometry geometry, const ff_mesh *mesh) {
    const size_t stride = 3 * sizeof(float);
    const size_t size = mesh->vertex_count * stride;
    if (((uintptr_t)mesh->positions + size) % SMALLEST_PAGE != 0) {
        embree->SetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                        mesh->positions, 0, stride, mesh->vertex_count);
        return;
    }
    void *copy = embree->SetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0,
                                              RTC_FORMAT_FLOAT3, stride, mesh->vertex_count);
    if (copy) {
        memcpy(copy, mesh->positions, size);
    }
}

static bool build(const ff_embree *embree, ff_hierarchy *hierarchy, ff_error *error) {
    hierarchy->scene = ff_embree_new_scene(embree, hierarchy->triangles >= COMPACT_TRIANGLES
                                                       ? RTC_SCENE_FLAG_COMPACT
                                                       : RTC_SCENE_FLAG_NONE);
    // Embree keeps the first error, and takes a NULL handle as one more.
    for (unsigned at = 0; at < hierarchy->count; at++) {
        const ff_mesh *mesh = hierarchy->meshes[at];
        RTCGeometry geometry = embree->NewGeometry(embree->device, RTC_GEOMETRY_TYPE_TRIANGLE);
        set_vertices(embree, geometry, mesh);
        embree->SetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                        mesh->indices, 0, 3 * sizeof(uint32_t),
                                        mesh->index_count / 3);
        embree->CommitGeometry(geometry);
        embree->AttachGeometryByID(hierarchy->scene, geometry, at);
        embree->ReleaseGeometry(geometry);
    }
    embree->CommitScene(hierarchy->scene);
    return ff_embree_check(embree, error);
}

static ff_hierarchy *add(ff_hierarchies *all, const ff_embree *embree, const ff_mesh *const *meshes,
                         size_t count, ff_error *error) {
    ff_hierarchy *added = calloc(1, sizeof *added + count * (sizeof(member) + sizeof(ff_mesh *)));
    if (!added) {
        (void)ff_fail_memory(error);
        return NULL;
    }
    added->count = count;
    added->meshes = memcpy(added->members + count, meshes, count * sizeof(ff_mesh *));
    for (size_t at = 0; at < count; at++) {
        added->triangles += meshes[at]->index_count / 3;
    }
    all->triangles += added->triangles;
    if (!(enlist(all, added) || ff_fail_memory(error)) || !build(embree, added, error)) {
        drop(all, embree, added);
        return NULL;
    }
    return added;
}

RTCScene ff_hierarchies_obtain(ff_hierarchies *all, const ff_embree *embree,
                               const ff_mesh *const *meshes, size_t count, ff_error *error) {
    ff_hierarchy *found = ff_map_get(&all->by_meshes, meshes, count * sizeof(ff_mesh *));
    found = found ? found : add(all, embree, meshes, count, error);
    if (!found) {
        return NULL;
    }
    if (found->round <= all->round) {
        found->round = all->round + 1;
        all->used_triangles += found->triangles;
    }
    return found->scene;
}

// Those that were last obtained before this round. Without memory for their list, some stay.
static void drop_unused(ff_hierarchies *all, const ff_embree *embree) {
    FF_ARRAY(ff_hierarchy *) unused = {0};
    size_t cursor = 0;
    for (ff_hierarchy *each; (each = ff_map_next(&all->by_meshes, &cursor));) {
        if (each->round <= all->round && ff_array_reserve(&unused, unused.count + 1)) {
            unused.items[unused.count++] = each;
        }
    }
    for (size_t at = 0; at < unused.count; at++) {
        drop(all, embree, unused.items[at]);
    }
    free((void *)unused.items);
}

void ff_hierarchies_trim(ff_hierarchies *all, const ff_embree *embree) {
    if (all->triangles > all->used_triangles + MOST_UNUSED_TRIANGLES) {
        drop_unused(all, embree);
    }
    all->round++;
    all->used_triangles = 0;
}

bool ff_hierarchies_forget(ff_hierarchies *all, const ff_embree *embree, const void *mesh) {
    bool any = false;
    for (member *first; (first = ff_map_get(&all->members, &mesh, sizeof mesh)); any = true) {
        drop(all, embree, first->hierarchy);
    }
    return any;
}

void ff_hierarchies_free(ff_hierarchies *all, const ff_embree *embree) {
    drop_unused(all, embree);
    ff_map_free(&all->by_meshes);
    ff_map_free(&all->members);
    *all = (ff_hierarchies){0};
}

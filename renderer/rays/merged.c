#include "renderer/rays/merged.h"

enum { MOST_ITEMS = 1 << 14, MOST_TRIANGLES = 1 << 19, MOST_VERTICES = 3 * MOST_TRIANGLES };

bool ff_stage_can_be_merged(const ff_stage *stage) {
    size_t triangles = 0;
    size_t vertices = 0;
    for (size_t at = 0; at < stage->items.count && at < MOST_ITEMS; at++) {
        const ff_mesh *mesh = stage->items.items[at].mesh;
        triangles += mesh->topology == FF_TRIANGLES ? mesh->index_count / 3 : 0;
        vertices += mesh->topology == FF_TRIANGLES ? mesh->vertex_count : 0;
    }
    return stage->items.count <= MOST_ITEMS && triangles <= MOST_TRIANGLES &&
           vertices <= MOST_VERTICES;
}

void ff_merge_mesh(const ff_embree *embree, RTCScene scene, unsigned id, const ff_mesh *mesh,
                   const float transform[3][4]) {
    RTCGeometry geometry = embree->NewGeometry(embree->device, RTC_GEOMETRY_TYPE_TRIANGLE);
    float *placed =
        embree->SetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                     3 * sizeof(float), mesh->vertex_count);
    for (size_t at = 0; placed && at < 3 * (size_t)mesh->vertex_count; at++) {
        const float *row = transform[at % 3];
        const ff_vec3 position = ff_vec3_of(&mesh->positions[at - at % 3]);
        placed[at] = (float)(ff_dot(ff_vec3_of(row), position) + row[3]);
    }
    embree->SetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                    mesh->indices, 0, 3 * sizeof(uint32_t), mesh->index_count / 3);
    embree->CommitGeometry(geometry);
    embree->AttachGeometryByID(scene, geometry, id);
    embree->ReleaseGeometry(geometry);
}

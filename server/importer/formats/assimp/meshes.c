// Assimp gives each corner of each face its own vertex, and mixes polygons, lines and points.
// Here polygons are cut, equal vertices are welded, and each topology becomes a mesh.
#include <meshoptimizer.h>
#include <stdlib.h>

#include "server/importer/formats/assimp/scene.h"
#include "server/importer/formats/geometry.h"

enum { TOPOLOGIES = FF_POINTS + 1, INFLUENCES = 4, MOST_STREAMS = 6 };

// A vertex's strongest bones.
typedef struct {
    uint16_t joints[INFLUENCES];
    float weights[INFLUENCES];
} binding;

typedef struct {
    ff_conversion *work;
    const struct aiMesh *from;
    size_t starts[TOPOLOGIES + 1]; // of each topology's indices
    uint32_t *indices;
    // For each of Assimp's vertices; NULL if they are left out.
    float *normals;
    const struct aiColor4D *colors;
    binding *bindings;
    uint32_t *welded; // our vertex, or FF_NO_INDEX
    size_t vertex_count;
} mesh_job;

static ff_topology topology_of(const struct aiFace *face) {
    return face->mNumIndices >= 3 ? FF_TRIANGLES : face->mNumIndices == 2 ? FF_LINES : FF_POINTS;
}

static size_t index_count_of(const struct aiFace *face) {
    return face->mNumIndices > 3 ? 3 * ((size_t)face->mNumIndices - 2) : face->mNumIndices;
}

// A mesh with no faces is a point cloud.
static bool count_indices(mesh_job *job) {
    const struct aiMesh *from = job->from;
    size_t counts[TOPOLOGIES] = {[FF_POINTS] = from->mNumFaces ? 0 : from->mNumVertices};
    for (size_t number = 0; number < from->mNumFaces; number++) {
        const struct aiFace *face = &from->mFaces[number];
        counts[topology_of(face)] += index_count_of(face);
        for (size_t i = 0; i < face->mNumIndices; i++) {
            if (face->mIndices[i] >= from->mNumVertices) {
                return ff_import_refuse(job->work->import,
                                        "mesh \"%s\" uses vertex %u, but has %u vertices",
                                        from->mName.data, face->mIndices[i], from->mNumVertices);
            }
        }
    }
    for (int topology = 0; topology < TOPOLOGIES; topology++) {
        job->starts[topology + 1] = job->starts[topology] + counts[topology];
    }
    return ff_import_limit(job->work->import, triangles, counts[FF_TRIANGLES] / 3);
}

static void list_indices(const mesh_job *job) {
    const struct aiMesh *from = job->from;
    size_t ends[TOPOLOGIES];
    memcpy(ends, job->starts, sizeof ends);
    for (size_t number = 0; number < from->mNumFaces; number++) {
        const struct aiFace *face = &from->mFaces[number];
        uint32_t *to = job->indices + ends[topology_of(face)];
        size_t count = index_count_of(face);
        if (count > 3) {
            ff_polygon_cut((const float *)from->mVertices, face->mIndices, face->mNumIndices, to);
        }
        for (size_t i = 0; i < count; i++) {
            to[i] = face->mIndices[count > 3 ? to[i] : i];
        }
        ends[topology_of(face)] += count;
    }
    for (uint32_t i = 0; from->mNumFaces == 0 && i < from->mNumVertices; i++) {
        job->indices[i] = i;
    }
}

// STL's normals are those of its faces at best, and exporters write zeros for absent ones.
static float *usable_normals(const mesh_job *job) {
    float *normals = job->work->source->format == FF_STL ? NULL : (float *)job->from->mNormals;
    for (size_t i = 0; normals && i < 3 * (size_t)job->from->mNumVertices; i++) {
        if (fabsf(normals[i]) > 0) {
            return normals;
        }
    }
    return NULL;
}

// Modelling programs fill unused colours with white or black, and keep masks in them under a
// texture. A negative colour stands for none.
static const struct aiColor4D *usable_colors(const mesh_job *job) {
    const struct aiScene *scene = job->work->scene;
    const struct aiColor4D *colors = job->from->mColors[0];
    unsigned material = job->from->mMaterialIndex;
    if (!colors ||
        (material < scene->mNumMaterials &&
         aiGetMaterialTextureCount(scene->mMaterials[material], aiTextureType_DIFFUSE))) {
        return NULL;
    }
    float first = colors->r;
    bool unused = job->work->source->format >= FF_FBX && (first == 0 || first == 1);
    for (size_t i = 0; unused && i < job->from->mNumVertices; i++) {
        unused = colors[i].r == first && colors[i].g == first && colors[i].b == first;
    }
    return unused || first < 0 ? NULL : colors;
}

static void bind_vertices(const struct aiMesh *from, binding *bindings) {
    for (unsigned joint = 0; joint < FF_MIN(from->mNumBones, UINT16_MAX + 1U); joint++) {
        const struct aiBone *bone = from->mBones[joint];
        for (size_t i = 0; i < bone->mNumWeights; i++) {
            struct aiVertexWeight pull = bone->mWeights[i];
            if (pull.mVertexId >= from->mNumVertices) {
                continue;
            }
            binding *vertex = &bindings[pull.mVertexId];
            int weakest = 0;
            for (int slot = 1; slot < INFLUENCES; slot++) {
                weakest = vertex->weights[slot] < vertex->weights[weakest] ? slot : weakest;
            }
            if (pull.mWeight > vertex->weights[weakest]) {
                vertex->joints[weakest] = (uint16_t)joint;
                vertex->weights[weakest] = pull.mWeight;
            }
        }
    }
}

static void weld(mesh_job *job, size_t padded_count) {
    const struct aiMesh *from = job->from;
    const struct meshopt_Stream wanted[MOST_STREAMS] = {
        {from->mVertices, 3 * sizeof(float), sizeof(struct aiVector3D)},
        {job->normals, 3 * sizeof(float), sizeof(struct aiVector3D)},
        {from->mTextureCoords[0], 2 * sizeof(float), sizeof(struct aiVector3D)},
        {from->mTextureCoords[1], 2 * sizeof(float), sizeof(struct aiVector3D)},
        {job->colors, 3 * sizeof(float), sizeof(struct aiColor4D)},
        {job->bindings, sizeof(binding), sizeof(binding)}};
    struct meshopt_Stream streams[MOST_STREAMS];
    size_t stream_count = 0;
    for (int i = 0; i < MOST_STREAMS; i++) {
        if (wanted[i].data) {
            streams[stream_count++] = wanted[i];
        }
    }
    for (size_t i = job->starts[TOPOLOGIES]; i < padded_count; i++) {
        job->indices[i] = job->indices[0];
    }
    job->vertex_count = meshopt_generateVertexRemapMulti(job->welded, job->indices, padded_count,
                                                         from->mNumVertices, streams, stream_count);
    for (size_t i = 0; i < padded_count; i++) {
        job->indices[i] = job->welded[job->indices[i]];
    }
}

// The first `size` bytes of each welded vertex's item. NULL if `items` is, or on failure.
static void *gather(const mesh_job *job, const void *items, size_t stride, size_t size,
                    bool *done) {
    uint8_t *copy =
        items && *done ? ff_import_array(job->work->import, job->vertex_count, size) : NULL;
    *done = *done && (copy || !items);
    for (size_t i = 0; copy && i < job->from->mNumVertices; i++) {
        if (job->welded[i] != FF_NO_INDEX) {
            memcpy(copy + job->welded[i] * size, (const uint8_t *)items + i * stride, size);
        }
    }
    return copy;
}

static bool gather_skin(const mesh_job *job, ff_mesh *mesh) {
    bool done = true;
    const binding *first = job->bindings;
    float *weights = gather(job, first->weights, sizeof *first, sizeof first->weights, &done);
    for (size_t i = 0; weights && i < job->vertex_count; i++) {
        float *own = weights + INFLUENCES * i;
        float sum = own[0] + own[1] + own[2] + own[3];
        for (int slot = 0; slot < INFLUENCES; slot++) {
            own[slot] = sum > 0 ? own[slot] / sum : (float)(slot == 0);
        }
    }
    mesh->influences = INFLUENCES;
    mesh->weights = weights;
    mesh->joints = gather(job, first->joints, sizeof *first, sizeof first->joints, &done);
    return done;
}

static bool gather_vertices(const mesh_job *job, ff_mesh *mesh) {
    const size_t stride = sizeof(struct aiVector3D);
    size_t count = job->vertex_count;
    bool done = true;
    *mesh = (ff_mesh){.vertex_count = (uint32_t)count, .origin = job->work->source->origin};
    mesh->positions = gather(job, job->from->mVertices, stride, stride, &done);
    float *normals = gather(job, job->normals, stride, stride, &done);
    for (size_t i = 0; normals && i < count; i++) {
        ff_vec3_store(ff_normalize(ff_vec3_of(normals + 3 * i)), normals + 3 * i);
    }
    mesh->normals = normals;
    for (int set = 0; set < 2; set++) {
        float *uvs = gather(job, job->from->mTextureCoords[set], stride, 2 * sizeof(float), &done);
        for (size_t i = 0; uvs && i < count; i++) {
            uvs[2 * i + 1] = 1 - uvs[2 * i + 1];
        }
        mesh->uvs[set] = uvs;
    }
    float *colors = gather(job, job->colors, sizeof *job->colors, sizeof *job->colors, &done);
    ff_decode_colors(colors, colors ? count : 0, FF_COLORS_SRGB);
    mesh->colors = colors;
    return done && (!job->bindings || gather_skin(job, mesh));
}

static bool add_topologies(const mesh_job *job) {
    ff_mesh mesh;
    if (!gather_vertices(job, &mesh) ||
        !ff_assimp_material(job->work, job->from->mMaterialIndex, job->colors, &mesh.material)) {
        return false;
    }
    for (int topology = 0; topology < TOPOLOGIES; topology++) {
        mesh.topology = (ff_topology)topology;
        mesh.indices = job->indices + job->starts[topology];
        mesh.index_count = (uint32_t)(job->starts[topology + 1] - job->starts[topology]);
        ff_mesh *added = mesh.index_count ? ff_import_add_mesh(job->work->import) : &mesh;
        if (!added) {
            return false;
        }
        *added = mesh;
    }
    return true;
}

static bool add_mesh(ff_conversion *work, const struct aiMesh *from) {
    mesh_job job = {work, from};
    if (!from->mVertices || !count_indices(&job)) {
        return !from->mVertices;
    }
    size_t padded_count = (job.starts[TOPOLOGIES] + 2) / 3 * 3; // the welder expects triangles
    job.indices = FF_IMPORT_NEW(work->import, uint32_t, padded_count);
    if (!job.indices || padded_count == 0) {
        return job.indices != NULL;
    }
    job.normals = usable_normals(&job);
    job.colors = usable_colors(&job);
    job.bindings = from->mNumBones ? calloc(from->mNumVertices, sizeof *job.bindings) : NULL;
    job.welded = calloc(from->mNumVertices, sizeof *job.welded);
    bool done =
        (job.welded && (job.bindings || !from->mNumBones)) || ff_fail_memory(work->import->error);
    if (done) {
        list_indices(&job);
        ff_fill_normals((const float *)from->mVertices, job.indices, job.starts[FF_LINES],
                        job.normals);
        bind_vertices(from, job.bindings);
        weld(&job, padded_count);
        done = add_topologies(&job);
    }
    free(job.bindings);
    free(job.welded);
    return done;
}

bool ff_assimp_add_meshes(ff_conversion *work) {
    for (size_t i = 0; i < work->scene->mNumMeshes; i++) {
        uint32_t first = (uint32_t)work->import->meshes.count;
        if (!add_mesh(work, work->scene->mMeshes[i])) {
            return false;
        }
        work->meshes[i] = (ff_mesh_range){first, (uint32_t)work->import->meshes.count - first};
    }
    return true;
}

// The hierarchy, with the meshes and skins on it.
#include <stdlib.h>

#include "server/importer/formats/assimp/scene.h"

// Assimp's nodes in the order of ours, which start at `first`.
typedef struct {
    FF_ARRAY(const struct aiNode *) sources;
    uint32_t first;
} node_list;

static bool to_affine(ff_import *import, const struct aiMatrix4x4 *from,
                      const struct aiString *owner, ff_affine *to) {
    float rows[3][4];
    memcpy(rows, from, sizeof rows);
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++) {
            to->rows[row][column] = rows[row][column];
            if (!isfinite(rows[row][column])) {
                return ff_import_refuse(import, "the transform of \"%s\" is not finite",
                                        owner->data);
            }
        }
    }
    return true;
}

static double setting(const struct aiMetadata *settings, const char *key, double fallback) {
    for (size_t i = 0; settings && i < settings->mNumProperties; i++) {
        const struct aiMetadataEntry *entry = &settings->mValues[i];
        if (strcmp(settings->mKeys[i].data, key) == 0) {
            return entry->mType == AI_INT32    ? (double)*(const int32_t *)entry->mData
                   : entry->mType == AI_FLOAT  ? (double)*(const float *)entry->mData
                   : entry->mType == AI_DOUBLE ? *(const double *)entry->mData
                                               : fallback;
        }
    }
    return fallback;
}

// From an FBX file's unit and axes to metres with Y up. Assimp does the same for Collada itself.
static ff_affine fbx_convention(const struct aiMetadata *settings) {
    static const char *const keys[3][2] = {
        {"CoordAxis", "CoordAxisSign"}, {"UpAxis", "UpAxisSign"}, {"FrontAxis", "FrontAxisSign"}};
    double centimetres = setting(settings, "UnitScaleFactor", 1);
    double unit = (centimetres > 0 && isfinite(centimetres) ? centimetres : 1) / 100;
    ff_affine turned = {0};
    ff_affine unturned = {0};
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            if (setting(settings, keys[row][0], row) == column) {
                turned.rows[row][column] = copysign(unit, setting(settings, keys[row][1], 1));
            }
        }
        unturned.rows[row][row] = unit;
    }
    return ff_affine_determinant(&turned) != 0 ? turned : unturned;
}

static bool add_node(ff_conversion *work, node_list *list, const struct aiNode *from,
                     uint32_t parent) {
    ff_import *import = work->import;
    // Assimp invents the root's name, and nodes for FBX's pivots.
    bool invented = from == work->scene->mRootNode || strstr(from->mName.data, "$AssimpFbx$") ||
                    strcmp(from->mName.data, "defaultobject") == 0;
    ff_model_node *node = ff_import_add_node(import, invented ? "" : from->mName.data, parent);
    ff_affine matrix;
    if (!node || !to_affine(import, &from->mTransformation, &from->mName, &matrix)) {
        return false;
    }
    ff_import_set_matrix(node, &matrix);
    const struct aiNode **source = ff_array_push(&list->sources);
    if (!source) {
        return ff_fail_memory(import->error);
    }
    *source = from;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    void *number = (void *)(uintptr_t)import->nodes.count;
    return ff_assimp_find_node(work, &from->mName) != FF_NO_INDEX ||
           ff_map_put(&work->nodes_by_name, from->mName.data, from->mName.length, number) ||
           ff_fail_memory(import->error);
}

static bool add_hierarchy(ff_conversion *work, node_list *list) {
    uint32_t top = FF_NO_INDEX;
    if (work->source->format == FF_FBX) {
        ff_model_node *node = ff_import_add_node(work->import, "", FF_NO_INDEX);
        if (!node) {
            return false;
        }
        ff_affine convention = fbx_convention(work->scene->mMetaData);
        ff_import_set_matrix(node, &convention);
        top = list->first++;
    }
    bool done = add_node(work, list, work->scene->mRootNode, top);
    for (uint32_t i = 0; done && i < list->sources.count; i++) {
        const struct aiNode *from = list->sources.items[i];
        for (size_t child = 0; done && child < from->mNumChildren; child++) {
            done = add_node(work, list, from->mChildren[child], list->first + i);
        }
    }
    return done;
}

// A bone with no node of its name moves with `owner`.
static bool make_skin(ff_conversion *work, const struct aiMesh *from, uint32_t owner,
                      ff_skin *skin) {
    uint32_t *joints = FF_IMPORT_NEW(work->import, uint32_t, from->mNumBones);
    ff_affine *binds = joints ? FF_IMPORT_NEW(work->import, ff_affine, from->mNumBones) : NULL;
    *skin = (ff_skin){{joints, from->mNumBones}, {binds, from->mNumBones}};
    for (size_t i = 0; binds && i < from->mNumBones; i++) {
        const struct aiBone *bone = from->mBones[i];
        joints[i] = ff_assimp_find_node(work, &bone->mName);
        if (joints[i] == FF_NO_INDEX) {
            joints[i] = owner;
            binds[i] = FF_IDENTITY;
        } else if (!to_affine(work->import, &bone->mOffsetMatrix, &bone->mName, &binds[i])) {
            return false;
        }
    }
    return binds != NULL;
}

// A node holds one run of meshes and one skin, so a mesh that does not fit gets a child node.
static bool place_mesh(ff_conversion *work, unsigned index, uint32_t owner, ff_skin *skins) {
    ff_import *import = work->import;
    if (index >= work->scene->mNumMeshes) {
        return ff_import_refuse(import, "a node uses mesh %u, which does not exist", index);
    }
    const struct aiMesh *from = work->scene->mMeshes[index];
    ff_mesh_range range = work->meshes[index];
    ff_model_node *node = &import->nodes.items[owner];
    if (range.count == 0) {
        return true;
    }
    if (node->mesh_count && (from->mNumBones || node->skin != FF_NO_INDEX ||
                             node->first_mesh + node->mesh_count != range.first)) {
        node = ff_import_add_node(import, "", owner);
        if (!node) {
            return false;
        }
    }
    node->first_mesh = node->mesh_count ? node->first_mesh : range.first;
    node->mesh_count += range.count;
    node->skin = from->mNumBones ? index : FF_NO_INDEX;
    return !from->mNumBones || skins[index].joints.count ||
           make_skin(work, from, owner, &skins[index]);
}

bool ff_assimp_add_nodes(ff_conversion *work) {
    if (!work->scene->mRootNode) {
        return true;
    }
    node_list list = {0};
    ff_skin *skins = FF_IMPORT_NEW(work->import, ff_skin, work->scene->mNumMeshes);
    bool done = skins && add_hierarchy(work, &list);
    for (uint32_t i = 0; done && i < list.sources.count; i++) {
        const struct aiNode *from = list.sources.items[i];
        for (size_t mesh = 0; done && mesh < from->mNumMeshes; mesh++) {
            done = place_mesh(work, from->mMeshes[mesh], list.first + i, skins);
        }
    }
    work->import->pack.skins.items = skins;
    work->import->pack.skins.count = work->scene->mNumMeshes;
    free(list.sources.items);
    return done;
}

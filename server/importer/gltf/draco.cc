#include "server/importer/gltf/draco.h"

#include <cstdio>
#include <cstring>
#include <stdexcept>

#include <draco/compression/decode.h>

struct ff_draco {
    std::unique_ptr<draco::PointCloud> points;
    const draco::Mesh *mesh; // `points` again, or null for a point cloud
};

ff_draco *ff_draco_create(const uint8_t *data, size_t size, char *reason, size_t reason_size) {
    try {
        draco::DecoderBuffer buffer;
        buffer.Init(reinterpret_cast<const char *>(data), size);
        auto decoded = draco::Decoder().DecodePointCloudFromBuffer(&buffer);
        if (!decoded.ok()) {
            throw std::runtime_error(decoded.status().error_msg_string());
        }
        std::unique_ptr<draco::PointCloud> points = std::move(decoded).value();
        const auto *mesh = dynamic_cast<const draco::Mesh *>(points.get());
        return new ff_draco{std::move(points), mesh};
    } catch (const std::exception &failure) {
        snprintf(reason, reason_size, "%s", failure.what());
        return nullptr;
    }
}

void ff_draco_destroy(ff_draco **draco) {
    delete *draco;
    *draco = nullptr;
}

uint32_t ff_draco_triangle_count(const ff_draco *draco) {
    return draco->mesh ? draco->mesh->num_faces() : 0;
}

void ff_draco_copy_indices(const ff_draco *draco, uint32_t *indices) {
    for (draco::FaceIndex face(0); face < ff_draco_triangle_count(draco); ++face) {
        for (draco::PointIndex corner : draco->mesh->face(face)) {
            *indices++ = corner.value();
        }
    }
}

bool ff_draco_describe_attribute(const ff_draco *draco, uint32_t id, ff_gltf_array *array) {
    const draco::PointAttribute *attribute = draco->points->GetAttributeByUniqueId(id);
    if (!attribute) {
        return false;
    }
    draco::DataType type = attribute->data_type();
    if (type == draco::DT_FLOAT32) {
        array->type = FF_GLTF_FLOAT;
    } else if (type >= draco::DT_INT8 && type <= draco::DT_UINT32) {
        array->type = FF_GLTF_BYTE + (type - draco::DT_INT8); // both lists have the same order
    } else {
        return false;
    }
    array->count = draco->points->num_points();
    array->components = attribute->num_components();
    array->stride = array->components * ff_gltf_component_size(array->type);
    return true;
}

void ff_draco_copy_attribute(const ff_draco *draco, uint32_t id, uint8_t *data) {
    const draco::PointAttribute *attribute = draco->points->GetAttributeByUniqueId(id);
    size_t size = attribute->num_components() * draco::DataTypeLength(attribute->data_type());
    for (draco::PointIndex point(0); point < draco->points->num_points(); ++point, data += size) {
        // Damaged data can map a point to a value that does not exist.
        bool mapped = attribute->is_mapping_identity() || point < attribute->indices_map_size();
        if (mapped && attribute->mapped_index(point) < attribute->size()) {
            memcpy(data, attribute->GetAddressOfMappedIndex(point), size);
        }
    }
}

#include "server/importer/gltf/draco.h"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <stdexcept>

#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

struct ff_draco {
    std::unique_ptr<draco::PointCloud> points;
    const draco::Mesh *mesh; // `points` again, or null for a point cloud
};

// Headers before version 2.2, which glTF requires, have another layout.
static uint32_t declared_count(draco::DecoderBuffer *buffer) {
    draco::DracoHeader header;
    draco::GeometryMetadata metadata;
    if (!draco::PointCloudDecoder::DecodeHeader(buffer, &header).ok() ||
        DRACO_BITSTREAM_VERSION(header.version_major, header.version_minor) <
            DRACO_BITSTREAM_VERSION(2, 2) ||
        ((header.flags & METADATA_FLAG_MASK) != 0 &&
         !draco::MetadataDecoder().DecodeGeometryMetadata(buffer, &metadata))) {
        return 0;
    }
    uint32_t counts[2] = {0, 0};
    if (header.encoder_type == draco::POINT_CLOUD) {
        return buffer->Decode(&counts[0]) ? counts[0] : 0;
    }
    uint8_t traversal = 0;
    bool read =
        (header.encoder_method == draco::MESH_SEQUENTIAL_ENCODING || buffer->Decode(&traversal)) &&
        draco::DecodeVarint(&counts[0], buffer) && draco::DecodeVarint(&counts[1], buffer);
    return read ? std::max(counts[0], counts[1]) : 0;
}

uint32_t ff_draco_declared_count(const uint8_t *data, size_t size) {
    try {
        draco::DecoderBuffer buffer;
        buffer.Init(reinterpret_cast<const char *>(data), size);
        return declared_count(&buffer);
    } catch (const std::exception &) {
        return 0;
    }
}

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

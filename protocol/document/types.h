// The field tables of scenes and requests, for schemas and for ff_merge. To check a document, use
// ff_scene_parse or ff_request_parse. The parts may also be read alone, with ff_read and a NULL
// context; references then go unchecked.
#pragma once

#include "protocol/fields/type.h"
#include "protocol/view.h"

extern const ff_type ff_scene_type;       // Scene
extern const ff_type ff_scene_patch_type; // ScenePatch
extern const ff_type ff_node_type;        // Node: ff_node
extern const ff_type ff_material_type;    // Material: ff_material_desc
extern const ff_type ff_light_type_table; // Light: ff_light
extern const ff_type ff_group_type;       // Group: ff_group
extern const ff_type ff_request_type;     // RenderRequest
extern const ff_type ff_stream_type;      // StreamRequest
extern const ff_type ff_batch_type;       // BatchRequest
extern const ff_type ff_camera_type;      // Camera: ff_camera
extern const ff_type ff_quality_type;     // an enum
extern const ff_type ff_trace_type;       // ff_trace
extern const ff_type ff_effects_type;     // Effects: ff_effects
extern const ff_type ff_outputs_type;     // Outputs: ff_outputs

// OpenCV's pinhole has these many coefficients.
static inline bool ff_is_distortion_count(size_t count) {
    return count == 4 || count == 5 || count == 8 || count == 12 || count == FF_DISTORTION_TERMS;
}

typedef struct {
    bool given;
    ff_encoding encoding;
    bool has_quality, has_lossless;
    uint32_t camera_frame;
} ff_output_desc;

typedef struct {
    ff_output_desc each[FF_OUTPUT_COUNT];
} ff_outputs;

// A request's top level, its outputs and its views.
#include <ctype.h>

#include "protocol/codec/format.h"
#include "protocol/document/tables.h"

enum { MOST_INSETS = 64, MOST_PICKS = 65536, LONGEST_TIMEOUT = 86400, WIDEST_WINDOW = 1024 };
enum { LONGEST_VIEW_NAME = 64 };

static const char *const formats[FF_FORMAT_COUNT] = {"raw",  "npy", "zstd", "png",     "jpeg",
                                                     "webp", "exr", "tiff", "preview", "ply",
                                                     "h264", "mp4", "webm"};
static const char *const frames[] = {"world", "camera"};

static const ff_output_desc default_output = {.encoding = FF_DEFAULT_ENCODING(FF_FORMAT_RAW)};

static const ff_field encoding_fields[] = {
    {"format", FF_AT(ff_output_desc, encoding.format), FF_ENUM(formats), "The kind of file",
     .required = true},
    {"quality", FF_FLAGGED(ff_output_desc, encoding.quality, has_quality),
     FF_INTEGER(FF_RANGE(1, 100)), "Of JPEG, WebP, and video with no bitrate; 90 by default"},
    {"lossless", FF_FLAGGED(ff_output_desc, encoding.lossless, has_lossless), &ff_bool_type,
     "Of WebP; off by default"},
    {"scale", FF_FLAGGED(ff_output_desc, encoding.scale, encoding.scale_given),
     FF_DOUBLE(FF_RANGE(0, 1e15), .above = true),
     "Units a metre in a 16-bit PNG; 1000 by default. If it is given, what is too far becomes 0"},
    {"bitrate", FF_AT(ff_output_desc, encoding.bitrate),
     FF_INTEGER(FF_RANGE(FF_LEAST_BITRATE, FF_MOST_BITRATE)),
     "Of video, in bits a second; without it, video keeps its quality instead"},
    {"fps", FF_AT(ff_output_desc, encoding.fps), FF_DOUBLE(FF_RANGE(FF_LEAST_FPS, FF_MOST_FPS)),
     "Of video, in frames a second"},
    {"frame", FF_AT(ff_output_desc, camera_frame), FF_ENUM(frames),
     "The axes of normal and position; the camera's are OpenCV's"},
};
static const ff_type encoding_type = {FF_STRUCT(ff_output_desc, encoding_fields),
                                      .defaults = &default_output};
static const ff_field output_options[] = {
    {NULL, FF_AT(ff_output_desc, encoding.format), FF_ENUM(formats)},
    {NULL, FF_WHOLE, &encoding_type},
};

static bool complain_of_format(ff_reader *reader, ff_output output, ff_format format) {
    ff_buffer others = {0};
    for (ff_format other = 0; other < FF_FORMAT_COUNT; other++) {
        if (ff_format_holds(other, output)) {
            ff_buffer_printf(&others, "%s%s", others.size ? ", " : "", formats[other]);
        }
    }
    ff_error_set(reader->error, FF_ERR_INVALID_VALUE, "%s cannot hold \"%s\"; these can: %s",
                 formats[format], reader->key, others.failed ? "" : (const char *)others.data);
    ff_buffer_free(&others);
    return false;
}

static bool finish_output(ff_reader *reader, const cJSON *json, void *value) {
    ff_output_desc *desc = value;
    ff_output output = ff_type_field(&ff_outputs_type, reader->key) - ff_outputs_type.fields;
    if (cJSON_IsString(json)) {
        desc->encoding = FF_DEFAULT_ENCODING(desc->encoding.format);
    }
    desc->given = true;
    if (desc->camera_frame && output != FF_OUTPUT_NORMAL && output != FF_OUTPUT_POSITION) {
        return ff_fail_at(reader, "frame", FF_ERR_INVALID_VALUE,
                          "\"frame\" is only for \"normal\" and \"position\"");
    }
    return ff_format_holds(desc->encoding.format, output) ||
           complain_of_format(reader, output, desc->encoding.format);
}

static const ff_type output_type = {FF_EITHER(ff_output_desc, output_options), .name = "Output",
                                    .help = "A format, alone or with options",
                                    .finish = finish_output};

#define OUTPUT_ROW(name, wire, type, channels)                                                     \
    {wire, FF_AT(ff_outputs, each[FF_OUTPUT_##name]), &output_type},
static const ff_field output_fields[] = {FF_OUTPUTS(OUTPUT_ROW)};

static const ff_outputs no_outputs;

const ff_type ff_outputs_type = {FF_STRUCT(ff_outputs, output_fields), .name = "Outputs",
                                 .help = "The planes to deliver for each view",
                                 .defaults = &no_outputs};

static const ff_type insets_type = {FF_TYPE_LIST, FF_RANGE(0, MOST_INSETS), .item = &ff_inset_type};

// It may become part of a file's name.
static bool check_view_name(ff_reader *reader, const cJSON *json, void *value) {
    (void)value;
    const char *name = json->valuestring;
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) ||
           (length > 0 && name[length] && strchr("._-", name[length]))) {
        length++;
    }
    return (length > 0 && length <= LONGEST_VIEW_NAME && !name[length]) ||
           ff_fail(reader->error, FF_ERR_INVALID_VALUE,
                   "a view's \"name\" is up to %d letters, digits, dots, dashes and underscores, "
                   "and starts with a letter or a digit",
                   LONGEST_VIEW_NAME);
}

#define PICTURE FF_FORM(0, 0)
#define QUERY FF_FORM(0, 1)

static const ff_field view_fields[] = {
    {"name", FF_AT(ff_view_outline, name),
     FF_TYPE(FF_TYPE_TEXT, .pattern = "^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$",
             .finish = check_view_name),
     "Its header echoes it, and flow leads to the next view of that name"},
    {"camera", FF_AT(ff_view_outline, camera), FF_PATCH_ON(&ff_camera_type),
     "Merges over the request's camera", .forms = PICTURE},
    {"query", FF_AT(ff_view_outline, query), FF_PATCH_ON(&ff_query_type),
     "Merges over the request's query", .forms = QUERY},
    {"outputs", FF_AT(ff_view_outline, outputs), FF_POINTER_TO(&ff_outputs_type),
     "In place of the request's"},
    {"effects", FF_AT(ff_view_outline, effects), FF_PATCH_ON(&ff_effects_type),
     "Merges over the request's effects"},
    {"patch", FF_AT(ff_view_outline, patch), &ff_scene_patch_type,
     "Changes the scene for this view alone"},
    {"insets", FF_AT(ff_view_outline, insets), &insets_type,
     "Further cameras, each drawn into its viewport"},
};

const ff_type ff_view_type = {FF_STRUCT(ff_view_outline, view_fields), .name = "View",
                              .help = "How one picture differs from its request"};

static const ff_field scene_options[] = {
    {NULL, FF_WHOLE, &ff_text_type},
    {NULL, FF_WHOLE, &ff_scene_type},
};
static const ff_type scene_or_name = {FF_EITHER(ff_scene_outline, scene_options)};

static const ff_field meshes_fields[] = {
    {"id", FF_AT(ff_mesh_choice, id), FF_INTEGER(FF_AT_LEAST(1)),
     "Only of the objects with this id"},
    {"box", FF_MAYBE(ff_mesh_choice, box), &ff_box_type,
     "Only the triangles whose own boxes meet this [min, max]"},
};
FF_SWITCHABLE(meshes, ff_mesh_choice, NULL);

static const ff_field annotations_fields[] = {
    {"split", FF_AT(ff_annotations, split), &ff_bool_type,
     "List each instance and each class within an id on its own, with its visible mask"},
    {"visible_only", FF_AT(ff_annotations, visible_only), &ff_bool_type,
     "List only what shows, and draw no object alone", .forms = FF_FORM(0, 0)},
    {"canvas", FF_AT(ff_annotations, canvas), &ff_bool_type,
     "Measure each silhouette on a canvas three times as wide and high too",
     .forms = FF_FORM(0, 1)},
    {"meshes", FF_AT(ff_annotations, meshes), &meshes_type,
     "Give each object's triangles in the world; for a request of one view"},
};
static const ff_type annotations_settings = {FF_STRUCT(ff_annotations, annotations_fields)};
static const ff_field annotations_options[] = {
    {NULL, FF_AT(ff_annotations, enabled), &ff_bool_type},
    {NULL, 0, offsetof(ff_annotations, enabled) + 1, &annotations_settings},
};
const ff_type ff_annotations_type = {FF_EITHER(ff_annotations, annotations_options)};

static const char *const qualities[] = {"default", "best", "traced"};
const ff_type ff_quality_type = {
    FF_TYPE_ENUM, .names = qualities, .count = FF_COUNT(qualities),
    .help = "best makes every default the most faithful one; traced follows the paths of light"};

#define TRACE_DEFAULTS .denoise = true, .samples = 64, .bounces = 12

static const ff_field trace_fields[] = {
    {"samples", FF_AT(ff_trace, samples), FF_INTEGER(FF_RANGE(1, 65536)), "Paths a pixel"},
    {"bounces", FF_AT(ff_trace, bounces), FF_INTEGER(FF_RANGE(0, 128)),
     "How often light may be reflected or refracted before it reaches a surface in view"},
    {"seed", FF_AT(ff_trace, seed), &ff_uint32_type, "Decides the noise"},
    {"denoise", FF_AT(ff_trace, denoise), &ff_bool_type, "Filters the noise out"},
};
const ff_type ff_trace_type = {FF_STRUCT(ff_trace, trace_fields), .name = "Trace",
                               .help = "Settings for the quality traced",
                               .defaults = &(const ff_trace){TRACE_DEFAULTS}};

static const ff_field joint_columns_fields[] = {
    {"node", FF_AT(ff_joint_columns, node), &ff_text_type, "A node with a robot", .required = true},
    {"names", FF_AT(ff_joint_columns, names), FF_LIST_OF(&ff_text_type),
     "Those of its joints for which each row has a value", .required = true},
};
static const ff_type joint_columns_type = {FF_STRUCT(ff_joint_columns, joint_columns_fields)};
static const char *const table_types[] = {"<f4", "<f8"};

enum { BATCH_FIELDS = 4, STREAM_FIELDS = 2 }; // the first ones and the last ones

static const ff_field fields[] = {
    {"rows", FF_AT(ff_request_outline, table.rows), FF_INTEGER(FF_RANGE(1, UINT32_MAX)),
     "Of the table. Each is a state of the scene, of which all the views are drawn",
     .required = true},
    {"nodes", FF_AT(ff_request_outline, table.nodes), FF_LIST_OF(&ff_text_type),
     "Each row has x, y, z, qx, qy, qz and qw for each of these nodes"},
    {"joints", FF_AT(ff_request_outline, table.joints), FF_LIST_OF(&joint_columns_type),
     "After its poses, each row has a value for each of these joints"},
    {"dtype", FF_AT(ff_request_outline, has_doubles), FF_ENUM(table_types),
     "The table's numbers: little-endian floats of 4 or of 8 bytes"},

    {"scene", FF_AT(ff_request_outline, scene), FF_JSON_OF(&scene_or_name),
     "A stored scene's name, or a scene", .required = true},
    {"patch", FF_AT(ff_request_outline, patch), &ff_scene_patch_type,
     "Changes the scene for this request alone"},
    {"camera", FF_AT(ff_request_outline, camera), FF_JSON_OF(&ff_camera_type), .forms = PICTURE},
    {"query", FF_AT(ff_request_outline, query), FF_JSON_OF(&ff_query_type), .forms = QUERY},
    {"views", FF_AT(ff_request_outline, views),
     FF_JSON_OF(FF_LIST_OF(&ff_view_type, FF_AT_LEAST(1))), "By default there is one"},
    {"outputs", FF_FLAGGED(ff_request_outline, outputs, has_outputs), &ff_outputs_type,
     "By default color as PNG; of a lidar or a query, distance as npy"},
    {"effects", FF_AT(ff_request_outline, effects), FF_JSON_OF(&ff_effects_type)},
    {"quality", FF_AT(ff_request_outline, quality), &ff_quality_type},
    {"trace", FF_AT(ff_request_outline, trace), &ff_trace_type},
    {"insets", FF_AT(ff_request_outline, insets), &insets_type, "For views that list none"},
    {"groups", FF_AT(ff_request_outline, groups), FF_LIST_OF(&ff_text_type),
     "Draw only the nodes of these groups"},
    {"pick", FF_AT(ff_request_outline, picks),
     FF_LIST_OF(FF_ARRAY_OF(2, &ff_uint32_type), FF_RANGE(0, MOST_PICKS)),
     "Pixels, as [x, y], at which to report what is seen"},
    {"annotations", FF_AT(ff_request_outline, annotations), &ff_annotations_type,
     "List every object with its pose and its mask without occlusion"},
    {"tag", FF_AT(ff_request_outline, tag), &ff_any_type, "Any JSON; each frame echoes it"},
    {"timeout", FF_AT(ff_request_outline, timeout),
     FF_DOUBLE(FF_RANGE(0, LONGEST_TIMEOUT), .above = true),
     "Seconds for each view, with its wait"},

    {"$schema", FF_AT(ff_request_outline, schema), &ff_text_type, "For editors; it has no effect"},
    {"window", FF_AT(ff_request_outline, window), FF_INTEGER(FF_RANGE(1, WIDEST_WINDOW)),
     "How many states may be unacknowledged"},
    {"stream", FF_AT(ff_request_outline, stream), FF_JSON_OF(&ff_uint32_type),
     "In an update, the stream to change"},
};

static const ff_request_outline default_request = {
    .outputs.each[FF_OUTPUT_COLOR] = {true, FF_DEFAULT_ENCODING(FF_FORMAT_PNG)},
    .trace = {TRACE_DEFAULTS},
    .window = 2};

const ff_type ff_request_type = {FF_TYPE_STRUCT,
                                 .name = "RenderRequest",
                                 .help = "Views of one scene",
                                 .size = sizeof(ff_request_outline),
                                 .fields = fields + BATCH_FIELDS,
                                 .count = FF_COUNT(fields) - BATCH_FIELDS - STREAM_FIELDS,
                                 .defaults = &default_request};

const ff_type ff_stream_type = {FF_TYPE_STRUCT,
                                .name = "StreamRequest",
                                .help = "A render request that is drawn again when it changes",
                                .size = sizeof(ff_request_outline),
                                .fields = fields + BATCH_FIELDS,
                                .count = FF_COUNT(fields) - BATCH_FIELDS,
                                .defaults = &default_request};

static const ff_request_outline default_batch = {
    .outputs.each[FF_OUTPUT_COLOR] = {true, FF_DEFAULT_ENCODING(FF_FORMAT_RAW)}};

const ff_type ff_batch_type = {
    FF_TYPE_STRUCT,
    .name = "BatchRequest",
    .help = "The header of a frame whose payload is a table of poses. Its outputs are raw",
    .size = sizeof(ff_request_outline),
    .fields = fields,
    .count = FF_COUNT(fields) - STREAM_FIELDS,
    .defaults = &default_batch};

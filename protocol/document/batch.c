// A batch: a request whose views are drawn once for each row of a table of poses.
#include <endian.h>
#include <stdlib.h>

#include "protocol/document/request_parts.h"
#include "protocol/frame/frame.h"
#include "protocol/record/record.h"

enum { QUATERNION = 3 }; // where it begins in a pose

static bool refuse_member(ff_reading *reading, const char *key) {
    return ff_fail_at(&reading->reader, key, FF_ERR_INVALID_VALUE,
                      "a batch has no JSON for each view, so it cannot have \"%s\"", key);
}

static bool check_views(ff_reading *reading) {
    const ff_request_outline *outline = &reading->outline;
    size_t count = 0;
    FF_JSON_EACH(view, outline->views) {
        if (ff_json_member(view, "patch")) {
            ff_error_set(reading->reader.error, FF_ERR_INVALID_VALUE,
                         "a batch's views all show one scene, so they cannot have a \"patch\"");
            ff_error_prefix(reading->reader.error, "patch");
            ff_error_prefix(reading->reader.error, "%zu", count);
            return ff_fail_within(reading->reader.error, "views");
        }
        count++;
    }
    if (count > FF_MOST_ROW_VIEWS) {
        return ff_fail_at(&reading->reader, "views", FF_ERR_OVER_LIMIT,
                          "a batch has more than %d views of each row", FF_MOST_ROW_VIEWS);
    }
    if (outline->table.rows * FF_MAX(count, 1) > reading->check.limits.views) {
        return ff_fail_at(&reading->reader, "rows", FF_ERR_OVER_LIMIT,
                          "the batch has more than %ju views",
                          (uintmax_t)reading->check.limits.views);
    }
    return (!outline->picks.items || refuse_member(reading, "pick")) &&
           (!outline->annotations.enabled || refuse_member(reading, "annotations"));
}

static bool check_delivery(const ff_delivery *delivery, ff_error *error) {
    for (ff_output output = 0; output < FF_OUTPUT_COUNT; output++) {
        if (!(delivery->outputs & FF_BIT(output))) {
            continue;
        }
        if (output == FF_OUTPUT_FLOW) {
            ff_error_set(error, FF_ERR_INVALID_VALUE,
                         "a batch's rows do not follow from each other, so it has no \"flow\"");
        } else if (delivery->encodings[output].format != FF_FORMAT_RAW) {
            ff_error_set(error, FF_ERR_INVALID_VALUE,
                         "a batch stacks its planes, so their format is \"raw\"");
        } else {
            continue;
        }
        ff_error_prefix(error, "%s", ff_output_describe(output).name);
        return ff_fail_within(error, "outputs");
    }
    return true;
}

static bool check_outputs(const ff_request *request, const cJSON *views, ff_error *error) {
    for (size_t index = 0; index < request->row_views; index++) {
        if (!check_delivery(ff_request_delivery(request, index), error)) {
            if (ff_json_member(cJSON_GetArrayItem(views, (int)index), "outputs")) {
                ff_error_prefix(error, "%zu", index);
                ff_error_prefix(error, "views");
            }
            return false;
        }
    }
    return true;
}

// `seen` is the set of the names before it in its list.
static bool check_once(ff_map *seen, const char *name, ff_error *error) {
    if (ff_map_get(seen, FF_KEY(name))) {
        return ff_fail(error, FF_ERR_INVALID_VALUE, "\"%.120s\" is listed twice", name);
    }
    return ff_map_put(seen, FF_KEY(name), seen) || ff_fail_memory(error);
}

static const ff_leaf *find_node(ff_reading *reading, const ff_scene *scene, ff_map *seen,
                                const char *name) {
    ff_error *error = reading->reader.error;
    const ff_leaf *leaf = ff_trie_find(scene->entries, ff_key_of(FF_ENTRY_NODE, name));
    if (!leaf) {
        ff_fail_no_entry(error, scene->entries, FF_ENTRY_NODE, name);
        return NULL;
    }
    ff_strays_clear_name(&reading->strays, name);
    return check_once(seen, name, error) ? leaf : NULL;
}

static bool check_nodes(ff_reading *reading, const ff_scene *scene) {
    ff_names nodes = reading->outline.table.nodes;
    ff_map seen = {0};
    bool sound = true;
    for (size_t at = 0; sound && at < nodes.count; at++) {
        sound = find_node(reading, scene, &seen, nodes.items[at]) ||
                ff_fail_within(reading->reader.error, "%zu", at);
    }
    ff_map_free(&seen);
    return sound || ff_fail_within(reading->reader.error, "nodes");
}

static bool check_joint_names(ff_reader *reader, const char *asset, ff_names names) {
    ff_map seen = {0};
    bool sound = true;
    for (size_t at = 0; sound && at < names.count; at++) {
        sound = (ff_check_model_name(reader, asset, FF_MODEL_JOINT, names.items[at]) &&
                 check_once(&seen, names.items[at], reader->error)) ||
                ff_fail_within(reader->error, "%zu", at);
    }
    ff_map_free(&seen);
    return sound || ff_fail_within(reader->error, "names");
}

static bool check_robot(ff_reading *reading, const ff_scene *scene, ff_map *seen,
                        const ff_joint_columns *columns) {
    ff_reader *reader = &reading->reader;
    const ff_leaf *leaf = find_node(reading, scene, seen, columns->node);
    ff_entry *entry = leaf ? ff_record_read_entry(leaf->record, reader->error) : NULL;
    if (!entry) {
        return ff_fail_within(reader->error, "node");
    }
    bool sound =
        entry->node->asset
            ? check_joint_names(reader, entry->node->asset, columns->names)
            : ff_fail_at(reader, "node", FF_ERR_UNKNOWN_REFERENCE,
                         "the node \"%.120s\" has no model, so it has no joints", columns->node);
    free(entry);
    return sound;
}

static bool check_joints(ff_reading *reading, const ff_scene *scene) {
    const ff_pose_table *table = &reading->outline.table;
    ff_map seen = {0};
    bool sound = true;
    for (size_t at = 0; sound && at < table->joints.count; at++) {
        sound = check_robot(reading, scene, &seen, &table->joints.items[at]) ||
                ff_fail_within(reading->reader.error, "%zu", at);
    }
    ff_map_free(&seen);
    return sound || ff_fail_within(reading->reader.error, "joints");
}

static double read_number(const uint8_t *bytes, size_t size) {
    union {
        uint32_t short_bits;
        uint64_t long_bits;
        float as_float;
        double as_double;
    } number;
    if (size == sizeof(float)) {
        memcpy(&number, bytes, sizeof(float));
        number.short_bits = le32toh(number.short_bits);
        return number.as_float;
    }
    memcpy(&number, bytes, sizeof(double));
    number.long_bits = le64toh(number.long_bits);
    return number.as_double;
}

// NULL if it may be used.
static const char *fault_of_number(double number) {
    return fabs(number) <= ff_coordinate_type.max ? NULL
           : isfinite(number)                     ? "is too large"
                                                  : "is not finite";
}

static bool check_pose(const double *pose, size_t row, const char *node, ff_error *error) {
    static const char *const names[FF_POSE_NUMBERS] = {"x", "y", "z", "qx", "qy", "qz", "qw"};
    for (size_t at = 0; at < FF_POSE_NUMBERS; at++) {
        const char *fault = fault_of_number(pose[at]);
        if (fault) {
            return ff_fail(error, FF_ERR_INVALID_VALUE, "in row %zu, the %s of \"%.120s\" %s", row,
                           names[at], node, fault);
        }
    }
    const double *q = pose + QUATERNION;
    return isnormal(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]) ||
           ff_fail(error, FF_ERR_INVALID_VALUE, "in row %zu, the quaternion of \"%.120s\" is zero",
                   row, node);
}

static bool fail_at_cell(ff_error *error, const char *part, size_t row, size_t index) {
    ff_error_prefix(error, "%zu", index);
    ff_error_prefix(error, "%zu", row);
    return ff_fail_within(error, "%s", part);
}

static bool check_row(const ff_pose_table *table, size_t row, const double *numbers,
                      ff_error *error) {
    for (size_t at = 0; at < table->nodes.count; at++, numbers += FF_POSE_NUMBERS) {
        if (!check_pose(numbers, row, table->nodes.items[at], error)) {
            return fail_at_cell(error, "poses", row, at);
        }
    }
    for (size_t robot = 0, index = 0; robot < table->joints.count; robot++) {
        const ff_joint_columns *columns = &table->joints.items[robot];
        for (size_t at = 0; at < columns->names.count; at++, index++) {
            const char *fault = fault_of_number(numbers[index]);
            if (fault) {
                ff_error_set(error, FF_ERR_INVALID_VALUE,
                             "in row %zu, the joint \"%.120s\" of \"%.120s\" %s", row,
                             columns->names.items[at], columns->node, fault);
                return fail_at_cell(error, "joint_values", row, index);
            }
        }
    }
    return true;
}

static bool take_numbers(ff_request_parts *request, ff_bytes bytes, size_t number_size,
                         ff_error *error) {
    ff_pose_table *table = request->table;
    size_t columns = ff_pose_table_columns(table);
    size_t size = table->rows * columns * number_size;
    if (bytes.size != size && bytes.size != size + ff_frame_padding(size)) {
        ff_error_set(error, FF_ERR_INVALID_VALUE,
                     "the table has %zu bytes, but %u rows of %zu numbers of %zu bytes have %zu",
                     bytes.size, table->rows, columns, number_size, size);
        return ff_fail_within(error, "rows");
    }
    double *numbers = FF_NEW(&request->arena, double, table->rows *columns);
    if (!numbers) {
        return ff_fail_memory(error);
    }
    table->numbers = (ff_doubles){numbers, table->rows * columns};
    for (size_t at = 0; at < table->numbers.count; at++) {
        numbers[at] = read_number(bytes.data + at * number_size, number_size);
    }
    for (size_t row = 0; row < table->rows; row++) {
        if (!check_row(table, row, numbers + row * columns, error)) {
            return false;
        }
    }
    return true;
}

static bool take_table(const ff_request_outline *outline, ff_bytes bytes, ff_request_parts *request,
                       ff_error *error) {
    ff_buffer names = {0};
    ff_record_write_table(&names, &outline->table);
    request->table = !names.failed || ff_fail_memory(error)
                         ? ff_record_read_table(ff_buffer_bytes(&names), error)
                         : NULL;
    size_t memory = names.size;
    ff_buffer_free(&names);
    size_t number_size = outline->has_doubles ? sizeof(double) : sizeof(float);
    if (!request->table || !take_numbers(request, bytes, number_size, error)) {
        return false;
    }
    memory += request->table->numbers.count * sizeof(double);
    ff_request *summary = &request->summary;
    summary->table = request->table;
    summary->view_count = summary->row_views * request->table->rows;
    summary->memory += memory;
    summary->own_memory += memory;
    return true;
}

ff_request *ff_request_parse_batch(const cJSON *json, ff_bytes numbers, const ff_sources *sources,
                                   ff_error *error) {
    ff_reading reading;
    ff_reading_start(&reading, sources, error);
    bool sound =
        ff_read(&reading.reader, &ff_batch_type, json, &reading.outline) && check_views(&reading);
    ff_scene *base = sound ? ff_reading_scene(&reading, reading.outline.scene) : NULL;
    ff_scene *scene = ff_reading_patch(&reading, base);
    sound = scene && check_nodes(&reading, scene) && check_joints(&reading, scene);
    ff_request_parts *parts = sound ? ff_reading_finish(&reading, scene) : NULL;
    ff_request *request = (ff_request *)parts;
    if (request && !(check_outputs(request, reading.outline.views, error) &&
                     take_table(&reading.outline, numbers, parts, error))) {
        ff_request_release(&request);
    }
    ff_scene_release(&scene);
    ff_scene_release(&base);
    ff_reading_free(&reading);
    return request;
}

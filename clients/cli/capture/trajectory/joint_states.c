#include "clients/cli/capture/trajectory/joint_states.h"

#include <string.h>

// rostopic lists the names, and later the positions in the same order. PlotJuggler's heading is
// /TOPIC/JOINT/position.
static const char name_field[] = "field.name", position_field[] = "field.position";
static const char position_end[] = "/position";

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

// The joint in a heading of PlotJuggler's; else empty.
static ff_bytes plotted_joint(const char *heading) {
    const char *end = strrchr(heading, '/');
    if (*heading != '/' || end == heading || strcmp(end, position_end) != 0) {
        return (ff_bytes){(const uint8_t *)"", 0};
    }
    const char *start = (const char *)memrchr(heading, '/', (size_t)(end - heading)) + 1;
    return (ff_bytes){(const uint8_t *)start, (size_t)(end - start)};
}

bool ff_is_joint_state_header(const ff_cells *header) {
    bool found = false;
    for (size_t at = 0; !found && at < header->starts.count; at++) {
        found =
            starts_with(ff_cell(header, at), name_field) || plotted_joint(ff_cell(header, at)).size;
    }
    return found;
}

ff_joint_state_column *ff_read_joint_state_header(const ff_cells *header, const ff_cells *row,
                                                  ff_arena *arena) {
    ff_joint_state_column *columns = FF_NEW(arena, ff_joint_state_column, header->starts.count);
    size_t next_name = 0;
    for (size_t at = 0; columns && at < header->starts.count; at++) {
        const char *heading = ff_cell(header, at);
        ff_bytes joint = plotted_joint(heading);
        char *name = FF_NEW(arena, char, joint.size + 1);
        columns[at].name = name ? memcpy(name, joint.data, joint.size) : NULL;
        if (strcmp(heading, "%time") == 0 || strcmp(heading, "__time") == 0) {
            columns[at].name = *heading == '%' ? "%time" : "time";
        } else if (starts_with(heading, name_field)) {
            columns[at].value = ff_arena_text(arena, ff_cell(row, at));
            columns[at].name = columns[at].value ? "" : NULL;
        } else if (starts_with(heading, position_field)) {
            while (next_name < at && !columns[next_name].value) {
                next_name++;
            }
            columns[at].name = next_name < at ? columns[next_name++].value : "";
        }
        columns = columns[at].name ? columns : NULL;
    }
    return columns;
}

#include "clients/cli/capture/poses/columns.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "clients/cli/capture/poses/readers.h"
#include "clients/cli/local/terminal.h"

enum { KEY_SIZE = 96 };
static const double last_row_tolerance = 0.03;

// Names are compared in lower case, with all but letters and digits left out. A * stands for any
// beginning, as in ROS's field.pose.position.x. Where `axes` is set, one of them ends the name.
static const struct {
    ff_column column;
    const char *names, *axes;
} spellings[] = {
    {FF_COLUMN_TARGET, "target look lookat at", "xyz"},
    {FF_COLUMN_UP, "up", "xyz"},
    {FF_COLUMN_POSITION, " t p pos eye cam camera location prsr *position *translation", "xyz"},
    {FF_COLUMN_QUATERNION, "q quat qrs rot *quaternion *orientation *rotation", "xyzw"},
    {FF_COLUMN_AZIMUTH, "azimuth az"},
    {FF_COLUMN_ELEVATION, "elevation el"},
    {FF_COLUMN_DISTANCE, "distance radius"},
    {FF_COLUMN_FOV_X, "fovx hfov"},
    {FF_COLUMN_FOV_Y, "fovy vfov fov"},
    {FF_COLUMN_INTRINSICS, "f", "xy"},
    {FF_COLUMN_INTRINSICS + 2, "c", "xy"},
    {FF_COLUMN_WIDTH, "width"},
    {FF_COLUMN_HEIGHT, "height"},
};

// The best first.
static const char labels[] =
    "name filename file filepath image frame id index timestamp time t stamp";

// One more than the place of the first `length` letters of `key` among `names`, or 0.
static size_t rank(const char *names, const char *key, size_t length) {
    for (size_t place = 1;; place++) {
        bool is_suffix = *names == '*';
        names += is_suffix;
        size_t span = strcspn(names, " ");
        if ((is_suffix ? span <= length : span == length) &&
            strncmp(names, key + length - span, span) == 0) {
            return place;
        }
        if (!names[span]) {
            return 0;
        }
        names += span + 1;
    }
}

static void make_key(const char *text, const char *ends, char key[KEY_SIZE]) {
    size_t length = 0;
    for (; *text && !strchr(ends, *text) && length + 1 < KEY_SIZE; text++) {
        if (isalnum((uint8_t)*text)) {
            key[length++] = (char)tolower((uint8_t)*text);
        }
    }
    key[length] = '\0';
}

static ff_column column_of(const char *key) {
    size_t length = strlen(key);
    if (length == 3 && strchr("mr", key[0]) && strspn(key + 1, "01234") == 2) {
        return FF_COLUMN_ENTRY + (key[1] - '0') * FF_ENTRY_SIDE + (key[2] - '0');
    }
    for (size_t i = 0; length && i < FF_COUNT(spellings); i++) {
        const char *axes = spellings[i].axes;
        const char *axis = axes ? strchr(axes, key[length - 1]) : NULL;
        if (axes ? axis && rank(spellings[i].names, key, length - 1)
                 : rank(spellings[i].names, key, length) != 0) {
            return spellings[i].column + (axes ? axis - axes : 0);
        }
    }
    return FF_COLUMN_COUNT;
}

// Of "mm" or "(rad)"; 0 for a unit that is not known.
static double unit_of(const char *text) {
    static const struct {
        const char *names;
        double factor;
    } units[] = {{" m metre metres meter meters deg degree degrees px pixels", 1},
                 {"mm", 1e-3},
                 {"cm", 1e-2},
                 {"rad radians", 180 / M_PI}};
    char key[KEY_SIZE];
    make_key(text, "])", key);
    for (size_t i = 0; i < FF_COUNT(units); i++) {
        if (rank(units[i].names, key, strlen(key))) {
            return units[i].factor;
        }
    }
    return 0;
}

static size_t count_present(const ff_columns *columns, ff_column first, size_t count) {
    size_t present = 0;
    for (size_t i = 0; i < count; i++) {
        present += columns->places[first + i] != 0;
    }
    return present;
}

static ff_column entry_at(const ff_columns *columns, int row, int column) {
    int base = !columns->places[FF_COLUMN_ENTRY];
    return FF_COLUMN_ENTRY + (row + base) * FF_ENTRY_SIDE + column + base;
}

static bool has_matrix(const ff_columns *columns) {
    bool has_all = true;
    for (int row = 0; row < 3; row++) {
        has_all &=
            count_present(columns, entry_at(columns, row, 0), 3) == 3 &&
            (columns->places[entry_at(columns, row, 3)] || columns->places[FF_COLUMN_POSITION]);
    }
    return has_all;
}

static bool check_columns(const ff_columns *columns, ff_error *fault) {
    static const struct {
        ff_column first;
        size_t count;
        const char *names;
    } groups[] = {{FF_COLUMN_POSITION, 3, "x, y and z"},
                  {FF_COLUMN_TARGET, 3, "target_x, target_y and target_z"},
                  {FF_COLUMN_UP, 3, "up_x, up_y and up_z"},
                  {FF_COLUMN_QUATERNION, 4, "qx, qy, qz and qw"},
                  {FF_COLUMN_INTRINSICS, 4, "fx, fy, cx and cy"},
                  {FF_COLUMN_WIDTH, 2, "width and height"}};
    for (size_t i = 0; i < FF_COUNT(groups); i++) {
        if (count_present(columns, groups[i].first, groups[i].count) % groups[i].count) {
            return ff_fail(fault, FF_ERR_MISSING_FIELD, "the header has only some of %s",
                           groups[i].names);
        }
    }
    const size_t *places = columns->places;
    bool is_aimed = places[FF_COLUMN_QUATERNION] || places[FF_COLUMN_TARGET];
    return has_matrix(columns) ||
           (places[FF_COLUMN_POSITION] ? is_aimed : places[FF_COLUMN_AZIMUTH] != 0) ||
           ff_fail(fault, FF_ERR_MISSING_FIELD,
                   "the header needs x, y, z with qx, qy, qz, qw or with target_x, target_y, "
                   "target_z; or m00 to m23; or azimuth");
}

static void place_column(ff_columns *columns, ff_column column, size_t index, const char *cell) {
    if (columns->places[column]) {
        ff_error_set(&columns->fault, FF_ERR_REPEATED_FIELD, "\"%s\" repeats column %zu", cell,
                     columns->places[column]);
    }
    columns->known++;
    columns->places[column] = index + 1;
    columns->units[column] = unit_of(cell + strcspn(cell, "[("));
    if (!columns->units[column]) {
        ff_error_set(&columns->fault, FF_ERR_UNSUPPORTED,
                     "the unit of \"%s\" is not m, cm, mm, deg or rad", cell);
    }
}

// Of several ways to say where the camera looks, a row is read in one.
static void warn_of_rivals(const ff_columns *columns, const char *subject) {
    const size_t *places = columns->places;
    const struct {
        bool is_there;
        const char *name;
    } forms[] = {{has_matrix(columns), "matrix"},
                 {places[FF_COLUMN_POSITION] && places[FF_COLUMN_QUATERNION], "quaternion"},
                 {places[FF_COLUMN_POSITION] && places[FF_COLUMN_TARGET], "target"},
                 {places[FF_COLUMN_AZIMUTH], "azimuth"}};
    const char *chosen = NULL;
    for (size_t i = 0; i < FF_COUNT(forms); i++) {
        if (forms[i].is_there && chosen) {
            char warning[FF_DETAIL_SIZE];
            snprintf(warning, sizeof warning, "the poses follow the %s, so the %s is not used",
                     chosen, forms[i].name);
            ff_warn(subject, warning);
        }
        chosen = chosen || !forms[i].is_there ? chosen : forms[i].name;
    }
}

void ff_columns_read(const ff_cells *header, const char *subject, ff_columns *columns) {
    *columns = (ff_columns){header->starts.count};
    size_t best_label = SIZE_MAX;
    for (size_t index = 0; index < columns->count; index++) {
        const char *cell = ff_cell(header, index);
        char key[KEY_SIZE] = "";
        make_key(cell, "[(", key);
        ff_column column = column_of(key);
        size_t label = rank(labels, key, strlen(key));
        columns->are_colmaps |=
            strcmp(key, "imageid") == 0 && strcasecmp(ff_cell(header, index + 1), "qw") == 0;
        if (column < FF_COLUMN_COUNT) {
            place_column(columns, column, index, cell);
        } else if (label && label < best_label) {
            best_label = label;
            columns->name_place = index + 1;
        } else if (!label && *key && subject) {
            char warning[FF_DETAIL_SIZE];
            snprintf(warning, sizeof warning, "the column \"%s\" is not used", cell);
            ff_warn(subject, warning);
        }
    }
    if (columns->fault.code == FF_OK && check_columns(columns, &columns->fault) && subject) {
        warn_of_rivals(columns, subject);
    }
}

bool ff_columns_read_units(const ff_cells *row, ff_columns *columns) {
    ff_columns changed = *columns;
    bool has_any = false;
    for (size_t column = 0; column < FF_COLUMN_COUNT; column++) {
        const char *cell = columns->places[column] ? ff_cell(row, columns->places[column] - 1) : "";
        if (cell[strspn(cell, "-[]()")]) {
            has_any = true;
            changed.units[column] = unit_of(cell);
            if (!changed.units[column]) {
                return false;
            }
        }
    }
    *columns = changed;
    return has_any;
}

static ff_vec3 vector_at(const double *values) {
    return FF_VEC3(values[0], values[1], values[2]);
}

static bool make_matrix(const ff_columns *columns, const double *values, ff_affine *matrix,
                        ff_error *error) {
    for (int row = 0; row < 3; row++) {
        memcpy(matrix->rows[row], values + entry_at(columns, row, 0), sizeof matrix->rows[row]);
        if (!columns->places[entry_at(columns, row, 3)]) {
            matrix->rows[row][3] = values[FF_COLUMN_POSITION + row];
        }
    }
    return ff_length(vector_at(values + entry_at(columns, 3, 0))) < last_row_tolerance ||
           ff_fail(error, FF_ERR_INVALID_VALUE, FF_TRANSPOSED);
}

bool ff_columns_make_pose(const ff_columns *columns, const double values[FF_COLUMN_COUNT],
                          ff_pose *pose, ff_pose_lens *lens, ff_error *error) {
    const size_t *places = columns->places;
    const double *focal = values + FF_COLUMN_INTRINSICS;
    *lens = (ff_pose_lens){values[FF_COLUMN_WIDTH],
                           values[FF_COLUMN_HEIGHT],
                           values[FF_COLUMN_FOV_X],
                           values[FF_COLUMN_FOV_Y],
                           {focal[0], focal[1], focal[2], focal[3]}};
    *pose = (ff_pose){.lens = lens, .form = FF_POSE_CAMERA_TO_WORLD};
    if (has_matrix(columns)) {
        return make_matrix(columns, values, &pose->matrix, error);
    }
    if (places[FF_COLUMN_POSITION] && places[FF_COLUMN_QUATERNION]) {
        return ff_turn_by_quaternion(vector_at(values + FF_COLUMN_POSITION),
                                     values + FF_COLUMN_QUATERNION, &pose->matrix, error);
    }
    if (places[FF_COLUMN_POSITION]) {
        pose->form = FF_POSE_LOOK_AT;
        pose->eye = vector_at(values + FF_COLUMN_POSITION);
        pose->target = vector_at(values + FF_COLUMN_TARGET);
        pose->up = (ff_maybe_vec3){places[FF_COLUMN_UP], vector_at(values + FF_COLUMN_UP)};
    } else {
        pose->form = FF_POSE_ORBIT;
        pose->orbit = (ff_orbit){values[FF_COLUMN_AZIMUTH],
                                 values[FF_COLUMN_ELEVATION],
                                 {places[FF_COLUMN_DISTANCE], values[FF_COLUMN_DISTANCE]},
                                 {places[FF_COLUMN_TARGET], vector_at(values + FF_COLUMN_TARGET)}};
    }
    return true;
}

// What the columns of a pose table mean.
#pragma once

#include "clients/cli/capture/poses/cells.h"
#include "clients/cli/capture/poses/poses.h"

// Matrix entries are named from 0 or from 1, so their indices go up to 4.
enum { FF_ENTRY_SIDE = 5 };

// Each of the first four is followed by its y and z; the quaternion then by its w.
typedef enum {
    FF_COLUMN_POSITION,
    FF_COLUMN_TARGET = FF_COLUMN_POSITION + 3,
    FF_COLUMN_UP = FF_COLUMN_TARGET + 3,
    FF_COLUMN_QUATERNION = FF_COLUMN_UP + 3,
    FF_COLUMN_AZIMUTH = FF_COLUMN_QUATERNION + 4,
    FF_COLUMN_ELEVATION,
    FF_COLUMN_DISTANCE,
    FF_COLUMN_FOV_X,
    FF_COLUMN_FOV_Y,
    FF_COLUMN_INTRINSICS,
    FF_COLUMN_WIDTH = FF_COLUMN_INTRINSICS + 4,
    FF_COLUMN_HEIGHT,
    FF_COLUMN_ENTRY,
    FF_COLUMN_COUNT = FF_COLUMN_ENTRY + FF_ENTRY_SIDE * FF_ENTRY_SIDE
} ff_column;

typedef struct {
    size_t count;                   // of cells in the header
    size_t known;                   // of them, how many hold numbers that we use
    size_t places[FF_COLUMN_COUNT]; // one more than each column's index; 0 if it is absent
    double units[FF_COLUMN_COUNT];  // to metres or degrees
    size_t name_place;
    bool are_colmaps; // whose poses are from the world to the camera
    ff_error fault;   // why this is no header of poses; FF_OK if it is one
} ff_columns;

// `subject`, unless it is NULL, gets a warning for each column that is not understood.
void ff_columns_read(const ff_cells *header, const char *subject, ff_columns *columns);

// False, with nothing changed, unless the row gives the columns' units.
bool ff_columns_read_units(const ff_cells *row, ff_columns *columns);

// `values` are a row's numbers by ff_column. `lens` is where the pose's lens may be put.
bool ff_columns_make_pose(const ff_columns *columns, const double values[FF_COLUMN_COUNT],
                          ff_pose *pose, ff_pose_lens *lens, ff_error *error);

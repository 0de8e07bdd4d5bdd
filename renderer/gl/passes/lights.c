#include "renderer/gl/passes/lights.h"

#include "renderer/gl/resources/bindings.h"

bool ff_gl_lights_have_room(const ff_gl_lights *lights) {
    enum { MOST_BYTES = 16 << 20 };
    return lights->lamps.size + lights->cells.size < MOST_BYTES;
}

void ff_gl_lights_add(ff_gl_lights *lights, ff_gl *gl, const ff_lamps *lamps,
                      const ff_projection *projection, const ff_box *receivers,
                      ff_view_block *view) {
    view->first_lamp = (int32_t)(lights->lamps.size / sizeof(ff_lamp_record));
    view->first_cell = (int32_t)(lights->cells.size / sizeof(uint32_t));
    ff_buffer_append(&lights->lamps, lamps->records.items,
                     lamps->records.count * sizeof(ff_lamp_record));
    uint32_t unbounded = (uint32_t)(lamps->records.count - lamps->volumes.count);
    view->grid[3] = (int32_t)unbounded;
    ff_light_grid *grid = &lights->grid;
    ff_box seen = ff_box_transform(receivers, &projection->to_camera);
    if (lamps->volumes.count == 0 ||
        !ff_gl_require(gl,
                       ff_light_grid_build(grid, &projection->frustum, &seen, lamps->volumes.items,
                                           lamps->volumes.count, unbounded))) {
        return;
    }
    view->cells[0] = 1.0F / (float)grid->cell_pixels;
    view->cells[1] = (float)grid->slice_scale;
    view->cells[2] = (float)grid->slice_offset;
    memcpy(view->grid, grid->cells, sizeof grid->cells);
    ff_buffer_append(&lights->cells, grid->table.items,
                     grid->table.count * sizeof *grid->table.items);
}

void ff_gl_lights_bind(ff_gl_lights *lights, ff_gl *gl) {
    ff_gl_require(gl, !lights->lamps.failed && !lights->cells.failed);
    ff_gl_bind_data(gl, GL_SHADER_STORAGE_BUFFER, FF_STORAGE_LAMPS, &lights->lamp_buffer,
                    lights->lamps.data, lights->lamps.size);
    ff_gl_bind_data(gl, GL_SHADER_STORAGE_BUFFER, FF_STORAGE_CELLS, &lights->cell_buffer,
                    lights->cells.data, lights->cells.size);
    ff_buffer_truncate(&lights->lamps, 0);
    ff_buffer_truncate(&lights->cells, 0);
}

void ff_gl_lights_forget(ff_gl_lights *lights) {
    ff_buffer_free(&lights->lamps);
    ff_buffer_free(&lights->cells);
}

void ff_gl_lights_free(ff_gl_lights *lights, ff_gl *gl) {
    ff_gl_lights_forget(lights);
    ff_light_grid_free(&lights->grid);
    ff_gl_delete_buffer(gl, &lights->lamp_buffer);
    ff_gl_delete_buffer(gl, &lights->cell_buffer);
}

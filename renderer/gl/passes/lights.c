#include "renderer/gl/passes/lights.h"

#include "renderer/gl/resources/bindings.h"

void ff_gl_lights_update(ff_gl_lights *lights, ff_gl *gl, const ff_lamps *lamps,
                         const ff_projection *projection, const ff_box *receivers,
                         ff_view_block *view) {
    ff_gl_bind_data(gl, GL_SHADER_STORAGE_BUFFER, FF_STORAGE_LAMPS, &lights->lamp_buffer,
                    lamps->records.items, lamps->records.count * sizeof(ff_lamp_record));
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
    ff_gl_bind_data(gl, GL_SHADER_STORAGE_BUFFER, FF_STORAGE_CELLS, &lights->cell_buffer,
                    grid->table.items, grid->table.count * sizeof *grid->table.items);
}

void ff_gl_lights_free(ff_gl_lights *lights, ff_gl *gl) {
    ff_light_grid_free(&lights->grid);
    ff_gl_delete_buffer(gl, &lights->lamp_buffer);
    ff_gl_delete_buffer(gl, &lights->cell_buffer);
}

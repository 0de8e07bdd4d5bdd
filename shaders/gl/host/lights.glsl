// All light on a surface. The lamps that reach everywhere come first, and the rest are listed by the
// cells that they reach. MATERIAL and object_row must be defined.
#include "gl/host/environment.glsl"
#include "gl/host/occlusion.glsl"
#include "gl/host/shadows.glsl"
#include "lib/ggx.glsl"
#include "lib/lobe_rays.glsl"
#include "lib/pbr.glsl"
#include "lib/phong.glsl"
#include "lib/surface.glsl"
#include "lib/area_light.glsl"
#include "lib/soft_shadows.glsl"

layout(std430, binding = 0) readonly buffer Lamps { ff_lamp_record u_lamps[]; };
layout(std430, binding = 1) readonly buffer Cells { int u_cells[]; }; // each cell's start, then the lists

ivec2 cell_list = ivec2(0); // its start and its end

// Comes before lighting a surface at this depth.
void find_lamps(float z) {
    if (in_view(FF_LAMPS) && SHOT.grid.x > 0) {
        float slice = log2(max(z, 1e-30)) * SHOT.cells.y + SHOT.cells.z;
        ivec3 cell = ivec3(clamp(vec3(gl_FragCoord.xy * SHOT.cells.x, slice), vec3(0.0), vec3(SHOT.grid.xyz - 1)));
        int list = SHOT.firsts.y + (cell.z * SHOT.grid.y + cell.y) * SHOT.grid.x + cell.x;
        cell_list = SHOT.firsts.y + ivec2(u_cells[list], u_cells[list + 1]);
    }
}

int lamp_count() {
    return SHOT.grid.w + cell_list.y - cell_list.x;
}

#define LAMP(index) u_lamps[SHOT.firsts.x + (index < SHOT.grid.w ? index : u_cells[cell_list.x + index - SHOT.grid.w])]

#include "lib/lights.glsl"

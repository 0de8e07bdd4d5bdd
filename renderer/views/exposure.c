#include "renderer/views/exposure.h"

void ff_workspace_free(ff_workspace *workspace) {
    ff_ray_scene_free(&workspace->rays);
    ff_chart_free(&workspace->chart);
    ff_buffer_free(&workspace->face_memory);
    ff_buffer_free(&workspace->tiler.memory);
}

// Culls the stage for the shot, and again for each sample that lies off the pixel's centre.
#include "renderer/passes/visibility.h"

#include "renderer/passes/sequence.h"

// Wires and markings show where the faces that they belong to may not.
static ff_cull_level cull_level(const ff_job *job) {
    if (job->context->gpu_path || job->context->plan.visualized) {
        return FF_CULL_ITEMS;
    }
    return job->effects.wireframe.enabled ? FF_CULL_CLUSTERS : FF_CULL_TRIANGLES;
}

static void cull(ff_job *job) {
    ff_context *context = job->context;
    ff_cull_query query = {.stage = job->stage,
                           .plan = &context->plan,
                           .projection = &job->projection,
                           .level = cull_level(job),
                           .margin = ff_job_wires(job) / 2,
                           .elements = ff_job_needs(job, FF_USE_ELEMENT) &&
                                       !job->shape.rastered_data && job->sample == 0,
                           .numbered = job->shape.gbuffer >= FF_GBUFFER_FILLED &&
                                       !job->shape.rastered_color,
                           .objects = job->shape.lights.on_objects,
                           .layer = job->shots - 1};
    size_t first_command = context->visible.list.commands.count;
    ff_gl_require(job->gl, ff_cull(&context->culler, &query, &context->visible.list));
    job->triangles += ff_drawable_triangles(&context->visible, &context->plan, first_command);
    // Only shading is dear enough to be worth the upload.
    context->seeded =
        context->culler.sieved && (job->shape.forward || job->shape.gbuffer == FF_GBUFFER_DRAWN);
    if (context->seeded) {
        ff_sieve_relax(&context->culler.sieve);
    }
}

const ff_pass ff_pass_cull = {
    .phase = FF_PHASE_SHOT, .writes = FF_BIT(FF_USE_VISIBLE), .run = cull};

static bool has_samples(const ff_job *job) {
    return job->shape.samples > 1;
}

// Every sample has a row and a column of its own, and their mean is the centre. Four make a rotated
// grid; sixteen make one in each quarter of the pixel, quarter by quarter.
static void move_within_pixel(ff_job *job) {
    static const uint32_t rotated_grid[FF_QUARTERS] = {1, 3, 0, 2};
    uint32_t column = job->sample % FF_QUARTERS;
    uint32_t row = rotated_grid[column];
    if (job->shape.samples > FF_QUARTERS) {
        uint32_t right = job->sample / FF_QUARTERS % 2;
        uint32_t lower = job->sample / FF_QUARTERS / 2;
        column = 2 * (right * FF_QUARTERS + column) + lower;
        row = 2 * (lower * FF_QUARTERS + row) + 1 - right;
    }
    job->projection.frustum.cx = job->frustum.cx + 0.5 - (column + 0.5) / job->shape.samples;
    job->projection.frustum.cy = job->frustum.cy + 0.5 - (row + 0.5) / job->shape.samples;
}

static void run_jitter(ff_job *job) {
    move_within_pixel(job);
    ff_view_block_project(ff_job_view(job), &job->projection, job->gl->largest_side);
    // A quarter takes every fourth of the lobe's rays.
    uint32_t run = job->shape.samples / FF_QUARTERS;
    uint32_t first_ray = job->sample % run * FF_QUARTERS + job->sample / run;
    ff_job_view(job)->settings[2] = (float)first_ray;
    ff_job_upload_views(job);
    job->rastered = false;
    if (ff_job_needs(job, FF_USE_VISIBLE)) {
        ff_drawable_clear(&job->context->visible);
        cull(job);
    }
}

const ff_pass ff_pass_jitter = {.phase = FF_PHASE_SAMPLE,
                                .writes = FF_BIT(FF_USE_DEPTH) | FF_USES_COLOR,
                                .applies = has_samples,
                                .run = run_jitter};

static void upload_depths(const ff_depth_map *map, const ff_image *depth) {
    glPixelStorei(GL_UNPACK_ROW_LENGTH, (GLint)map->stride);
    glTextureSubImage2D(depth->texture, 0, 0, 0, (GLsizei)depth->width, (GLsizei)depth->height,
                        GL_DEPTH_COMPONENT, GL_FLOAT, map->depths.items);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
}

void ff_start_depth(ff_job *job, const ff_image *depth) {
    if (job->context->seeded) {
        upload_depths(&job->context->culler.sieve, depth);
        return;
    }
    ff_gl_bind_target(job->gl, &(ff_target){.depth = *depth});
    glClearBufferfv(GL_DEPTH, 0, &job->projection.nothing);
}

void ff_start_sample_depth(ff_job *job, const ff_image *depth) {
    if (!job->shape.rastered_color) {
        ff_start_depth(job, depth);
    } else if (ff_job_needs(job, FF_USE_DEPTH)) {
        const ff_raster *raster = ff_job_raster(job);
        if (!job->gl->failed) {
            upload_depths(&raster->map, depth);
        }
    }
}

static void draw_against_nothing(ff_job *job, GLenum comparison) {
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(comparison);
    glDepthMask(GL_FALSE);
    glDepthRange(job->projection.nothing, job->projection.nothing);
    ff_gl_draw_screen(job->gl);
    glDepthRange(0, 1);
    glDepthMask(GL_TRUE);
    glDisable(GL_DEPTH_TEST);
}

void ff_draw_behind(ff_job *job) {
    draw_against_nothing(job, GL_EQUAL);
}

void ff_draw_over(ff_job *job) {
    draw_against_nothing(job, GL_NOTEQUAL);
}

// What the passes of a shot share, and how a pass declares itself. sequence.c lists them.
#pragma once

#include "renderer/backend.h"
#include "renderer/gl/images.h"
#include "renderer/gl/programs.h"
#include "renderer/gl/readback.h"
#include "renderer/passes/deferred.h"
#include "renderer/passes/fill.h"
#include "renderer/passes/geometry.h"
#include "renderer/passes/ground.h"
#include "renderer/passes/lights.h"
#include "renderer/passes/materials.h"
#include "renderer/passes/occlusion.h"
#include "renderer/passes/raster.h"
#include "renderer/passes/shadows.h"
#include "renderer/passes/sky_maps.h"
#include "renderer/passes/view_block.h"

// What passes read and write. Each that is an image has its format in job.c.
typedef enum {
    FF_USE_VISIBLE, // the job's `visible`
    FF_USE_LIGHTS,  // with their shadows
    FF_USE_SKY_MAPS,
    FF_USE_CONTACT,
    // Sampled at the pixel's centre, with blended surfaces where they are solid enough.
    FF_USE_DATA_DEPTH,
    FF_USE_ITEM,
    FF_USE_ELEMENT,
    FF_USE_NORMAL,
    FF_USE_ALBEDO,
    FF_USE_INK,
    // Of solid surfaces, also at the centre; then the same of the nearest translucent ones.
    FF_USE_RELIEF,
    FF_USE_OCCLUSION,
    FF_USE_HIDDEN,
    FF_USE_VEIL_RELIEF,
    FF_USE_VEIL_OCCLUSION,
    FF_USE_VEIL_HIDDEN,
    // One sample of the colour; after the last, LIT and UNLIT are the mean of all.
    FF_USE_DEPTH,
    FF_USE_GBUFFER,
    FF_USE_LIT,
    FF_USE_UNLIT,
    FF_USE_LIT_QUARTER,
    FF_USE_UNLIT_QUARTER,
    FF_USE_LIT_SUM,
    FF_USE_UNLIT_SUM,
    FF_USE_MAPPED_SUM, // of both, with each quarter tone-mapped
    FF_USE_MEAN_INK,
    // Results.
    FF_USE_GLOW,
    FF_USE_RADIANCE,
    FF_USE_PICTURE,
    FF_USE_COUNT
} ff_use;

// Units below these are a material's maps, or free for a full-screen pass.
enum {
    FF_UNIT_ATLAS = FF_MAP_COUNT,
    FF_UNIT_LAMPS,
    FF_UNIT_CELLS,
    FF_UNIT_SHADOW_ATLAS,
    FF_UNIT_SHADOWS,
    FF_UNIT_RELIEF,
    FF_UNIT_OCCLUSION,
    FF_UNIT_BACKDROP,
    FF_UNIT_NEARER_LAYER,
    FF_UNIT_SOLID_DEPTH,
    FF_UNIT_PANORAMA,
    FF_UNIT_HIDDEN
};

// The samples of a pixel, if it has several, come in this many runs of equal length.
enum { FF_QUARTERS = 4 };

// What lasts from shot to shot.
typedef struct ff_context {
    ff_gl gl;
    // Work as suits a GPU: little culling, indirect draws, batches of shots, deferred read-back.
    bool gpu_path;
    bool fills;   // renderer/simd does what it can of the work
    bool layered; // on that path, and the device can choose a layer in the vertex shader
    ff_plan plan;
    ff_materials materials;
    ff_culler culler;
    ff_geometry geometry;
    ff_drawable visible;
    bool seeded; // the culler's sieve holds depths for `visible`
    ff_raster raster;
    ff_gbuffer_strip strip;
    ff_lights lights;
    ff_caster_maps caster_maps;
    ff_shadow_maps shadows;
    ff_sky_maps sky_maps;
    ff_ground ground;
    GLuint view_buffer;
} ff_context;

// All that decides which passes run, and with which programs. Shots that agree in it may be drawn
// as layers of one job, so it has no padding.
typedef struct {
    uint32_t width, height;
    uint32_t wanted;  // FF_BIT of each ff_use that is read back
    uint32_t samples; // of the colour; 0 if none is wanted
    ff_tone_map tone_map;
    ff_antialias antialias;
    ff_background_kind background;
    float background_color[4];
    uint32_t orthographic;
    uint32_t fused; // shading writes the finished picture, with no HDR image between
    ff_gbuffer_way gbuffer;
    uint32_t forward; // some solid surfaces do not go through it
    uint32_t shared;  // the colour's geometry passes also write the data's depth and ids
    uint32_t rastered_data, rastered_color; // the CPU finds the surfaces for them
    uint32_t direct;                        // it also finishes the picture, in the caller's memory
    uint32_t unlit;                         // there is an image for unlit colour
    uint32_t batched;                       // it is drawn into array layers, alone or not
    uint32_t sky_occlusion;
    uint32_t lobe_rays; // into the panorama, for each sample and lobe; 0: the atlas serves
    uint32_t ground;
    ff_light_summary lights;
} ff_job_shape;

typedef struct ff_job {
    ff_context *context;
    ff_gl *gl;
    ff_job_shape shape;
    ff_effects effects;
    ff_stage_environment environment;
    // A batched job runs its device passes later, when `stage` is NULL.
    const ff_stage *stage;
    ff_frustum frustum, whole;
    ff_projection projection; // of the current sample, moved within the pixel
    uint32_t shots;           // gathered so far; the last is the current one
    uint32_t layers;          // of the images; 0 unless batched
    uint32_t sample;
    uint32_t needed; // FF_BIT of each ff_use that is wanted or that a running pass reads
    ff_view_block views[FF_MAX_BATCHED_SHOTS];
    ff_image images[FF_USE_COUNT];
    bool rastered; // the context's raster holds the current sample
    bool covered;  // it showed something in some sample; not kept if the depths are wanted
    // Of the current shot. A pass on the CPU may write there, and then sets the use's FF_BIT.
    ff_destination destinations[FF_LAYER_COUNT];
    uint32_t delivered;
    uint64_t triangles; // sent to the device since this was last zeroed
} ff_job;

typedef enum {
    FF_PHASE_SHOT,   // on the CPU, for each shot as it arrives
    FF_PHASE_BEFORE, // once, before the colour's samples
    FF_PHASE_SAMPLE, // for each of them
    FF_PHASE_AFTER,
    FF_PHASE_COUNT
} ff_phase;

// A pass runs if it applies and something that it writes is needed.
typedef struct {
    ff_phase phase;
    uint32_t reads, writes;          // FF_BIT of each ff_use
    bool (*applies)(const ff_job *); // NULL: always
    void (*run)(ff_job *);
} ff_pass;

#define FF_USES_COLOR (FF_BIT(FF_USE_LIT) | FF_BIT(FF_USE_UNLIT) | FF_BIT(FF_USE_PICTURE))

static inline bool ff_job_needs(const ff_job *job, ff_use use) {
    return (job->needed & FF_BIT(use)) != 0;
}

static inline ff_view_block *ff_job_view(ff_job *job) {
    return &job->views[job->shots - 1];
}

// Mip levels to go finer by, as each sample stands for a part of the pixel.
static inline uint8_t ff_job_sharpen(const ff_job *job) {
    return (uint8_t)(log2(job->shape.samples) / 2);
}

// The width of the lines that stand in for triangles in the colour; else 0.
static inline float ff_job_wires(const ff_job *job) {
    return job->effects.wireframe.enabled ? FF_MAX(job->effects.wireframe.width, 1) : 0;
}

// False for a wireframe in one colour.
static inline bool ff_job_shades(const ff_job *job) {
    return !job->effects.wireframe.enabled || !job->effects.wireframe.color.given;
}

// An image of the job's size, until it is given back or the job ends.
ff_image ff_job_borrow(ff_job *job, GLenum format);
// The image of a use, borrowed on the first call.
ff_image ff_job_image(ff_job *job, ff_use use);
// The same if the use is needed; else no image.
ff_image ff_job_image_if_needed(ff_job *job, ff_use use);

// The background colour as a finished picture holds it.
void ff_job_background_bytes(const ff_job *job, uint8_t rgba[4]);

// Sends the job's views to the device, after a change.
void ff_job_upload_views(ff_job *job);

// Starts `defines` with what shaders/lib/view.glsl needs.
void ff_job_define_view(const ff_job *job, ff_defines *defines);
// Adds what shaders/lib/tone_map.glsl needs.
void ff_job_define_tone_map(const ff_job *job, ff_defines *defines);
// Adds what shaders/lib/output.glsl needs, and returns its images.
ff_target ff_job_color_target(ff_job *job, ff_defines *defines);
// Adds the depth, and the ids if the colour's passes write them, with shaders/lib/ids.glsl's needs.
void ff_job_add_solid_images(ff_job *job, ff_target *target, ff_defines *defines);
// Adds the ids that are needed, with shaders/lib/ids.glsl's needs.
void ff_job_add_id_images(ff_job *job, ff_target *target, ff_defines *defines);

// Binds the lit and the unlit image for shaders/lib/drawn.glsl, and adds what it needs.
void ff_job_read_color(ff_job *job, ff_defines *defines);

// Binds a target and a full-screen program: set its uniforms, then call ff_gl_draw_screen.
bool ff_job_start_screen(ff_job *job, const char *fragment, const ff_defines *defines,
                         ff_image target);

// The depth comparison that passes for nearer surfaces.
static inline GLenum ff_nearer(const ff_projection *projection) {
    return projection->frustum.orthographic ? GL_LESS : GL_GREATER;
}

// Paths start at a point of a pixel, through a point of a thin lens.
#include "renderer/trace/paths.h"

namespace ff_shading {
namespace {

// A sample's cone, in pixels, is no narrower than this: finer texels would only cost memory.
constexpr float NARROWEST_SAMPLE = 0.5F;

struct Camera : WaveShading {
    using WaveShading::WaveShading;

    // Returns the pixels' corners.
    vec2 number_paths(uint32_t first, Path &path) {
        const ff_tile &tile = *wave.tile;
        const uint32_t samples = tile.samples;
        ints pixels;
        ints numbers;
        uint32_t pixel = first / samples;
        uint32_t sample = first % samples;
        for (int lane = 0; lane < FF_LANES; lane++) {
            pixels[lane] = tile.pixels[FF_MIN(pixel, tile.count - 1)];
            numbers[lane] = (int32_t)sample;
            sample = sample + 1 < samples ? sample + 1 : 0;
            pixel += sample == 0;
        }
        path.slot = pixels * 2 - (numbers >= (int32_t)(samples + 1) / 2);
        const ints columns = (pixels & (FF_WAVE_SIDE - 1)) + tile.left;
        const ints rows = (pixels >> (int)FF_WAVE_SIDE_BITS) + tile.top;
        path.number = sample_number(columns + tracing.camera.first_pixel[0],
                                    rows + tracing.camera.first_pixel[1], numbers,
                                    samples > 1 ? 32 - __builtin_clz(samples - 1) : 0);
        return vec2(real(to_floats(columns)), real(to_floats(rows)));
    }

    void aim(Path &path, const vec2 &pixel) {
        const ff_traced_camera &camera = tracing.camera;
        vec3 origin = position_at(pixel, 0);
        vec3 way = position_at(pixel, 1) - origin;
        if (in_view(FF_ORTHOGRAPHIC)) {
            way = vec3(0, 0, 1);
        }
        if (camera.aperture > 0) {
            vec2 random = draw(path, DRAW_LENS);
            vec3 aside(on_circle(random.y) * (sqrt(random.x) * camera.aperture), 0);
            if (camera.radial) {
                aside = out_of_frame(any_frame(unit(way)), aside);
            }
            origin += aside;
            way -= aside * (camera.radial ? length(way) / camera.focus : 1 / camera.focus);
        }
        const float start = in_view(FF_ORTHOGRAPHIC) ? camera.near : 0;
        real stretch = length(way);
        path.ray = {moved(ROWS(camera.to_rays), origin + way * start),
                    (camera.near - start) * stretch, turned(ROWS(camera.to_rays), way / stretch),
                    (camera.far - start) * stretch};
        real size =
            max(inversesqrt((float)tracing.settings.samples), NARROWEST_SAMPLE) * VIEW.from_pixel.y;
        path.width = in_view(FF_ORTHOGRAPHIC) ? size : 0;
        path.spread = in_view(FF_ORTHOGRAPHIC) ? 0 : size / stretch;
    }

    FF_FLATTEN void start(uint32_t first, uint32_t count) {
        Path path = {};
        path.weight = vec3(1);
        path.density = FF_SHARP;
        path.flags = all_ints(FF_PATH_DIRECT | FF_PATH_CULLS | FF_PATH_THROUGH | FF_PATH_UNGUIDED);
        for (uint32_t at = 0; at < count; at += FF_LANES) {
            vec2 corner = number_paths(first + at, path);
            aim(path, corner + draw(path, DRAW_PIXEL));
            // A ray that Embree cannot take is one that meets nothing.
            path.ray.far = select(is_sound(path.ray), path.ray.far, -1);
            add_paths(wave.paths, path, {lane_numbers() < (int32_t)(count - at)});
        }
    }
};

} // namespace
} // namespace ff_shading

void ff_start_paths(ff_wave *wave, uint32_t first, uint32_t count) {
    ff_shading::Camera({&wave->tracing->lighting}, *wave).start(first, count);
}

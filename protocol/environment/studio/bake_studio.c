// Run by the build: paints the studio, a grey room lit by soft boxes, and writes its pack.
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "protocol/environment/environment.h"

enum { WIDTH = 512, HEIGHT = 256 };

// Angles are degrees; azimuth 0 is on +Z and 90 on +X, as for an orbit.
typedef struct {
    double azimuth, elevation;
    double half_width, half_height;
    double radiance;
} soft_box;

// The default camera looks from azimuth 45. Every other side has a box too, for turntables.
static const soft_box boxes[] = {
    {5, 42, 22, 17, 6.0},   // key
    {112, 18, 17, 24, 2.2}, // fill
    {205, 32, 11, 24, 4.6}, // rim
    {285, 22, 10, 25, 2.6}, // second rim
    {200, 82, 20, 20, 1.0}, // overhead
};

static const double floor_radiance = 0.20;
static const double horizon_radiance = 0.46;
static const double ceiling_radiance = 0.26;

static double smoothstep(double from, double to, double value) {
    double t = FF_CLAMP((value - from) / (to - from), 0, 1);
    return t * t * (3 - 2 * t);
}

static double room_radiance(ff_vec3 direction) {
    double wall =
        horizon_radiance + (ceiling_radiance - horizon_radiance) * smoothstep(0, 1, direction.y);
    return floor_radiance + (wall - floor_radiance) * smoothstep(-0.35, 0.05, direction.y);
}

// A rectangle with round corners and a soft edge, brightest in the middle.
static double box_radiance(const soft_box *box, ff_vec3 direction) {
    double azimuth = ff_radians(box->azimuth);
    double elevation = ff_radians(box->elevation);
    ff_vec3 forward =
        FF_VEC3(cos(elevation) * sin(azimuth), sin(elevation), cos(elevation) * cos(azimuth));
    double depth = ff_dot(direction, forward);
    if (depth <= 0) {
        return 0;
    }
    ff_vec3 side = FF_VEC3(cos(azimuth), 0, -sin(azimuth));
    double x = ff_dot(direction, side) / (depth * tan(ff_radians(box->half_width)));
    double y =
        ff_dot(direction, ff_cross(forward, side)) / (depth * tan(ff_radians(box->half_height)));
    double reach = pow(pow(x, 6) + pow(y, 6), 1.0 / 6);
    return box->radiance * smoothstep(1.12, 0.82, reach) * (1 - 0.25 * reach * reach);
}

static void paint(const ff_panorama *panorama) {
    float *texel = panorama->texels;
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++, texel += 3) {
            ff_vec3 direction = ff_panorama_direction((x + 0.5) / WIDTH, (y + 0.5) / HEIGHT);
            double radiance = room_radiance(direction);
            for (size_t i = 0; i < FF_COUNT(boxes); i++) {
                radiance += box_radiance(&boxes[i], direction);
            }
            texel[0] = texel[1] = texel[2] = (float)radiance;
        }
    }
}

static bool write_studio(int descriptor, ff_arena *arena, ff_error *error) {
    static float texels[WIDTH * HEIGHT * 3];
    ff_panorama panorama = {WIDTH, HEIGHT, texels};
    paint(&panorama);
    ff_texture textures[FF_ENVIRONMENT_TEXTURES];
    ff_pack pack = {.kind = FF_ASSET_ENVIRONMENT, .textures = {textures, FF_COUNT(textures)}};
    return ff_environment_bake(&panorama, arena, textures, error) &&
           ff_pack_write(&pack, descriptor, error);
}

int main(int count, char **arguments) {
    if (count != 2) {
        fputs("usage: bake-studio PACK\n", stderr);
        return 2;
    }
    int descriptor = open(arguments[1], O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
    if (descriptor < 0) {
        perror(arguments[1]);
        return 1;
    }
    ff_arena arena = {0};
    ff_error error;
    bool done = write_studio(descriptor, &arena, &error);
    ff_arena_free(&arena);
    close(descriptor);
    if (!done) {
        fprintf(stderr, "bake-studio: %s\n", error.detail);
        unlink(arguments[1]);
    }
    return done ? 0 : 1;
}

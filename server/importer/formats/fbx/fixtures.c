// Cameras and lights.
#include "server/importer/formats/fbx/readers.h"

// The values of ApertureMode, GateFit, LightType and DecayType.
enum { BOTH_ANGLES, HORIZONTAL_ANGLE, VERTICAL_ANGLE, FOCAL_LENGTH };
enum { FIT_HORIZONTALLY = 2 };
enum { POINT, DIRECTIONAL, SPOT };
enum { NO_DECAY, LINEAR_DECAY };

static double half_tangent(const ff_fbx_object *camera, const char *name, double degrees) {
    return tan(ff_radians(ff_fbx_scalar(camera, name, degrees)) / 2);
}

// The fallbacks are the format's defaults. Film is measured in inches, and a lens in millimetres.
bool ff_fbx_add_camera(ff_fbx *file, const ff_fbx_model *model, const ff_fbx_object *camera) {
    const double inch = 25.4;
    const double zoom_size = file->from_blender ? 1 : 30 * file->unit;
    double film_width = ff_fbx_scalar(camera, "FilmWidth", 0.816);
    double film_height = ff_fbx_scalar(camera, "FilmHeight", 0.612);
    double aspect = ff_fbx_scalar(camera, "AspectWidth", film_width) /
                    ff_fbx_scalar(camera, "AspectHeight", film_height);
    bool by_width = ff_fbx_scalar(camera, "GateFit", 0) == FIT_HORIZONTALLY;
    double mode = ff_fbx_scalar(camera, "ApertureMode", VERTICAL_ANGLE);
    double tangent = half_tangent(camera, "FieldOfView", 25.115);
    if (mode == BOTH_ANGLES) {
        tangent = half_tangent(camera, "FieldOfViewY", 40);
    } else if (mode == HORIZONTAL_ANGLE) {
        tangent /= aspect;
    } else if (mode == FOCAL_LENGTH) {
        tangent = inch * (by_width ? film_width / aspect : film_height) / 2 /
                  ff_fbx_scalar(camera, "FocalLength", 34.893);
    }
    return ff_builder_add_camera(
        &file->builder, model->node,
        (ff_model_camera){.orthographic = ff_fbx_scalar(camera, "CameraProjectionType", 0) == 1,
                          .fov_y = 2 * atan(tangent) / ff_radians(1),
                          .view_height = zoom_size * ff_fbx_scalar(camera, "OrthoZoom", 1) /
                                         (by_width ? aspect : 1),
                          .near = file->unit * ff_fbx_scalar(camera, "NearPlane", 0),
                          .far = file->unit * ff_fbx_scalar(camera, "FarPlane", 0)});
}

bool ff_fbx_add_light(ff_fbx *file, const ff_fbx_model *model, const ff_fbx_object *light) {
    if (ff_fbx_scalar(light, "CastLight", 1) == 0) {
        return true;
    }
    double type = ff_fbx_scalar(light, "LightType", POINT);
    if (type > SPOT) {
        ff_import_warn(file->import,
                       "the light \"%s\" has an area or a volume, and shines as a point",
                       model->name);
    }
    ff_lamp lamp = {.type = type == DIRECTIONAL ? FF_LIGHT_DIRECTIONAL
                            : type == SPOT      ? FF_LIGHT_SPOT
                                                : FF_LIGHT_POINT,
                    .color = ff_scale(ff_fbx_vector(light, "Color", 1),
                                      ff_fbx_scalar(light, "Intensity", 100) / 100),
                    .in_watts = ff_names_modern_blender(ff_fbx_child_text(
                        ff_fbx_child(file->root, "FBXHeaderExtension"), "Creator")),
                    .inner_angle = ff_fbx_scalar(light, "InnerAngle", 0) / 2,
                    .outer_angle = ff_fbx_scalar(light, "OuterAngle", 45) / 2};
    // It has its full strength up to about DecayStart, or else at one unit.
    double decay = ff_fbx_scalar(light, "DecayType", NO_DECAY);
    int power = decay == NO_DECAY ? 0 : decay == LINEAR_DECAY ? 1 : 2;
    double start = ff_fbx_scalar(light, "DecayStart", 0);
    lamp.falloff[0] = start > 0;
    lamp.falloff[power] = pow(file->unit * (start > 0 ? start : 1), -power);
    return ff_builder_add_lamp(&file->builder, model->node, model->name, lamp);
}

// Cameras and lights. Both face along their node's -Z, as ours do.
#include "server/importer/formats/collada/readers.h"

static double number(const ff_xml *owner, const char *name, double fallback) {
    return ff_xml_number(ff_xml_text(ff_xml_child(owner, name)), fallback);
}

// A lens gives its height, or its width with the ratio between them.
bool ff_collada_add_camera(ff_collada *file, const ff_xml *camera, uint32_t node) {
    const ff_xml *flat = ff_xml_find(camera, "orthographic");
    const ff_xml *lens = flat ? flat : ff_xml_find(camera, "perspective");
    double aspect = number(lens, "aspect_ratio", 1);
    double half_width = tan(ff_radians(number(lens, "xfov", 0)) / 2);
    return ff_builder_add_camera(
        &file->builder, node,
        (ff_model_camera){
            .orthographic = flat != NULL,
            .fov_y = number(lens, "yfov", 2 * atan(half_width / aspect) / ff_radians(1)),
            .view_height = 2 * file->unit * number(lens, "ymag", number(lens, "xmag", 0) / aspect),
            .near = file->unit * number(lens, "znear", 0),
            .far = file->unit * number(lens, "zfar", 0)});
}

bool ff_collada_add_light(ff_collada *file, const ff_xml *light, uint32_t node) {
    const char *name = ff_xml_attribute(light, "id");
    const ff_xml *kind = ff_xml_child(ff_xml_child(light, "technique_common"), NULL);
    const ff_xml *tool = ff_xml_find(ff_xml_child(file->root, "asset"), "authoring_tool");
    ff_lamp lamp = {
        .type = ff_xml_is(kind, "spot")    ? FF_LIGHT_SPOT
                : ff_xml_is(kind, "point") ? FF_LIGHT_POINT
                                           : FF_LIGHT_DIRECTIONAL,
        .falloff = {number(kind, "constant_attenuation", 1),
                    number(kind, "linear_attenuation", 0) / file->unit,
                    number(kind, "quadratic_attenuation", 0) / (file->unit * file->unit)},
        .in_watts = ff_names_modern_blender(ff_scan_text(ff_xml_text(tool))),
        .outer_angle = number(kind, "falloff_angle", 180) / 2};
    lamp.inner_angle = lamp.outer_angle / (1 + number(kind, "falloff_exponent", 0));
    ff_xml_numbers(ff_xml_text(ff_xml_child(kind, "color")), lamp.color.at, 3);
    if (ff_length(lamp.color) == 0) {
        return true;
    }
    if (ff_xml_is(kind, "ambient")) {
        ff_import_warn(file->import,
                       "the ambient light \"%s\" is left out: give the scene an environment", name);
        return true;
    }
    if (file->import->nodes.items[node].light != FF_NO_INDEX) {
        node = ff_builder_add_node(&file->builder, "", node, &FF_IDENTITY);
    }
    return node != FF_NO_INDEX && ff_builder_add_lamp(&file->builder, node, name, lamp);
}

// The fields of cameras and effects.
#include "tests/unit/document/documents.h"

START_TEST(a_view_has_the_defaults) {
    ff_view *view = view_of("'camera':{}");
    const ff_camera *camera = &view->camera;
    ck_assert(camera->width == 640 && camera->height == 480);
    ck_assert(!camera->near.given && !camera->far.given && !camera->aspect.given);
    ck_assert(camera->type == FF_LENS_PERSPECTIVE && camera->focal == FF_FOCAL_FOV_Y);
    ck_assert(camera->fov_y == 45 && camera->lens_given && camera->pose == FF_POSE_ORBIT);
    ck_assert(camera->orbit.azimuth == 45 && camera->orbit.elevation == 25);
    ck_assert(!camera->orbit.distance.given && !camera->orbit.target.given);
    ck_assert(camera->viewport.width == 640 && camera->viewport.height == 480);
    assert_floats(camera->crop, 0, 0, 1, 1);

    const ff_effects *effects = &view->effects;
    ck_assert(effects->background.kind == FF_BACKGROUND_TRANSPARENT && effects->exposure == 1);
    ck_assert(effects->tone_map == FF_TONE_NEUTRAL && effects->antialias == FF_ANTIALIAS_FAST);
    ck_assert(effects->solid_alpha == 0.5F && !effects->best && !effects->bloom.enabled);
    ck_assert(!effects->ambient_occlusion.enabled && !effects->outline.enabled);
    ck_assert(!effects->wireframe.enabled && !effects->ground_shadow.enabled);
    ck_assert(view->outputs == FF_BIT(FF_OUTPUT_COLOR) && !view->annotations.enabled);
    free(view);
}
END_TEST

START_TEST(a_lens_follows_from_its_fields_and_displaces_the_requests) {
    static const struct {
        const char *shared, *own;
        ff_lens_type type;
        ff_focal_form focal;
    } rows[] = {
        {"'fov_y':60", "'fov_x':70", FF_LENS_PERSPECTIVE, FF_FOCAL_FOV_X},
        {"'fov_x':60", INTRINSICS, FF_LENS_PERSPECTIVE, FF_FOCAL_INTRINSICS},
        {INTRINSICS, "'intrinsics':{'fx':1}", FF_LENS_PERSPECTIVE, FF_FOCAL_INTRINSICS},
        {INTRINSICS, "'intrinsics':null", FF_LENS_PERSPECTIVE, FF_FOCAL_FOV_Y},
        {INTRINSICS ",'distortion':[1,0,0,0]", "'type':'fisheye'", FF_LENS_FISHEYE,
         FF_FOCAL_INTRINSICS},
        {"'type':'fisheye','xi':0," INTRINSICS, "'fov_y':9", FF_LENS_PERSPECTIVE, FF_FOCAL_FOV_Y},
        {"'fov_y':60", "'type':'orthographic','near':0", FF_LENS_ORTHOGRAPHIC, FF_FOCAL_FOV_Y},
        {"'type':'perspective'", "'view_height':2", FF_LENS_ORTHOGRAPHIC, FF_FOCAL_FOV_Y},
        {"'view_height':2", "'type':'equirectangular'", FF_LENS_EQUIRECTANGULAR, FF_FOCAL_FOV_Y},
    };
    ff_arena arena = {0};
    for (size_t at = 0; at < FF_COUNT(rows); at++) {
        ff_view *view = view_of(ff_arena_printf(&arena, "'camera':{%s},'views':[{'camera':{%s}}]",
                                                rows[at].shared, rows[at].own));
        ck_assert(view->camera.type == rows[at].type && view->camera.focal == rows[at].focal);
        free(view);
    }
    ff_arena_free(&arena);
}
END_TEST

START_TEST(any_pose_displaces_any_other) {
    static const char *const poses[] = {
        [FF_POSE_ORBIT] = "'orbit':{'azimuth':10}",
        [FF_POSE_LOOK_AT] = "'eye':[0,1,0],'target':[0,0,0],'up':[0,1,0]",
        [FF_POSE_CAMERA_TO_WORLD] = ("'axes':'opencv','camera_to_world':" IDENTITY),
        [FF_POSE_WORLD_TO_CAMERA] = ("'axes':'opengl','world_to_camera':" IDENTITY),
        [FF_POSE_NODE] = "'node':'robot','part':'arm'",
    };
    ff_arena arena = {0};
    for (size_t shared = 0; shared < FF_COUNT(poses); shared++) {
        for (size_t own = 0; own < FF_COUNT(poses); own++) {
            ff_view *view =
                view_of(ff_arena_printf(&arena, "'camera':{'width':9,%s},'views':[{'camera':{%s}}]",
                                        poses[shared], poses[own]));
            ck_assert(view->camera.pose == own && view->camera.width == 9);
            ck_assert(view->camera.lens_given == (own != FF_POSE_NODE));
            free(view);
        }
    }
    ff_arena_free(&arena);
}
END_TEST

START_TEST(a_cameras_fields_arrive) {
    ff_view *view = view_of(
        "'camera':{" INTRINSICS ",'distortion':[1,2,3,4,5],'near':0.5,'far':9,'axes':'opengl',"
        "'camera_to_world':[[0,-1,0,5000000.001],[1,0,0,2],[0,0,1,3],[0,0,0,1]],'aspect':2,"
        "'viewport':[40,80,600,400],'crop':[0.5,0,1,0.25],'desktop_offset':[1920,-5]},"
        "'views':[{'insets':[{'viewport':[1,2,3,4],'node':'box','axes':'opencv'}]}]");
    const ff_camera *camera = &view->camera;
    const ff_intrinsics *lens = &camera->intrinsics;
    ck_assert(lens->fx == 5 && lens->fy == 6 && lens->cx == 7 && lens->cy == 8);
    ck_assert(camera->near.value == 0.5 && camera->far.value == 9 && camera->aspect.value == 2);
    ck_assert(camera->axes == FF_AXES_OPENGL && camera->viewport.y == 80);
    assert_floats(camera->distortion, 1, 2, 3, 4, 5);
    assert_floats(camera->matrix.rows[0], 0, -1, 0, 5000000.001);
    assert_floats(camera->crop, 0.5, 0, 1, 0.25);
    assert_floats(camera->desktop_offset, 1920, -5);
    const ff_camera *inset = view->insets.items;
    ck_assert(view->insets.count == 1 && inset->width == 640 && inset->viewport.height == 4);
    ck_assert_str_eq(inset->node, "box");
    free(view);
}
END_TEST

START_TEST(a_wrong_camera_is_refused) {
    static const refusal rows[] = {
        {"'widht':64", FF_ERR_UNKNOWN_FIELD, "/widht", "'width'"},
        {"'fov':64", FF_ERR_UNKNOWN_FIELD, "/fov", "is 'fov_y'"},
        {"'width':0", FF_ERR_INVALID_VALUE, "/width", "from 1"},
        {"'height':'480'", FF_ERR_INVALID_VALUE, "/height", "whole number"},
        {"'fov_y':180", FF_ERR_INVALID_VALUE, "/fov_y", "below 180"},
        {"'fov_x':0", FF_ERR_INVALID_VALUE, "/fov_x", "above 0"},
        {"'fov_y':9,'fov_x':9", FF_ERR_INVALID_VALUE, "/fov_x", "alternatives"},
        {"'type':'orthographic','fov_y':9", FF_ERR_INVALID_VALUE, "/fov_y", "'orthographic'"},
        {"'distortion':[0,0,0,0],'type':'fisheye'", FF_ERR_INVALID_VALUE, "/type", "'distortion'"},
        {"'type':'fisheye'", FF_ERR_MISSING_FIELD, "/intrinsics", "fisheye"},
        {"'intrinsics':{'fx':1,'fy':1,'cx':0}", FF_ERR_MISSING_FIELD, "/intrinsics/cy", "cy"},
        {"'distortion':[0,0,0]", FF_ERR_INVALID_VALUE, "/distortion", "4, 5, 8, 12 or 14"},
        {"'near':0", FF_ERR_INVALID_VALUE, "/near", "above 0"},
        {"'near':2,'far':2", FF_ERR_INVALID_VALUE, "/far", "'near'"},
        {"'eye':[1,2,3]", FF_ERR_MISSING_FIELD, "/target", "'eye'"},
        {"'eye':[1,2,3],'target':[1,2,3]", FF_ERR_INVALID_VALUE, "/target", "same point"},
        {"'eye':[1,2,3],'orbit':{}", FF_ERR_INVALID_VALUE, "/orbit", "alternatives"},
        {"'orbit':{'distance':0}", FF_ERR_INVALID_VALUE, "/orbit/distance", "above 0"},
        {"'camera_to_world':" IDENTITY, FF_ERR_MISSING_FIELD, "/axes", "'opencv', 'opengl' or"},
        {"'world_to_camera':[[1,0,0,0],[1,0,0,0],[0,0,1,0],[0,0,0,1]]", FF_ERR_INVALID_VALUE,
         "/world_to_camera", "singular"},
        {"'camera_to_world':[[1,0,0,0],[0,-1,0,0],[0,0,1,0],[0,0,0,1]]", FF_ERR_INVALID_VALUE,
         "/camera_to_world", "left-handed"},
        {"'node':'box'", FF_ERR_MISSING_FIELD, "/axes", "node"},
        {"'node':'bxo','axes':'opencv'", FF_ERR_UNKNOWN_REFERENCE, "/node", "is 'box'"},
        {"'node':'box','part':'arm'", FF_ERR_UNKNOWN_REFERENCE, "/part", "no model"},
        {"'node':'robot','part':'lag'", FF_ERR_UNKNOWN_REFERENCE, "/part", "is 'leg'"},
        {"'viewport':[1,0,640,480]", FF_ERR_INVALID_VALUE, "/viewport", "640x480"},
        {"'viewport':[0,0,0,1]", FF_ERR_INVALID_VALUE, "/viewport", "empty"},
        {"'crop':[0.5,0,0.5,1]", FF_ERR_INVALID_VALUE, "/crop", "x0 < x1"},
        {"'width':16385,'height':1", FF_ERR_OVER_LIMIT, "/width", "16384"},
        {"'width':8192,'height':8193", FF_ERR_OVER_LIMIT, "/height", "67108864"},
    };
    for (size_t at = 0; at < FF_COUNT(rows); at++) {
        assert_request_refused("{'scene':'hall','camera':{%s}}", "/camera", &rows[at]);
        assert_request_refused("{'scene':'hall','views':[{},{'camera':{%s}}]}", "/views/1/camera",
                               &rows[at]);
    }
    free(view_of("'camera':{'width':16384,'height':4096}"));
}
END_TEST

START_TEST(an_effect_is_true_false_or_its_settings) {
    ff_view *view = view_of(
        "'effects':{'bloom':true,'outline':{},'wireframe':{'width':2},'ground_shadow':true,"
        "'ambient_occlusion':{'radius':3},'exposure':2,'tone_map':'aces','antialias':'high'},"
        "'views':[{'effects':{'ground_shadow':false,'wireframe':{'color':[1,0,0]}}}]");
    const ff_effects *effects = &view->effects;
    const ff_outline *outline = &effects->outline;
    ck_assert(effects->bloom.enabled && effects->bloom.threshold == 1);
    ck_assert(outline->enabled && outline->width == 1 && outline->depth_threshold == 0.3F);
    ck_assert(outline->depth_sensitivity == 0 && outline->normal_threshold == 0.35F);
    ck_assert_float_eq(outline->softness, 0.15F);
    assert_floats(outline->color, 0.05, 0.04, 0.07, 1);
    ck_assert(effects->wireframe.enabled && effects->wireframe.width == 2);
    ck_assert(effects->wireframe.color.given && !effects->ground_shadow.enabled);
    ck_assert(effects->ambient_occlusion.enabled && effects->ambient_occlusion.radius.value == 3);
    ck_assert(effects->exposure == 2 && effects->tone_map == FF_TONE_ACES);
    ck_assert_int_eq(effects->antialias, FF_ANTIALIAS_HIGH);
    free(view);
}
END_TEST

START_TEST(a_background_is_a_word_a_colour_or_an_image) {
    static const char *const rows[] = {
        [FF_BACKGROUND_TRANSPARENT] = "'effects':{'background':'transparent'}",
        [FF_BACKGROUND_COLOR] = "'effects':{'background':'#ff0000'}",
        [FF_BACKGROUND_ENVIRONMENT] = "'effects':{'background':'environment'}",
        [FF_BACKGROUND_IMAGE] = ("'effects':{'background':{'image':'" IMAGE_ID "'}}"),
    };
    for (size_t kind = 0; kind < FF_COUNT(rows); kind++) {
        ff_view *view = view_of(rows[kind]);
        const ff_background *background = &view->effects.background;
        ck_assert_int_eq(background->kind, kind);
        ck_assert_float_eq(background->color[0], kind == FF_BACKGROUND_COLOR);
        ck_assert_pstr_eq(background->image, kind == FF_BACKGROUND_IMAGE ? IMAGE_ID : NULL);
        free(view);
    }
}
END_TEST

START_TEST(a_wrong_effect_is_refused) {
    static const refusal rows[] = {
        {"'tonemap':'aces'", FF_ERR_UNKNOWN_FIELD, "/tonemap", "'tone_map'"},
        {"'antialias':true", FF_ERR_INVALID_VALUE, "/antialias", "'none', 'fast', 'high', 'best'"},
        {"'background':'white'", FF_ERR_INVALID_VALUE, "/background", "'environment' or a colour"},
        {"'background':{}", FF_ERR_MISSING_FIELD, "/background/image", "required"},
        {"'background':{'image':'" UNKNOWN_ID "'}", FF_ERR_UNKNOWN_REFERENCE, "/background/image",
         "upload"},
        {"'bloom':1", FF_ERR_INVALID_VALUE, "/bloom", "true or false or an object"},
        {"'outline':{'width':0.4}", FF_ERR_INVALID_VALUE, "/outline/width", "0.5"},
    };
    for (size_t at = 0; at < FF_COUNT(rows); at++) {
        assert_request_refused("{'scene':'hall','effects':{%s}}", "/effects", &rows[at]);
    }
}
END_TEST

void ff_test_cameras(TCase *tests) {
    tcase_add_checked_fixture(tests, reset_limits, NULL);
    tcase_add_test(tests, a_view_has_the_defaults);
    tcase_add_test(tests, a_lens_follows_from_its_fields_and_displaces_the_requests);
    tcase_add_test(tests, any_pose_displaces_any_other);
    tcase_add_test(tests, a_cameras_fields_arrive);
    tcase_add_test(tests, a_wrong_camera_is_refused);
    tcase_add_test(tests, an_effect_is_true_false_or_its_settings);
    tcase_add_test(tests, a_background_is_a_word_a_colour_or_an_image);
    tcase_add_test(tests, a_wrong_effect_is_refused);
}

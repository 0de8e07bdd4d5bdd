#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

#include "protocol/pack.h"
#include "tests/unit/unit.h"

static const float corners[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
static ff_arena arena;
static ff_error error;
static ff_texture texture;
static ff_material material;
static ff_mesh mesh;
static ff_model_node node;
static ff_channel channel;
static ff_property_channel property;
static ff_pack sample;

// One of everything: a skinned, morphed, textured and animated triangle.
static void make_sample(void) {
    static const uint8_t texels[16] = {1, 2, 3, 4};
    static const uint32_t indices[] = {0, 1, 2};
    static const uint16_t joints[12];
    static const float weights[12] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    static const ff_morph_target target = {corners};
    static const ff_affine bind;
    static const ff_skin skin = {{indices, 1}, {&bind, 1}};
    static const ff_animation animation = {"wave", {&channel, 1}, {&property, 1}};
    static const ff_model_light light = {FF_LIGHT_SPOT, .outer_angle = 30};
    static const ff_model_camera camera = {.fov_y = 50};
    static const char *const names[] = {"crème"};
    texture = (ff_texture){FF_TEXELS_SRGBA8, 2, 2, .levels = {texels}};
    material = (ff_material){"paint", FF_DEFAULT_SURFACE, {[FF_MAP_NORMAL] = {&texture}}};
    mesh = (ff_mesh){FF_TRIANGLES,
                     3,
                     3,
                     .indices = indices,
                     .positions = corners,
                     .influences = 4,
                     .joints = joints,
                     .weights = weights,
                     .targets = {&target, 1}};
    node = (ff_model_node){"flag", FF_NO_INDEX, .mesh_count = 1, .weights = {weights, 1}};
    channel = (ff_channel){.times = {corners + 2, 2}, .values = {corners, 6}};
    property = (ff_property_channel){.place = offsetof(ff_surface, emissive), .keys = channel};
    sample = (ff_pack){FF_ASSET_MODEL,
                       {&texture, 1},
                       {&material, 1},
                       {&mesh, 1},
                       {&node, 1},
                       {&skin, 1},
                       .animations = {&animation, 1},
                       {&light, 1},
                       {&camera, 1},
                       {names, 1},
                       {names, 1}};
    ck_assert(ff_texture_prepare(&texture, &arena, &error) &&
              ff_texture_add_coverage(&texture, &arena, &error) &&
              ff_mesh_prepare(&mesh, &arena, &error));
}

static void release(void) {
    ff_arena_free(&arena);
}

static ff_bytes written(const ff_pack *pack) {
    int file = memfd_create("pack", MFD_CLOEXEC);
    ff_assert_ok(ff_pack_write(pack, file, &error), error);
    size_t size = (size_t)lseek(file, 0, SEEK_END);
    uint8_t *bytes = FF_NEW(&arena, uint8_t, size);
    ck_assert_int_eq(pread(file, bytes, size, 0), size);
    close(file);
    return (ff_bytes){bytes, size};
}

START_TEST(a_pack_comes_back_as_it_was_written) {
    ff_bytes file = written(&sample);
    ff_pack pack;
    ff_assert_ok(ff_pack_open(file, &arena, &pack, &error), error);
    const ff_mesh *opened = pack.meshes.items;
    ck_assert_mem_eq(opened->positions, corners, sizeof corners);
    ck_assert_ptr_eq(opened->targets.items->positions, opened->positions);
    ck_assert_ptr_null(opened->normals);
    ck_assert_ptr_eq(pack.materials.items->maps[FF_MAP_NORMAL].texture, pack.textures.items);
    for (size_t at = 0; at < 4; at++) {
        ck_assert_mem_eq(ff_texel_at(pack.textures.items, 0, at % 2, at / 2),
                         ff_texel_at(&texture, 0, at % 2, at / 2), 4);
    }
    ck_assert_mem_eq(pack.textures.items->levels[1], texture.levels[1], 4);
    ck_assert_mem_eq(pack.textures.items->for_coverage->levels[1], ((uint8_t[]){1, 2, 3, 1}), 4);
    ck_assert_str_eq(pack.variants.items[0], "crème");
    ck_assert_float_eq(pack.animations.items->channels.items->times.items[1], 1);
    ck_assert_float_eq(pack.lights.items->outer_angle, 30);
    ck_assert_double_eq(pack.cameras.items->fov_y, 50);
    ff_bytes again = written(&pack);
    ck_assert_uint_eq(again.size, file.size);
    ck_assert_mem_eq(again.data, file.data, file.size);
}
END_TEST

// Opens a copy of the first `size` bytes with one byte changed, and writes what it accepts.
static bool opens(ff_bytes file, size_t size, size_t place, uint8_t change, bool sealed) {
    uint8_t *copy = memcpy(malloc(size), file.data, size);
    copy[place] ^= change;
    if (sealed) {
        uint64_t checksum = XXH3_64bits(copy, size - sizeof checksum);
        memcpy(copy + size - sizeof checksum, &checksum, sizeof checksum);
    }
    ff_pack pack;
    bool opened = ff_pack_open((ff_bytes){copy, size}, &arena, &pack, &error);
    if (opened) {
        written(&pack);
    }
    free(copy);
    return opened;
}

START_TEST(any_cut_or_changed_byte_is_noticed) {
    ff_bytes file = written(&sample);
    size_t accepted = 0;
    for (size_t at = 1; at < file.size; at++) {
        accepted += opens(file, at, 0, 0, false) + opens(file, file.size, at, 1, false);
    }
    ck_assert_uint_eq(accepted, 0);
}
END_TEST

// An importer that a file has taken over can write a true checksum. The sanitizers judge this one.
START_TEST(a_forged_pack_is_refused_or_harmless) {
    ff_bytes file = written(&sample);
    size_t accepted = 0;
    for (size_t at = 0; at < file.size; at++) {
        accepted += opens(file, file.size, at, 1, true) + opens(file, file.size, at, 0xF0, true);
    }
    ck_assert(accepted > 0 && accepted < 2 * file.size);
}
END_TEST

static void assert_wrong(const char *what) {
    int file = memfd_create("pack", MFD_CLOEXEC);
    ck_assert(!ff_pack_write(&sample, file, &error));
    ck_assert_msg(strstr(error.detail, what), "%s", error.detail);
    close(file);
    make_sample();
}

START_TEST(indices_and_counts_are_checked) {
    mesh.vertex_count = 2;
    assert_wrong("vertex index");
    mesh.material = 1;
    assert_wrong("material index");
    mesh.clusters.count = 0;
    assert_wrong("cluster count");
    mesh.joints = (const uint16_t[12]){1};
    assert_wrong("joint");
    node.parent = 0;
    assert_wrong("parent");
    node.mesh_count = 2;
    assert_wrong("node content");
    node.weights.count = 0;
    assert_wrong("weight count");
    node.position.x = NAN;
    assert_wrong("number");
    channel.values.count = 4;
    assert_wrong("key count");
    property.place = offsetof(ff_surface, model);
    assert_wrong("animated property");
    property.owner = 1;
    assert_wrong("animated property");
    texture.level_count = 3;
    assert_wrong("level count");
    texture.height = 1;
    assert_wrong("texture for coverage");
}
END_TEST

START_TEST(a_full_disk_is_told_apart) {
    int full = open("/dev/full", O_WRONLY | O_CLOEXEC);
    ck_assert(!ff_pack_write(&sample, full, &error));
    ck_assert_int_eq(error.code, FF_ERR_DISK_FULL);
    close(full);
}
END_TEST

void ff_test_file(TCase *tests) {
    tcase_add_checked_fixture(tests, make_sample, release);
    tcase_add_test(tests, a_pack_comes_back_as_it_was_written);
    tcase_add_test(tests, any_cut_or_changed_byte_is_noticed);
    tcase_add_test(tests, a_forged_pack_is_refused_or_harmless);
    tcase_add_test(tests, indices_and_counts_are_checked);
    tcase_add_test(tests, a_full_disk_is_told_apart);
}

#include "tests/fuzz/import_once.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "protocol/base/utf8.h"
#include "protocol/json/parse.h"
#include "server/importer/jobs.h"

static void require(bool holds, const char *what, const ff_error *error) {
    if (!holds) {
        fprintf(stderr, "%s: %s\n", what, error->detail);
        abort();
    }
}

static void check_product(int product, ff_bytes report, ff_buffer *copy) {
    ff_error error = {0};
    size_t size = (size_t)lseek(product, 0, SEEK_END);
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, product, 0);
    require(bytes != MAP_FAILED, "there is no pack", &error);
    ff_arena arena = {0};
    ff_pack pack;
    require(ff_pack_open((ff_bytes){bytes, size}, &arena, &pack, &error), "a bad pack", &error);
    ff_arena_free(&arena);
    if (copy) {
        ff_buffer_append(copy, bytes, size);
    }
    munmap(bytes, size);
    cJSON *description = ff_json_parse(report, NULL, &error);
    require(description != NULL, "a bad description", &error);
    cJSON_Delete(description);
}

static void check_refusal(const ff_error *error) {
    size_t length = strlen(error->detail);
    require(length && ff_utf8_valid_prefix(error->detail, length) == length, "no message", error);
    require(error->code == FF_ERR_BAD_ASSET || error->code == FF_ERR_UNSUPPORTED ||
                error->code == FF_ERR_OVER_LIMIT,
            "the wrong kind of error", error);
    require(strstr(error->detail, "the pack has a wrong") != error->detail,
            "a reader let a fault by", error);
}

static void run(ff_bytes file, const char *name, ff_buffer *pack) {
    ff_import_job job = {FF_IMPORT_ASSET, FF_DEFAULT_LIMITS};
    job.limits.unpacked_bytes = 16 << 20;
    job.limits.image_pixels = 1 << 18;
    job.limits.triangles = 20000;
    snprintf(job.name, sizeof job.name, "%s", name);
    int product = memfd_create("pack", MFD_CLOEXEC);
    ff_error error = {0};
    ff_buffer report = {0};
    ff_import import;
    ff_import_init(&import, &job, file, &error);
    if (ff_run_job(&import, "", product, &report)) {
        check_product(product, ff_buffer_bytes(&report), pack);
    } else {
        require(!pack, name, &error);
        check_refusal(&error);
    }
    ff_import_release(&import);
    ff_buffer_free(&report);
    close(product);
}

void ff_import_once(const uint8_t *data, size_t size, const char *name) {
    run((ff_bytes){data, size}, name, NULL);
}

void ff_import_to_pack(ff_bytes file, const char *name, ff_buffer *pack) {
    run(file, name, pack);
}

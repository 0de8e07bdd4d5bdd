#include "server/queue/lent_memory.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statfs.h>

#include "server/system/io.h"

// A worker maps all of it, and must find the addresses for that.
static const uint64_t LARGEST_FILE = 1ULL << 40;

// Huge pages can run out, and the worker that then touches one is killed.
static bool has_ordinary_pages(int descriptor) {
    struct statfs system;
    return fstatfs(descriptor, &system) == 0 && system.f_type == TMPFS_MAGIC;
}

bool ff_lent_memory_check(const ff_lent_memory *memory, ff_error *error) {
    enum { SEALS = F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL };
    struct stat facts;
    int seals = fcntl(memory->descriptor, F_GET_SEALS);
    if (seals < 0 || (seals & SEALS) != SEALS || fstat(memory->descriptor, &facts) != 0) {
        return ff_fail(error, FF_ERR_BAD_REQUEST,
                       "lent memory must be a memfd with the seals SHRINK, GROW and SEAL");
    }
    uint64_t size = (uint64_t)facts.st_size;
    if (size > LARGEST_FILE || !has_ordinary_pages(memory->descriptor)) {
        return ff_fail(error, FF_ERR_BAD_REQUEST,
                       "lent memory must be a memfd of at most 1 TiB, without MFD_HUGETLB");
    }
    if (memory->offset % FF_PLANE_ALIGNMENT != 0 || memory->size == 0 || memory->size > size ||
        memory->offset > size - memory->size) {
        return ff_fail(error, FF_ERR_BAD_REQUEST,
                       "lent memory must begin at a multiple of %d, and lie within its %ju bytes",
                       FF_PLANE_ALIGNMENT, (uintmax_t)size);
    }
    void *trial = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, memory->descriptor, 0);
    return (trial != MAP_FAILED && munmap(trial, size) == 0) ||
           ff_fail(error, FF_ERR_BAD_REQUEST, "the lent memory cannot be mapped for writing");
}

static bool take(ff_lent_memory *rest, uint64_t size) {
    if (size > rest->size) {
        return false;
    }
    rest->offset += size;
    rest->size -= size;
    return true;
}

// Each output of each of a row's views gets one stack, with a plane for every row.
static bool lay_out_stacks(ff_lent_layout *layout, const ff_request *request, bool *fits) {
    layout->stacks = calloc(request->row_views, sizeof *layout->stacks);
    for (size_t index = 0; layout->stacks && index < request->row_views; index++) {
        ff_view *view = ff_request_view(request, index, &(ff_error){0});
        if (!view) {
            return false;
        }
        ff_plane_layout planes = ff_lay_out_planes(view);
        free(view);
        for (ff_output output = 0; output < FF_OUTPUT_COUNT; output++) {
            layout->stacks[index].offsets[output] = layout->rest.offset;
            *fits &=
                take(&layout->rest, ff_align_plane(planes.sizes[output] * request->table->rows));
        }
    }
    return layout->stacks != NULL;
}

bool ff_lent_layout_open(ff_lent_layout *layout, const ff_lent_memory *memory,
                         const ff_request *request) {
    *layout = (ff_lent_layout){*memory};
    bool is_useful = memory->size > 0 && ff_request_is_raw(request);
    if (is_useful && request->table && !lay_out_stacks(layout, request, &is_useful)) {
        return false;
    }
    if (is_useful) {
        layout->rest.descriptor = fcntl(memory->descriptor, F_DUPFD_CLOEXEC, 0);
        layout->is_open = layout->rest.descriptor >= 0;
    }
    return layout->is_open == is_useful;
}

void ff_lent_layout_close(ff_lent_layout *layout) {
    if (layout->is_open) {
        ff_close(&layout->rest.descriptor);
    }
    free(layout->stacks);
    *layout = (ff_lent_layout){0};
}

ff_plane_places ff_lent_layout_place(ff_lent_layout *layout, const ff_request *request,
                                     size_t index, const ff_plane_layout *planes) {
    ff_plane_places places = {0};
    if (layout->is_open && request->table) {
        places = layout->stacks[index % request->row_views];
        places.is_lent = true;
        for (ff_output output = 0; output < FF_OUTPUT_COUNT; output++) {
            places.offsets[output] += index / request->row_views * planes->sizes[output];
        }
    } else if (layout->is_open) {
        places = ff_place_planes(planes, layout->rest.offset);
        places.is_lent = take(&layout->rest, planes->size);
    }
    return places;
}

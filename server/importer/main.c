// farframe-importer: reads one upload for the daemon, confined. See server/import_job.h.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/importer/confine.h"
#include "server/importer/jobs.h"

enum { EXIT_USAGE = 2 };

static bool read_job(ff_import_job *job, ff_buffer *text, ff_error *error) {
    if (fread(job, sizeof *job, 1, stdin) != 1) {
        return ff_fail(error, FF_ERR_INTERNAL, "the importer got no job");
    }
    job->name[sizeof job->name - 1] = '\0';
    job->entry[sizeof job->entry - 1] = '\0';
    char *content = job->text_size ? ff_buffer_extend(text, job->text_size) : NULL;
    return !job->text_size || (content && fread(content, job->text_size, 1, stdin) == 1) ||
           ff_fail(error, FF_ERR_INTERNAL, "the importer got no text");
}

static bool map_upload(ff_bytes *upload, ff_error *error) {
    struct stat facts;
    if (fstat(FF_IMPORT_UPLOAD, &facts) == 0) {
        size_t size = (size_t)facts.st_size;
        const void *data =
            size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, FF_IMPORT_UPLOAD, 0) : "";
        if (data != MAP_FAILED) {
            *upload = (ff_bytes){data, size};
            return true;
        }
    }
    return ff_fail(error, FF_ERR_INTERNAL, "the importer cannot map the upload: %s",
                   strerror(errno));
}

// The system takes the memory back sooner than freeing it would, and the exit handlers of
// libraries and sanitizers need calls that are no longer allowed.
static _Noreturn void leave(int status, const void *output, size_t size) {
    bool sent = fwrite(output, 1, size, stdout) == size && fflush(stdout) == 0;
    _exit(sent ? status : EXIT_FAILURE);
}

int main(int argument_count, char **arguments) {
    if (argument_count > 1 || isatty(STDIN_FILENO)) {
        fprintf(stderr,
                "%s reads uploads for farframed, which starts it. Try: farframe upload FILE\n",
                arguments[0]);
        return EXIT_USAGE;
    }
    ff_error error = {0};
    ff_import_job job;
    ff_buffer text = {0};
    ff_bytes upload;
    if (read_job(&job, &text, &error) && map_upload(&upload, &error) && ff_confine(&job, &error)) {
        ff_import import;
        ff_buffer report = {0};
        ff_import_init(&import, &job, upload, &error);
        if (ff_run_job(&import, text.data ? (const char *)text.data : "", FF_IMPORT_PRODUCT,
                       &report)) {
            ff_bytes json =
                report.size ? ff_buffer_bytes(&report) : (ff_bytes){(const uint8_t *)"{}", 2};
            leave(EXIT_SUCCESS, json.data, json.size);
        }
    }
    leave(FF_IMPORT_REFUSED, &error, sizeof error);
}

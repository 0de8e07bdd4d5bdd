#include "server/store/importer.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "protocol/base/maths.h"
#include "protocol/base/utf8.h"
#include "server/system/io.h"
#include "server/system/log.h"

enum {
    DEFAULT_SECONDS = 300,
    MOST_REPORT_BYTES = 256 << 20,
    MOST_COMPLAINT_BYTES = 8192,
    MOST_VARIABLES = 8,
    READ_STEP = 65536
};
static const double first_nap_seconds = 50e-6;
static const double longest_nap_seconds = 0.1; // between two looks at the flight

typedef enum { RUNNING, EXITED, LATE, ABANDONED, INTERRUPTED, FAILED } child_state;
enum { WATCH_REPORT, WATCH_COMPLAINTS, WATCH_INTERRUPTION, WATCH_COUNT };

typedef struct {
    pid_t pid;
    int status;
    struct pollfd watched[WATCH_COUNT]; // the pipes are -1 once they end
    ff_buffer *report;
    ff_buffer complaints; // the start of its standard error
} child_process;

static uint32_t core_count(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint32_t)CPU_COUNT(&cores) : 1;
}

bool ff_importer_open(ff_importer *importer, const ff_store_desc *desc, ff_error *error) {
    *importer = (ff_importer){
        .limits = desc->limits ? *desc->limits : FF_DEFAULT_LIMITS,
        .seconds = desc->import_seconds ? desc->import_seconds : DEFAULT_SECONDS,
        .interruption = eventfd(0, EFD_CLOEXEC),
    };
    sem_init(&importer->places, 0, desc->importers ? desc->importers : core_count());
    if (importer->interruption < 0) {
        return ff_fail_errno(error, "cannot make an eventfd");
    }
    if (!desc->importer) {
        return ff_find_program("farframe-importer", importer->program, error);
    }
    snprintf(importer->program, sizeof importer->program, "%s", desc->importer);
    return true;
}

void ff_importer_interrupt(ff_importer *importer) {
    eventfd_write(importer->interruption, 1);
}

void ff_importer_close(ff_importer *importer) {
    ff_close(&importer->interruption);
    sem_destroy(&importer->places);
}

// The importer reads files from strangers, so it sees no more of the environment than it needs.
static void choose_variables(const char *chosen[MOST_VARIABLES + 1]) {
    size_t count = 0;
    for (char **variable = environ; *variable && count < MOST_VARIABLES; variable++) {
        if (fnmatch("@(LD_LIBRARY_PATH|*SAN_OPTIONS)=*", *variable, FNM_EXTMATCH) == 0) {
            chosen[count++] = *variable;
        }
    }
    chosen[count] = NULL;
}

// The job goes in a file in memory: unlike a pipe, it never waits for the child to read.
static bool write_job(const ff_importer *importer, const ff_import_run *run, int *input) {
    ff_import_job job = run->job;
    job.limits = importer->limits;
    job.seconds = importer->seconds;
    job.text_size = run->text ? (uint32_t)strlen(run->text) : 0;
    *input = memfd_create("import job", MFD_CLOEXEC);
    return *input >= 0 && ff_write_all(*input, &job, sizeof job) &&
           ff_write_all(*input, run->text, job.text_size) && lseek(*input, 0, SEEK_SET) == 0;
}

static bool start(const ff_importer *importer, const ff_import_run *run, child_process *child,
                  ff_error *error) {
    int input = -1;
    int report[2] = {-1, -1};
    int complaints[2] = {-1, -1};
    bool started = (write_job(importer, run, &input) && pipe2(report, O_CLOEXEC) == 0 &&
                    pipe2(complaints, O_CLOEXEC) == 0) ||
                   ff_fail_errno(error, "cannot start the importer");
    if (started) {
        const char *variables[MOST_VARIABLES + 1];
        choose_variables(variables);
        const int descriptors[] = {
            input, report[1],
            complaints[1], [FF_IMPORT_UPLOAD] = run->upload, [FF_IMPORT_PRODUCT] = run->product};
        ff_spawn_desc desc = {.arguments = (const char *[]){importer->program, NULL},
                              .environment = variables,
                              .descriptors = descriptors,
                              .descriptor_count = FF_COUNT(descriptors)};
        started = ff_spawn(&desc, &child->pid, error);
    }
    ff_close(&input);
    ff_close(&report[1]);
    ff_close(&complaints[1]);
    child->watched[WATCH_REPORT] = (struct pollfd){report[0], POLLIN};
    child->watched[WATCH_COMPLAINTS] = (struct pollfd){complaints[0], POLLIN};
    child->watched[WATCH_INTERRUPTION] = (struct pollfd){importer->interruption, POLLIN};
    return started;
}

static void drain(struct pollfd *pipe_end, ff_buffer *kept, size_t most) {
    if (!pipe_end->revents) {
        return;
    }
    uint8_t bytes[READ_STEP];
    ssize_t count = TEMP_FAILURE_RETRY(read(pipe_end->fd, bytes, sizeof bytes));
    if (count <= 0) {
        ff_close(&pipe_end->fd);
    } else {
        ff_buffer_append(kept, bytes, FF_MIN((size_t)count, most - kept->size));
    }
}

static child_state listen_to(child_process *child, double seconds) {
    struct timespec timeout = {(time_t)seconds, (long)(fmod(seconds, 1) * 1e9)};
    if (ppoll(child->watched, WATCH_COUNT, &timeout, NULL) < 0) {
        return errno == EINTR ? RUNNING : FAILED;
    }
    drain(&child->watched[WATCH_REPORT], child->report, MOST_REPORT_BYTES);
    drain(&child->watched[WATCH_COMPLAINTS], &child->complaints, MOST_COMPLAINT_BYTES);
    return child->watched[WATCH_INTERRUPTION].revents ? INTERRUPTED : RUNNING;
}

// The pipes end a moment before the process does, but one that closes them and goes on must still
// meet its deadline: so that last wait is made of growing naps.
static child_state supervise(child_process *child, uint32_t seconds, const ff_flight *flight) {
    double deadline = ff_monotonic_seconds() + seconds;
    double nap = first_nap_seconds;
    child_state state = RUNNING;
    while (state == RUNNING) {
        double left = deadline - ff_monotonic_seconds();
        bool silent =
            child->watched[WATCH_REPORT].fd < 0 && child->watched[WATCH_COMPLAINTS].fd < 0;
        pid_t reaped = silent ? waitpid(child->pid, &child->status, WNOHANG) : 0;
        if (reaped != 0) {
            return reaped > 0 ? EXITED : FAILED;
        }
        if (left <= 0) {
            state = LATE;
        } else if (ff_flight_is_abandoned(flight)) {
            state = ABANDONED;
        } else {
            state = listen_to(child, FF_MIN(left, silent ? nap : longest_nap_seconds));
        }
        nap = silent ? FF_MIN(2 * nap, longest_nap_seconds) : nap;
    }
    int number = errno;
    child->status = ff_kill_child(child->pid);
    errno = number;
    return state;
}

// Trusts none of the bytes: the file may have taken the importer over.
static bool pass_refusal_on(const ff_buffer *report, ff_error *error) {
    ff_error refusal;
    memcpy(&refusal, report->data, sizeof refusal);
    refusal.detail[sizeof refusal.detail - 1] = '\0';
    bool known = refusal.code > FF_OK && refusal.code < FF_ERROR_COUNT;
    bool fitting = known && ff_code_status(refusal.code) >= ff_code_status(FF_ERR_TOO_LARGE);
    ff_error_set(error, fitting ? refusal.code : FF_ERR_BAD_ASSET, "%s", refusal.detail);
    ff_utf8_repair(error->detail);
    refusal.pointer[sizeof refusal.pointer - 1] = '\0';
    ff_utf8_repair(refusal.pointer);
    memcpy(error->pointer, refusal.pointer, sizeof error->pointer);
    return false;
}

static bool judge(ff_importer *importer, const child_process *child, child_state state,
                  ff_error *error) {
    enum { EXIT_NOT_LOADED = 127 };
    if (state == INTERRUPTED) {
        return ff_fail(error, FF_ERR_BUSY, "the daemon is shutting down");
    }
    if (state == ABANDONED) {
        return ff_fail(error, FF_FLIGHT_ABANDONED, "the client has left");
    }
    if (state == FAILED) {
        return ff_fail_errno(error, "cannot wait for the importer");
    }
    if (child->report->failed) {
        return ff_fail_memory(error);
    }
    int exit_status = state == EXITED && WIFEXITED(child->status) ? WEXITSTATUS(child->status) : -1;
    int signal_number = WIFSIGNALED(child->status) ? WTERMSIG(child->status) : 0;
    if (exit_status == 0) {
        return true;
    }
    if (exit_status == FF_IMPORT_REFUSED && child->report->size == sizeof(ff_error)) {
        return pass_refusal_on(child->report, error);
    }
    char ending[FF_EXIT_TEXT_SIZE];
    ff_exit_text(child->status, ending);
    if (state == LATE || signal_number == SIGXCPU) {
        ff_error_set(error, FF_ERR_DEADLINE, "the file was not imported within %u seconds",
                     importer->seconds);
    } else if (exit_status == EXIT_NOT_LOADED) {
        ff_error_set(error, FF_ERR_INTERNAL, "the importer cannot start: see the daemon's log");
    } else {
        ff_error_set(error, FF_ERR_BAD_ASSET,
                     "the file cannot be read: it ends the importer with %s", ending);
    }
    importer->crashed++;
    ff_log(FF_LOG_WARNING, "an importer failed", FF_LOG_FAILURE(error),
           FF_LOG_TEXT("stderr", (const char *)child->complaints.data));
    return false;
}

bool ff_importer_run(ff_importer *importer, const ff_import_run *run, ff_buffer *report,
                     ff_error *error) {
    TEMP_FAILURE_RETRY(sem_wait(&importer->places));
    child_process child = {.report = report};
    bool done = start(importer, run, &child, error);
    if (done) {
        importer->started++;
        child_state state = supervise(&child, importer->seconds, run->flight);
        done = judge(importer, &child, state, error);
    }
    sem_post(&importer->places);
    ff_close(&child.watched[WATCH_REPORT].fd);
    ff_close(&child.watched[WATCH_COMPLAINTS].fd);
    ff_buffer_free(&child.complaints);
    return done;
}

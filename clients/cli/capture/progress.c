#include "clients/cli/capture/progress.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "clients/cli/local/terminal.h"
#include "protocol/base/maths.h"

enum { LINE_SIZE = 160, BAR_WIDTH = 24, MINUTE = 60, HOUR = 3600, PERCENT = 100 };
static const double bar_period = 0.1;
static const double line_period = 10;

ff_progress ff_progress_start(size_t total) {
    double now = ff_now();
    return (ff_progress){total, .started = now, .shown = isatty(STDERR_FILENO) ? 0 : now};
}

static void describe(const ff_progress *progress, double now, char text[LINE_SIZE]) {
    size_t done = progress->rendered + progress->kept + progress->lost;
    int length = snprintf(text, LINE_SIZE, "%3zu%%  %zu/%zu", PERCENT * done / progress->total,
                          done, progress->total);
    if (progress->rendered > 1 && now > progress->first_frame) {
        double rate = (double)(progress->rendered - 1) / (now - progress->first_frame);
        long left = lround((double)(progress->total - done) / rate);
        snprintf(text + length, (size_t)(LINE_SIZE - length),
                 "  %.1f frames/s  %ld:%02ld:%02ld left", rate, left / HOUR, left % HOUR / MINUTE,
                 left % MINUTE);
    }
}

static void draw_bar(const ff_progress *progress, const char *text) {
    size_t filled =
        BAR_WIDTH * (progress->rendered + progress->kept + progress->lost) / progress->total;
    char bar[BAR_WIDTH + 1] = "";
    for (size_t at = 0; at < BAR_WIDTH; at++) {
        bar[at] = at < filled ? '#' : '.';
    }
    // A line that wrapped could not be drawn over.
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    char line[LINE_SIZE];
    snprintf(line, window.ws_col ? FF_MIN(window.ws_col, sizeof line) : sizeof line, "[%s] %s", bar,
             text);
    ff_show_status(line);
}

void ff_progress_show(ff_progress *progress) {
    double now = ff_now();
    if (progress->rendered && !progress->first_frame) {
        progress->first_frame = now;
    }
    bool is_last = progress->rendered + progress->kept + progress->lost == progress->total;
    if (ff_is_quiet() || !progress->total || (now - progress->shown < bar_period && !is_last)) {
        return;
    }
    char text[LINE_SIZE];
    describe(progress, now, text);
    if (isatty(STDERR_FILENO)) {
        draw_bar(progress, text);
        progress->shown = now;
    } else if (now - progress->shown >= line_period) {
        ff_note("%s", text);
        progress->shown = now;
    }
}

void ff_progress_sum_up(const ff_progress *progress, const char *folder) {
    char kept[LINE_SIZE] = "";
    if (progress->kept) {
        snprintf(kept, sizeof kept, " and kept %zu", progress->kept);
    }
    ff_note("rendered %zu frame%s%s in %.1f s; see %s", progress->rendered,
            progress->rendered == 1 ? "" : "s", kept, ff_now() - progress->started, folder);
}

#include "clients/cli/local/terminal.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

#include "protocol/base/map.h"
#include "protocol/base/utf8.h"

enum { LINE_SIZE = 2048, MOST_WARNINGS = 200 };

static volatile sig_atomic_t interrupt;
static bool quiet;
static bool status_shown;
static struct {
    uint64_t line, text; // hashes, with the subject and without
} warnings_shown[MOST_WARNINGS];
static size_t warning_count;
static void (*warning_listener)(const char *subject, const char *text);

static void format_line(char line[LINE_SIZE], const char *format, va_list arguments) {
    vsnprintf(line, LINE_SIZE, format, arguments);
    for (unsigned char *at = (unsigned char *)line; *at; at++) {
        bool is_c1_control = at[0] == 0xC2 && at[1] >= 0x80 && at[1] < 0xA0;
        if (*at < ' ' || *at == 0x7F || is_c1_control) {
            *at = '?';
        }
    }
    ff_utf8_repair(line);
}

void ff_print(const char *format, ...) {
    char line[LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    format_line(line, format, arguments);
    va_end(arguments);
    puts(line);
    fflush(stdout);
}

static void print_line(const char *label, const char *format, va_list arguments) {
    char line[LINE_SIZE];
    format_line(line, format, arguments);
    ff_show_status("");
    if (label) {
        fprintf(stderr, "farframe: %s: %s\n", label, line);
    } else {
        fprintf(stderr, "%s\n", line);
    }
}

void ff_say(const char *label, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line(label, format, arguments);
    va_end(arguments);
}

void ff_note(const char *format, ...) {
    if (quiet) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    print_line(NULL, format, arguments);
    va_end(arguments);
}

void ff_listen_to_warnings(void (*listener)(const char *subject, const char *text)) {
    warning_listener = listener;
}

void ff_warn(const char *subject, const char *text) {
    if (warning_listener) {
        warning_listener(subject, text);
    }
    if (warning_count == MOST_WARNINGS) {
        return;
    }
    char line[LINE_SIZE];
    snprintf(line, sizeof line, "%s%s%s", subject ? subject : "", subject ? ": " : "", text);
    uint64_t hash = ff_hash(FF_KEY(line));
    for (size_t i = 0; i < warning_count; i++) {
        if (warnings_shown[i].line == hash) {
            return;
        }
    }
    warnings_shown[warning_count].line = hash;
    warnings_shown[warning_count++].text = ff_hash(FF_KEY(text));
    ff_say("warning", "%s", line);
    if (warning_count == MOST_WARNINGS) {
        ff_say("warning", "further warnings are not shown");
    }
}

bool ff_has_warned(const char *text) {
    uint64_t hash = ff_hash(FF_KEY(text));
    for (size_t i = 0; i < warning_count; i++) {
        if (warnings_shown[i].text == hash) {
            return true;
        }
    }
    return false;
}

void ff_be_quiet(void) {
    quiet = true;
}

bool ff_is_quiet(void) {
    return quiet;
}

void ff_show_status(const char *text) {
    if (status_shown || *text) {
        fprintf(stderr, "\r%s\033[K", text);
    }
    status_shown = *text != '\0';
}

static void on_interrupt(int number) {
    interrupt = number;
}

void ff_catch_interrupts(void) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESETHAND};
    for (size_t i = 0; i < FF_COUNT(numbers); i++) {
        struct sigaction inherited;
        // nohup ignores SIGHUP on purpose.
        sigaction(numbers[i], NULL, &inherited);
        if (numbers[i] != SIGHUP || inherited.sa_handler != SIG_IGN) {
            sigaction(numbers[i], &action, NULL);
        }
    }
    signal(SIGPIPE, SIG_IGN);
}

int ff_interrupt(void) {
    return interrupt;
}

bool ff_check_interrupt(ff_error *error) {
    return !interrupt || ff_fail(error, FF_ERR_INTERNAL, "interrupted");
}

double ff_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void ff_sleep(double seconds) {
    struct timespec span = {.tv_sec = (time_t)seconds};
    span.tv_nsec = (long)((seconds - (double)span.tv_sec) * 1e9);
    if (!interrupt) {
        nanosleep(&span, NULL);
    }
}

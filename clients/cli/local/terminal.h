// What the person at the terminal sees and does. Main thread only.
#pragma once

#include "protocol/base/buffer.h"

// One line on standard error, "farframe: LABEL: …". Control characters, which could come from a
// model or a server, are shown as '?'.
void ff_say(const char *label, const char *format, ...) FF_PRINTF(2);
// A line of results on standard output, made safe in the same way.
void ff_print(const char *format, ...) FF_PRINTF(1);
// A line that is neither a warning nor an error; silent after ff_be_quiet.
void ff_note(const char *format, ...) FF_PRINTF(1);
// Each distinct warning is shown once, up to a limit. `subject` may be NULL.
void ff_warn(const char *subject, const char *text);
// Whether that text has been shown, about any subject.
bool ff_has_warned(const char *text);
// From here on `listener` is told of every warning, shown or not. NULL ends that.
void ff_listen_to_warnings(void (*listener)(const char *subject, const char *text));
void ff_be_quiet(void);
bool ff_is_quiet(void);

// Replaces the status line of a terminal; an empty text clears it. Messages appear above it.
void ff_show_status(const char *text);

// From here on SIGINT, SIGTERM and SIGHUP ask the command to unwind; a second one ends it.
void ff_catch_interrupts(void);
// The signal that has asked, or 0.
int ff_interrupt(void);
// False, with `error` set, once one has.
bool ff_check_interrupt(ff_error *error);

// Monotonic seconds.
double ff_now(void);
// Returns early on an interrupt.
void ff_sleep(double seconds);

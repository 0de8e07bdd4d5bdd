// Shows ThreadSanitizer the descriptors that libuv closes. libuv does that with a raw system call,
// so the next owner of the number would seem to race with the last one.
#include <dlfcn.h>
#include <stdarg.h>
#include <sys/syscall.h>

// Not from unistd.h, whose declaration of syscall gives the parameter a reserved name.
int close(int descriptor);
long syscall(long number, ...);

enum { MOST_ARGUMENTS = 6 };

long syscall(long number, ...) {
    long given[MOST_ARGUMENTS];
    va_list arguments;
    va_start(arguments, number);
    for (int at = 0; at < MOST_ARGUMENTS; at++) {
        given[at] = va_arg(arguments, long);
    }
    va_end(arguments);
    if (number == SYS_close) {
        return close((int)given[0]);
    }
    long (*real)(long, ...);
    *(void **)&real = dlsym(RTLD_NEXT, "syscall");
    return real(number, given[0], given[1], given[2], given[3], given[4], given[5]);
}

// Keeps the OpenGL driver loaded until a sanitized worker exits. Mesa holds a few blocks in its
// globals, which LeakSanitizer would count as lost once eglTerminate had unloaded it.
#include <dlfcn.h>

int dlclose(void *handle) {
    (void)handle;
    return 0;
}

#include "server/worker/shader_cache.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

// Cached shaders are run as code, so the folder must be one that nobody else can write.
static bool claim_folder(const char *base, const char *middle, char folder[PATH_MAX]) {
    if (!base || base[0] != '/') {
        return false;
    }
    snprintf(folder, PATH_MAX, "%s%s", base, middle);
    mkdir(folder, S_IRWXU);
    snprintf(folder, PATH_MAX, "%s%s/farframe-shaders-%u", base, middle, (unsigned)geteuid());
    mkdir(folder, S_IRWXU);
    struct stat facts;
    return lstat(folder, &facts) == 0 && S_ISDIR(facts.st_mode) && facts.st_uid == geteuid() &&
           !(facts.st_mode & (S_IWGRP | S_IWOTH)) && access(folder, W_OK) == 0;
}

void ff_choose_shader_cache(void) {
    char folder[PATH_MAX];
    if (claim_folder(getenv("XDG_CACHE_HOME"), "", folder) ||
        claim_folder(getenv("HOME"), "/.cache", folder) || claim_folder(P_tmpdir, "", folder)) {
        setenv("MESA_SHADER_CACHE_DIR", folder, false);
        setenv("__GL_SHADER_DISK_CACHE_PATH", folder, false);
    }
}

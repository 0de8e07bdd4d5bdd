// Gives each named file to a fuzz target, in an allocation of exactly its size.
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "tests/fuzz/fuzz.h"

static bool replay(const char *path) {
    FILE *file = fopen(path, "rb");
    struct stat status;
    if (!file) {
        return false;
    }
    size_t size = fstat(fileno(file), &status) == 0 ? (size_t)status.st_size : 0;
    uint8_t *data = malloc(size ? size : 1);
    bool read = data && fread(data, 1, size, file) == size;
    fclose(file);
    if (read) {
        LLVMFuzzerTestOneInput(data, size);
    }
    free(data);
    return read;
}

int main(int count, char **paths) {
    for (int at = 1; at < count; at++) {
        if (!replay(paths[at])) {
            perror(paths[at]);
            return EXIT_FAILURE;
        }
    }
    printf("replayed %d inputs\n", count - 1);
    return count > 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}

#include "clients/cli/local/formats.h"

#include "clients/cli/local/files.h"

ff_format ff_format_named(const char *name) {
    ff_format format = 0;
    while (format < FF_FORMAT_COUNT && strcmp(ff_format_describe(format).name, name) != 0) {
        format++;
    }
    return format;
}

ff_format ff_format_of_path(const char *path) {
    for (ff_format format = 0; format < FF_FORMAT_COUNT; format++) {
        ff_format_facts facts = ff_format_describe(format);
        if (ff_path_has_extension(path, facts.extension) ||
            ff_path_has_extension(path, facts.name)) {
            return format;
        }
    }
    return ff_path_has_extension(path, "tif") ? FF_FORMAT_TIFF : FF_FORMAT_COUNT;
}

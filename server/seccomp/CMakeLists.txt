ff_library(ff_seccomp ff_base deps::seccomp)

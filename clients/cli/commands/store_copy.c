// farframe store copy. The daemon's program knows the stores, so this becomes it.
#include <unistd.h>

#include "clients/cli/commands/commands.h"
#include "clients/cli/local/files.h"

static bool run(const ff_arguments *arguments, ff_error *error) {
    ff_arena arena = {0};
    const char *program = ff_sibling_program(&arena, "farframed", error);
    if (program) {
        execl(program, program, "--copy-from", ff_operand(arguments, 1), "--store",
              ff_operand(arguments, 2), (char *)NULL);
        (void)ff_fail_file(error, "run", program);
    }
    ff_arena_free(&arena);
    return false;
}

const ff_command ff_store_command = {
    "store",
    "Copy a store to or from a bucket",
    "copy FROM TO",
    "Copies all assets and scenes. FROM and TO are each a data directory or s3://BUCKET/PREFIX, "
    "and daemons may be using them. "
    "Nothing in TO is replaced, so a copy that was cut off can be run again.",
    "copy",
    .least_operands = 3,
    .most_operands = 3,
    .examples = {"store copy /var/lib/farframe s3://renders/farframe",
                 "store copy s3://renders/farframe backup"},
    .run = run};

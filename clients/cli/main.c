// farframe: the command-line client.
#include <signal.h>
#include <stdio.h>

#include "clients/cli/commands/commands.h"
#include "clients/cli/local/files.h"
#include "clients/cli/local/terminal.h"
#include "clients/cli/manual/exit_status.h"
#include "clients/cli/manual/manual.h"

static const ff_command *const commands[] = {
    &ff_render_command, &ff_batch_command,  &ff_capture_command, &ff_query_command,
    &ff_view_command,   &ff_upload_command, &ff_asset_command,   &ff_scene_command,
    &ff_store_command,  &ff_env_command,    &ff_sign_command,    &ff_doctor_command,
    &ff_bench_command,  &ff_schema_command, &ff_manual_command,  NULL};

static bool run(const ff_arguments *arguments, ff_error *error) {
    if (arguments->wants_version) {
        puts("farframe " FF_VERSION);
    } else if (!arguments->command) {
        ff_print_overview(commands, arguments->wants_help ? stdout : stderr);
        return arguments->wants_help || ff_fail(error, FF_ERR_BAD_REQUEST, "name a command");
    } else if (arguments->wants_help) {
        ff_print_help(arguments->command, stdout);
    } else {
        if (ff_flag_is_on(arguments, "quiet")) {
            ff_be_quiet();
        }
        ff_catch_interrupts();
        return arguments->command->run(arguments, error);
    }
    return true;
}

static void report(const ff_command *command, const ff_error *error) {
    if (error->pointer[0]) {
        ff_say("error", "%s (at %s)", error->detail, error->pointer);
    } else if (error->code == FF_ERR_BAD_REQUEST) {
        ff_say("error", "%s; see 'farframe %s%s--help'", error->detail,
               command ? command->name : "", command ? " " : "");
    } else {
        ff_say("error", "%s", error->detail);
    }
}

int main(int count, char **words) {
    ff_arguments arguments;
    ff_error error = {0};
    bool ok = ff_arguments_parse(commands, words + (count > 0), &arguments, &error) &&
              run(&arguments, &error);
    ok = ok && ((fflush(stdout) == 0 && !ferror(stdout)) ||
                ff_fail_file(&error, "write", "standard output"));
    const ff_command *command = arguments.command;
    ff_arguments_free(&arguments);
    ff_show_status("");
    if (!ok && ff_interrupt()) {
        raise(ff_interrupt()); // so that a shell's loop ends too; the handler has been reset
    }
    if (!ok) {
        report(command, &error);
    }
    return ok ? FF_EXIT_SUCCESS : (int)ff_exit_status_of(error.code);
}

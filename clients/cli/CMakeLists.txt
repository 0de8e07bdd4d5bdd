ff_program(farframe ff_cli_commands)

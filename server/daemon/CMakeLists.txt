ff_program(farframed ff_api ff_options)

ff_program(farframed ff_api)

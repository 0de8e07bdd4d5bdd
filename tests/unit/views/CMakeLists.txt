ff_unit_tests(ff_renderer)

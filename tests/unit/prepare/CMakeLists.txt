ff_unit_tests(ff_prepare)

ff_unit_tests(ff_rays)

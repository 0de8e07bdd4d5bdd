ff_unit_tests(ff_queue deps::zip)

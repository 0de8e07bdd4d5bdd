ff_unit_tests(ff_decode ff_encode deps::tinyexr)

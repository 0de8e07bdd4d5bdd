ff_unit_tests(ff_scene ff_document)

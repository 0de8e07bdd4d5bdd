ff_unit_tests(ff_renderer ff_gl ff_document)

ff_unit_tests(ff_cpu ff_renderer ff_document)

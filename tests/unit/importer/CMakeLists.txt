ff_unit_tests(farframe-importer-core)

ff_unit_tests(farframe-worker-core)

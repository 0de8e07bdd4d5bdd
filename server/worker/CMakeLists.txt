ff_program(farframe-worker ff_wire ff_renderer ff_gl ff_cpu ff_json ff_system ff_seccomp)

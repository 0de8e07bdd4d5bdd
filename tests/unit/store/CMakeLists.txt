ff_unit_tests(ff_store)
# faults.c stands between the store and these calls.
foreach(call fdatasync fsync mkdirat renameat unlinkat write)
  target_link_options(test-store PRIVATE "LINKER:--wrap=${call}")
endforeach()

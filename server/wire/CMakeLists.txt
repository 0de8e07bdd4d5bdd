ff_library(ff_wire ff_base ff_record)

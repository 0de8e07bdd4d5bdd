ff_library(ff_document ff_fields ff_ids ff_record deps::crypto)

// Runs farframe-importer, a limited number at a time. Thread-safe.
#pragma once

#include <semaphore.h>
#include <stdatomic.h>

#include "server/import_job.h"
#include "server/store/flights.h"
#include "server/store/store.h"
#include "server/system/process.h"

typedef struct {
    char program[PATH_MAX];
    ff_limits limits;
    uint32_t seconds;
    sem_t places;
    int interruption; // an eventfd that stays readable once it is raised
    atomic_ullong started, crashed;
} ff_importer;

// Close it even if this fails.
bool ff_importer_open(ff_importer *importer, const ff_store_desc *desc, ff_error *error);
void ff_importer_interrupt(ff_importer *importer);
void ff_importer_close(ff_importer *importer);

typedef struct {
    ff_import_job job; // its limits, seconds and text_size are filled in for it
    const char *text;  // or NULL
    int upload;        // open to read only
    int product;
    const ff_flight *flight; // the importer is killed once that is abandoned
} ff_import_run;

// Waits for a place, then for the importer. `report` gets its standard output, unchecked.
bool ff_importer_run(ff_importer *importer, const ff_import_run *run, ff_buffer *report,
                     ff_error *error);

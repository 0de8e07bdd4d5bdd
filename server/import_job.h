// The contract between the daemon and farframe-importer.
//
// Standard input holds one ff_import_job, then its text: what FF_IMPORT_TEXT sets, or else the
// description of an upload that is already stored. FF_IMPORT_UPLOAD is the
// upload, a regular file; FF_IMPORT_PRODUCT is an empty regular file for the result.
// Exit status 0: standard output holds a JSON object, for an asset its description without "id".
// FF_IMPORT_REFUSED: it holds an ff_error, whose bytes the daemon checks before it uses them.
// Anything else is a crash.
#pragma once

#include <stdbool.h>

#include "protocol/limits.h"

enum { FF_IMPORT_UPLOAD = 3, FF_IMPORT_PRODUCT = 4, FF_IMPORT_REFUSED = 65 };

typedef enum {
    FF_IMPORT_ASSET,    // a pack of whatever the upload is
    FF_IMPORT_PANORAMA, // an environment pack from an image
    FF_IMPORT_IMAGE,    // an image pack from an environment
    FF_IMPORT_TEXT,     // a model pack of the text, set in the uploaded font
    FF_IMPORT_ATLAS,    // the RGBP atlas of an environment or an image, as PNG
    FF_IMPORT_SKYBOX    // one of its cube faces, as PNG
} ff_import_kind;

typedef struct {
    ff_import_kind kind;
    ff_limits limits;
    uint32_t seconds; // of wall time, after which the daemon kills the importer
    char name[256];   // the upload's file name: a hint
    char entry[1024]; // the model to take from a zip, or empty
    bool unpainted;   // a glTF model goes without textures, vertex colours and material extensions
    uint32_t size;    // of the atlas or the face; 0: the default
    uint32_t reflection_samples, ambient_samples; // 0: the default
    uint32_t face;                                // px, nx, py, ny, pz, nz
    uint32_t text_size;
} ff_import_job;

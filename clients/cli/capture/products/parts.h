// What this folder's files share.
#pragma once

#include "clients/cli/capture/products/products.h"

// The annotations that COCO and YOLO need.
#define FF_VISIBLE_MASKS "{\"split\":true,\"visible_only\":true}"
#define FF_NO_LABELS "nothing is annotated: no object with a \"class\" is in any picture"

extern const ff_dataset ff_bop_dataset, ff_coco_dataset, ff_nerf_dataset, ff_yolo_dataset;

bool ff_keep_animation_frame(ff_shot *shot, ff_error *error);
bool ff_write_animation(const ff_plan *plan, const ff_model *model, size_t camera, ff_error *error);

// The same two where the animation is no WebP.
bool ff_keep_video_frame(ff_shot *shot, ff_error *error);
bool ff_write_video(const ff_plan *plan, const ff_model *model, size_t camera, ff_error *error);

bool ff_write_sheet(const ff_plan *plan, const ff_retaker *retaker, const bool *complete,
                    ff_error *error);
// Makes a model's seed point cloud, `name`, from its training frames.
bool ff_write_seed_points(const ff_plan *plan, const ff_retaker *retaker, const ff_model *model,
                          const char *name, ff_error *error);

// The class or category of an object in a frame's header; 0 if it is to have no label.
double ff_label_of(const ff_plan *plan, const cJSON *object);
// Makes 255 of the pixels in a mask of run lengths, and 0 of the rest.
void ff_paint_mask(const cJSON *runs, size_t width, size_t height, uint8_t *mask);
// Visits the records of all complete models, and keeps `current` at the one in hand.
bool ff_visit_records(const ff_plan *plan, const bool *complete, const ff_model **current,
                      ff_record_visitor *visit, void *context, ff_error *error);

bool ff_write_report(const ff_plan *plan, const bool *complete, ff_error *error);

// Encodes one of the frame's planes, or samples of the same shape, as a file of the frame.
bool ff_write_plane(ff_shot *shot, const char *name, ff_output output, const void *samples,
                    ff_encoding encoding, ff_error *error);
// Writes a file of the frame from a buffer that an encoder has filled, and frees the buffer.
bool ff_write_encoded(ff_shot *shot, const char *name, bool encoded, ff_buffer *content,
                      ff_error *error);

// A large JSON file that is written piece by piece, each item of its lists on a line.
typedef struct {
    ff_draft draft;
    bool follows; // the next item needs a comma
    bool failed;  // for want of memory
} ff_listing;

// `name` starts at the output folder. `model` is NULL if the file is about them all. Close the
// listing even on failure.
bool ff_listing_open(ff_listing *listing, const ff_plan *plan, const ff_model *model,
                     const char *name, ff_error *error);
// Punctuation and keys; after it a list starts anew.
void ff_listing_mark(ff_listing *listing, const char *text);
// `key` is NULL in an array.
void ff_listing_add(ff_listing *listing, const char *key, const cJSON *item);
// Commits the file if `ok`, and returns whether it has.
bool ff_listing_close(ff_listing *listing, bool ok, ff_error *error);

// The type and the distortion of a frame's camera, which a view may have changed. The type is
// FF_LENS_COUNT for one that no dataset describes.
ff_camera ff_lens_of_frame(const cJSON *header);
// Up to the last that is not zero.
size_t ff_count_distortion_terms(const ff_camera *camera);

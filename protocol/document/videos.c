#include "protocol/document/videos.h"

#include "protocol/codec/format.h"

static bool check_kind(ff_reading *reading, ff_format format) {
    bool is_live = format == FF_FORMAT_H264;
    return is_live == reading->is_stream ||
           ff_fail_at(&reading->reader, "color", FF_ERR_INVALID_VALUE,
                      is_live ? "%s is for live streams; use mp4 or webm for a file"
                              : "%s is a file of a request's views; use h264 in a stream",
                      ff_format_describe(format).name);
}

static bool check_size(ff_reader *reader, const ff_camera *camera) {
    return ff_video_has_room(camera->width, camera->height) ||
           ff_fail_at(reader, "width", FF_ERR_INVALID_VALUE,
                      "a video of %ux%u has more pixels than the largest, which is 4096x2304",
                      camera->width, camera->height);
}

static bool check_same_size(ff_reader *reader, const ff_video *video, const ff_camera *camera) {
    return (camera->width == video->width && camera->height == video->height) ||
           ff_fail_at(reader, camera->width == video->width ? "height" : "width",
                      FF_ERR_INVALID_VALUE,
                      "this view is %ux%u, but the video began at %ux%u; views with another "
                      "\"name\" make another video",
                      camera->width, camera->height, video->width, video->height);
}

static bool check_same_encoding(ff_reader *reader, const ff_encoding *first,
                                const ff_encoding *own) {
    return (own->format == first->format && own->fps == first->fps &&
            own->bitrate == first->bitrate && own->quality == first->quality) ||
           ff_fail_at(reader, "color", FF_ERR_INVALID_VALUE,
                      "the video began with another format or other options; views with another "
                      "\"name\" make another video");
}

static bool begin_video(ff_deliveries *all, size_t index, const ff_camera *camera) {
    ff_request_parts *request = all->request;
    ff_view_place *place = &request->places[index];
    ff_video *video = ff_array_push(&request->videos);
    if (!video) {
        return false;
    }
    *video = (ff_video){place->delivery->encodings[FF_OUTPUT_COLOR], camera->width, camera->height,
                        1, (uint32_t)index};
    place->video = (uint32_t)request->videos.count;
    request->summary.videos.items = request->videos.items;
    request->summary.videos.count = request->videos.count;
    request->bytes_of_views += sizeof *video;
    return all->reading->is_stream ||
           ff_map_put(&all->first_of_video, FF_KEY(place->name ? place->name : ""), place);
}

// Only the last view delivers the file.
static bool continue_video(ff_deliveries *all, ff_video *video, size_t index) {
    ff_view_place *places = all->request->places;
    ff_view_place *before = &places[video->last_view];
    places[index].video = before->video;
    video->frames++;
    video->last_view = (uint32_t)index;
    before->delivery = ff_delivery_without(all, before->delivery, FF_OUTPUT_COLOR);
    return before->delivery != NULL;
}

bool ff_add_to_video(ff_deliveries *all, size_t index, const ff_camera *camera, bool *in_outputs) {
    ff_reader *reader = &all->reading->reader;
    const ff_view_place *place = &all->request->places[index];
    const ff_encoding *encoding = &place->delivery->encodings[FF_OUTPUT_COLOR];
    if (!ff_format_is_video(encoding->format)) {
        return true;
    }
    const ff_view_place *first =
        ff_map_get(&all->first_of_video, FF_KEY(place->name ? place->name : ""));
    ff_video *video = first ? &all->request->videos.items[first->video - 1] : NULL;
    *in_outputs = !check_kind(all->reading, encoding->format) ||
                  (video && !check_same_encoding(reader, &video->encoding, encoding));
    if (*in_outputs ||
        !(video ? check_same_size(reader, video, camera) : check_size(reader, camera))) {
        return false;
    }
    return (video ? continue_video(all, video, index) : begin_video(all, index, camera)) ||
           ff_fail_memory(reader->error);
}

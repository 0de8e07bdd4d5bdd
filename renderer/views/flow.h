// Where the surface points of one view are in the next.
#pragma once

#include "renderer/views/sight.h"

// The next view's cameras and where its nodes are. Starts as {0}, which is no next view.
typedef struct {
    ff_arena arena;
    FF_LIST(ff_sight) sights;
    struct ff_future_node *nodes; // by name
    size_t node_count;
} ff_future;

// Fills an empty future from a scene that is up to date. It outlasts changes to the scene.
bool ff_future_note(ff_future *future, ff_live_scene *scene, const ff_view *view, ff_error *error);
void ff_future_clear(ff_future *future);

// Follows the points of one sight. Set the first four members and zero the rest.
typedef struct {
    const ff_future *future;
    const ff_layout *layout;
    const ff_sight *sight;
    size_t sight_index;

    const ff_item *item;      // the latest, for which the following hold
    bool gone;                // the next view does not have it
    const ff_mesh *new_mesh;  // NULL unless its vertices move against each other
    bool by_element;          // no one matrix carries its points
    ff_affine mesh_to_camera; // now
    ff_affine to_next_camera; // from the mesh if `by_element`, else from the camera
} ff_follower;

// The pixel in the next view of a point in the camera's space, on this element of an item. False
// if there is no next view, the item is gone from it, or its lens cannot image the point.
bool ff_follow(ff_follower *follower, const ff_item *item, uint32_t element, ff_vec3 point,
               double pixel[2]);

#include "renderer/gl/passes/contact.h"

#include "renderer/gl/passes/blur.h"
#include "renderer/gl/passes/screen.h"

bool ff_gl_contact_serves(const ff_gl_contact *contact, const ff_prepared *prepared,
                          const ff_ground_fit *fit) {
    uint64_t seen = contact->changes_seen;
    ff_changes changes = ff_changes_since(&prepared->changes, &seen);
    return !ff_changes_any(&changes) && fit->lift == contact->fit.lift &&
           ff_frustum_equals(&fit->below, &contact->fit.below);
}

void ff_gl_contact_update(ff_gl_contact *contact, ff_gl_casters *casters,
                          const ff_ground_fit *fit) {
    if (ff_gl_contact_serves(contact, casters->prepared, fit)) {
        return;
    }
    ff_changes_since(&casters->prepared->changes, &contact->changes_seen);
    contact->fit = *fit;
    contact->stale = true;
    if (!contact->heights.texture) {
        contact->heights =
            ff_gl_create_image(casters->gl, (ff_image){.format = GL_DEPTH_COMPONENT32F,
                                                       .width = 2 * FF_CONTACT_SIDE,
                                                       .height = FF_CONTACT_SIDE});
    }
    ff_gl_request_map(casters, &(ff_gl_map){fit->below}, NULL, FF_CONTACT_LEAST_OPACITY,
                      &contact->heights);
    ff_gl_request_map(casters, &(ff_gl_map){fit->above, FF_CONTACT_SIDE}, NULL,
                      FF_CONTACT_LEAST_OPACITY, &contact->heights);
}

void ff_gl_contact_bake(ff_gl_contact *contact, ff_gl *gl) {
    if (!contact->stale) {
        return;
    }
    contact->stale = false;
    const ff_frustum *below = &contact->fit.below;
    ff_image shape = {.format = GL_R16F, .width = FF_CONTACT_SIDE, .height = FF_CONTACT_SIDE};
    if (!contact->image.texture) {
        contact->image = ff_gl_create_image(gl, shape);
    }
    shape.layers = gl->shots = 1;
    ff_image hidden = ff_gl_borrow_image(gl, shape);
    ff_gl_bind_image(0, &contact->heights);
    if (ff_gl_start_screen(gl, "contact", NULL, hidden)) {
        glUniform2f(0, (float)((below->far - below->near) * below->fx),
                    (float)((below->near + contact->fit.lift) * below->fx));
        ff_gl_draw_screen(gl);
    }
    ff_gl_blur(gl, &hidden, FF_CONTACT_BLUR_PASSES);
    glCopyImageSubData(hidden.texture, GL_TEXTURE_2D_ARRAY, 0, 0, 0, 0, contact->image.texture,
                       GL_TEXTURE_2D, 0, 0, 0, 0, FF_CONTACT_SIDE, FF_CONTACT_SIDE, 1);
    ff_gl_return_image(gl, &hidden);
}

void ff_gl_contact_free(ff_gl_contact *contact, ff_gl *gl) {
    ff_gl_delete_image(gl, &contact->heights);
    ff_gl_delete_image(gl, &contact->image);
}

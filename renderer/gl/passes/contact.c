#include "renderer/gl/passes/contact.h"

#include "renderer/gl/passes/blur.h"
#include "renderer/gl/passes/screen.h"

// Returns a borrowed image.
static ff_image bake(ff_gl_casters *casters, const ff_ground_fit *fit) {
    ff_gl *gl = casters->gl;
    const ff_frustum *below = &fit->below;
    ff_image heights = ff_gl_borrow_image(gl, (ff_image){.format = GL_DEPTH_COMPONENT32F,
                                                         .width = 2 * FF_CONTACT_SIDE,
                                                         .height = FF_CONTACT_SIDE});
    ff_gl_draw_caster_map(casters, &(ff_gl_map){*below}, NULL, FF_CONTACT_LEAST_OPACITY, &heights);
    ff_gl_draw_caster_map(casters, &(ff_gl_map){fit->above, FF_CONTACT_SIDE}, NULL,
                          FF_CONTACT_LEAST_OPACITY, &heights);
    ff_image hidden = ff_gl_borrow_image(
        gl, (ff_image){.format = GL_R16F, .width = FF_CONTACT_SIDE, .height = FF_CONTACT_SIDE});
    ff_gl_bind_image(0, &heights);
    if (ff_gl_start_screen(gl, "contact", NULL, hidden)) {
        glUniform2f(0, (float)((below->far - below->near) * below->fx),
                    (float)((below->near + fit->lift) * below->fx));
        ff_gl_draw_screen(gl);
    }
    ff_gl_blur(gl, &hidden, FF_CONTACT_BLUR_PASSES);
    return hidden;
}

void ff_gl_contact_update(ff_gl_contact *contact, ff_gl_casters *casters,
                          const ff_ground_fit *fit) {
    ff_changes changes = ff_changes_since(&casters->prepared->changes, &contact->changes_seen);
    if (!ff_changes_any(&changes) && fit->lift == contact->fit.lift &&
        ff_frustum_equals(&fit->below, &contact->fit.below)) {
        return;
    }
    contact->fit = *fit;
    ff_image hidden = bake(casters, fit);
    if (!contact->image.texture) {
        contact->image = ff_gl_create_image(casters->gl, hidden);
    }
    glCopyImageSubData(hidden.texture, GL_TEXTURE_2D, 0, 0, 0, 0, contact->image.texture,
                       GL_TEXTURE_2D, 0, 0, 0, 0, FF_CONTACT_SIDE, FF_CONTACT_SIDE, 1);
}

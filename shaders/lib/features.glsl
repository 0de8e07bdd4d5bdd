// What shading branches on. A host defines `bool in_view(feature)` and `bool in_material(feature)`.

// Of a view.
#define FF_ORTHOGRAPHIC 0x1u
#define FF_ENVIRONMENT 0x2u
#define FF_RGBP_ATLAS 0x4u      // its atlas holds bytes, not half floats
#define FF_PANORAMA 0x8u        // it has its source image
#define FF_LOBE_RAYS 0x10u      // reflections are rays into that image
#define FF_LAMPS 0x20u          // lights beside the view's suns
#define FF_LAMP_SHAPES 0x40u    // some are more than inverse-square point lights
#define FF_LIGHT_SETUPS 0x80u   // not every light reaches every object
#define FF_OBJECT_LIGHTS 0x100u // some are relative to the object
#define FF_SHADOWS 0x200u
#define FF_CREASES 0x400u       // ambient occlusion
#define FF_SKY_OCCLUSION 0x800u
#define FF_OFF_CENTRE 0x1000u   // a pixel has several samples
#define FF_TONE_MAP_NEUTRAL 0x2000u
#define FF_TONE_MAP_ACES 0x4000u
#define FF_TONE_MAP_EXPONENTIAL 0x8000u
#define FF_GLOW 0x10000u
#define FF_INK 0x20000u
#define FF_GROUND 0x40000u
#define FF_WIDE_LIGHTS 0x80000u  // some lamps have a size
#define FF_SEE_THROUGH 0x100000u // glass lets a transparent background through
#define FF_OCCLUSION (FF_CREASES | FF_SKY_OCCLUSION)

// Of a material on a mesh.
#define FF_CUT_OUT 0x1u
#define FF_BLENDED 0x2u
#define FF_UNLIT 0x4u
#define FF_PTEX 0x8u
#define FF_PHONG 0x10u
#define FF_BLINN 0x20u
#define FF_SPECULAR_GLOSSINESS 0x40u
#define FF_SPECULAR_TINT 0x80u // its non-metal reflects otherwise than 4% or nothing
#define FF_CLEARCOAT 0x100u
#define FF_SHEEN 0x200u
#define FF_TRANSMISSION 0x400u
#define FF_IRIDESCENCE 0x800u
#define FF_ANISOTROPY 0x1000u
#define FF_EMISSION 0x2000u
#define FF_TWO_SIDED 0x4000u
#define FF_VERTEX_NORMALS 0x8000u
#define FF_VERTEX_TANGENTS 0x10000u
#define FF_VERTEX_COLORS 0x20000u
#define FF_POINTS_OR_LINES 0x40000u
// A material with none of these is opaque core PBR.
#define FF_BEYOND_CORE                                                                             \
    (FF_BLENDED | FF_UNLIT | FF_PTEX | FF_PHONG | FF_SPECULAR_GLOSSINESS | FF_SPECULAR_TINT |      \
     FF_CLEARCOAT | FF_SHEEN | FF_TRANSMISSION | FF_IRIDESCENCE | FF_ANISOTROPY)

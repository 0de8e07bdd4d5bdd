// The words of shaders/lib/README.md, in GLSL. Features are constants, so what is off is compiled
// out. Those of the view come in three parts, of which a pass defines the ones that matter to it.
#define real float
#define whole uint
#define mask bool
#define some(holds) (holds)
#define IN(type) type
#define INOUT(type) inout type
#define CONSTANT const

#define DEFINE_SELECT(type) type select(bool holds, type yes, type no) { return holds ? yes : no; }
DEFINE_SELECT(float)
DEFINE_SELECT(vec2)
DEFINE_SELECT(vec3)
DEFINE_SELECT(vec4)

#ifndef LENS_FEATURES
#define LENS_FEATURES 0u
#endif
#ifndef LIGHT_FEATURES
#define LIGHT_FEATURES 0u
#endif
#ifndef DISPLAY_FEATURES
#define DISPLAY_FEATURES 0u
#endif
#ifndef MATERIAL_FEATURES
#define MATERIAL_FEATURES 0u
#endif
#define in_view(feature) (((LENS_FEATURES | LIGHT_FEATURES | DISPLAY_FEATURES) & (feature)) != 0u)
#define in_material(feature) ((MATERIAL_FEATURES & (feature)) != 0u)

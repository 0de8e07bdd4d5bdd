// The drivers' caches of compiled shaders, which save most of a first frame's time.
#pragma once

// Points each at a folder of this user's that outlives any data directory, unless the environment
// names one already. Call it before EGL starts.
void ff_choose_shader_cache(void);

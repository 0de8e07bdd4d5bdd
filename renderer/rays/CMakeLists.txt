ff_library(ff_rays ff_prepare ff_paint deps::embree ${CMAKE_DL_LIBS})

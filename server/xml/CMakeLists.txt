ff_library(ff_xml deps::pugixml)

ff_library(ff_text ff_pack deps::freetype deps::fribidi deps::harfbuzz deps::unistring)

find_file(FARFRAME_FONT DejaVuSans.ttf REQUIRED DOC "The built-in font"
          PATHS /usr/share/fonts PATH_SUFFIXES truetype/dejavu dejavu dejavu-sans-fonts TTF)
cmake_path(GET FARFRAME_FONT PARENT_PATH font_folder)
ff_embed(ff_text ff_font_files "${font_folder}" "${FARFRAME_FONT}")

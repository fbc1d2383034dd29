# Joins the files in SOURCES, in order, into the C string `kernel_source` in OUTPUT. Their own
# includes are dropped, for a driver has no folder to look in; #line keeps its messages useful.
set(text "")
foreach(source IN LISTS SOURCES)
  file(READ ${source} content)
  string(REGEX REPLACE "#include \"[^\"]*\"" "" content "${content}")
  get_filename_component(name ${source} NAME)
  string(APPEND text "#line 1 \"${name}\"\n${content}")
endforeach()
string(HEX "${text}" bytes)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
file(WRITE ${OUTPUT} "const char kernel_source[] = {${bytes}0};\n")

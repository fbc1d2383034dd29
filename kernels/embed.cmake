# Joins the files in SOURCES, in order, into the C string NAME in NAME.c. Their own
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
file(WRITE ${NAME}.c "const char ${NAME}[] = {${bytes}0};\n")

# The Python package: in the build tree (PYTHONPATH=build/python), and in a wheel.
set(package ${PROJECT_BINARY_DIR}/python/relq)
file(GLOB public_headers CONFIGURE_DEPENDS include/relq/*.h)

# cffi reads declarations without directives, and knows the standard types by itself.
set(no_headers ${PROJECT_BINARY_DIR}/python/no_headers)
file(MAKE_DIRECTORY ${package}/lib ${no_headers})
foreach(header stdbool.h stddef.h stdint.h stdio.h)
  file(TOUCH ${no_headers}/${header})
endforeach()
add_custom_command(
  OUTPUT ${package}/api.h
  COMMAND ${CMAKE_C_COMPILER} -E -P -nostdinc -I${no_headers} -Iinclude "-D__attribute__(x)="
          include/relq/relq.h -o ${package}/api.h
  DEPENDS ${public_headers}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  VERBATIM)
add_custom_target(python_package ALL DEPENDS ${package}/api.h relq_shared)

file(GLOB modules CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/relq/*.py)
foreach(module IN LISTS modules)
  get_filename_component(name ${module} NAME)
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK ../../../librelq.so ${package}/lib/librelq.so SYMBOLIC)

if(SKBUILD)
  # A wheel brings every library that manylinux does not promise, the OpenCL loader among them.
  set_target_properties(relq_shared relq-gpu PROPERTIES INSTALL_RPATH $ORIGIN)
  install(TARGETS relq_shared relq-gpu RUNTIME_DEPENDENCY_SET libraries DESTINATION relq/lib)
  install(RUNTIME_DEPENDENCY_SET libraries DESTINATION relq/lib
          PRE_EXCLUDE_REGEXES "^(ld-|lib(c|m|dl|rt|pthread|z|gcc_s)\\.so)")
  install(FILES ${package}/api.h DESTINATION relq)
  install(FILES ${CMAKE_CURRENT_LIST_DIR}/_relq_command.py DESTINATION .)
  foreach(library libcsv3 libjansson4 libxxhash0 libpopt0 ocl-icd-libopencl1)
    install(FILES /usr/share/doc/${library}/copyright DESTINATION relq/lib/notices
            RENAME ${library} OPTIONAL)
  endforeach()
endif()

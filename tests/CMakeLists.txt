pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
set(RELQ_PUBLIC_DATA "${PROJECT_SOURCE_DIR}/../shared/data" CACHE PATH
    "Public data sets; the tests that read them are skipped where they are absent")

add_library(test_settings INTERFACE)
target_include_directories(test_settings INTERFACE . ../host ..)
target_compile_definitions(test_settings INTERFACE
  RELQ_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  RELQ_PUBLIC_DATA="${RELQ_PUBLIC_DATA}"
  RELQ_COMMAND="${PROJECT_BINARY_DIR}/relq-gpu")
target_link_libraries(test_settings INTERFACE relq PkgConfig::CMOCKA PkgConfig::LIBRARIES m)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC test_settings)

file(GLOB test_sources CONFIGURE_DEPENDS */test_*.c)
foreach(source IN LISTS test_sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name})
  if(source MATCHES "/cli/[^/]*$")
    add_dependencies(${name} relq-gpu)
  endif()
endforeach()

# The GPU shape of the kernels, on whatever device there is.
add_test(NAME test_sampling_gpu_shape COMMAND test_sampling)
set_tests_properties(test_sampling_gpu_shape PROPERTIES ENVIRONMENT RELQ_KERNEL_SHAPE=4,4,4)

find_program(OCLGRIND oclgrind)
if(OCLGRIND)
  add_test(NAME test_races COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/device/races.sh ${OCLGRIND}
                                   $<TARGET_FILE:relq-gpu>)
endif()

# tests/fuzz/NAME.c becomes fuzz_NAME. Other builds only compile it, so that it keeps compiling.
add_custom_target(fuzzers)
file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*.c)
foreach(source IN LISTS fuzz_sources)
  get_filename_component(name ${source} NAME_WE)
  if(RELQ_FUZZ)
    add_executable(fuzz_${name} ${source})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT ${source})
  endif()
  target_link_libraries(fuzz_${name} PRIVATE test_settings)
  add_dependencies(fuzzers fuzz_${name})
endforeach()

foreach(name IN ITEMS test_sampling test_hard_chains)
  add_test(NAME ${name}_cpu COMMAND ${name})
  set_tests_properties(${name}_cpu PROPERTIES ENVIRONMENT RELQ_TEST_DEVICE=cpu)
endforeach()
add_test(NAME test_sampling_plain_cpu COMMAND test_sampling)
set_tests_properties(test_sampling_plain_cpu PROPERTIES
                     ENVIRONMENT "RELQ_TEST_DEVICE=cpu;RELQ_CPU_LANES=4")

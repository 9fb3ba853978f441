pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
if(NOT CMOCKA_FOUND)
  message(STATUS "cmocka was not found: no tests are built")
  return()
endif()

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(sheaf_test_support STATIC ${support})
target_include_directories(sheaf_test_support PUBLIC .)
target_link_libraries(sheaf_test_support PUBLIC sheaf_core PkgConfig::CMOCKA)
# The dense references are not under test, and the sanitizers would only slow them.
set_source_files_properties(support/dense_algebra.c support/dense_system.c
                            PROPERTIES COMPILE_OPTIONS "-O2;-fno-sanitize=all")

# For support/allocation_faults.h.
add_library(sheaf_allocation_faults INTERFACE)
foreach(function malloc calloc realloc aligned_alloc posix_memalign strdup free)
  target_link_options(sheaf_allocation_faults INTERFACE LINKER:--wrap=${function})
endforeach()

# sheaf_test(NAME SOURCE... [LIBRARIES ...] [BACKENDS]) builds one cmocka program. With BACKENDS it
# runs twice, as NAME.cpu and NAME.cuda, with that back end as its argument. `ctest -C Sanitizers`
# adds a run under each tool of compute-sanitizer. Status 77 is a skip.
function(sheaf_test name)
  cmake_parse_arguments(test "BACKENDS" "" "LIBRARIES" ${ARGN})
  add_executable(test_${name} ${test_UNPARSED_ARGUMENTS})
  target_link_libraries(test_${name} PRIVATE sheaf_test_support ${test_LIBRARIES})
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  if(test_BACKENDS)
    foreach(backend cpu cuda)
      sheaf_test_command(${name}.${backend} test_${name} ${backend})
    endforeach()
    foreach(tool memcheck initcheck racecheck)
      sheaf_test_command(${name}.${tool} ${PROJECT_SOURCE_DIR}/tests/sanitizers/run.sh ${tool}
                         $<TARGET_FILE:test_${name}> cuda CONFIGURATIONS Sanitizers)
      set_tests_properties(${name}.${tool} PROPERTIES LABELS compute-sanitizer TIMEOUT 3600)
    endforeach()
  else()
    sheaf_test_command(${name} test_${name})
  endif()
endfunction()

# Runs a command as a test. $SHEAF_PROGRAM is the program and $SHEAF_SOURCE the checkout; no test
# downloads from outside or touches the user's cache.
function(sheaf_test_command name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set(environment SHEAF_PROGRAM=${PROJECT_BINARY_DIR}/sheaf SHEAF_SOURCE=${PROJECT_SOURCE_DIR}
      SHEAF_MIRROR=file://${PROJECT_BINARY_DIR}/tests/no-mirror
      SHEAF_CACHE=${PROJECT_BINARY_DIR}/tests/cache/${name} OMP_WAIT_POLICY=passive)
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600
                                          ENVIRONMENT "${environment}")
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()

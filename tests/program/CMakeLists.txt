if(NOT SHEAF_HARNESS)
  return()
endif()

add_library(sheaf_test_solving STATIC solving.c)
target_link_libraries(sheaf_test_solving PUBLIC sheaf_harness sheaf_format_fixtures)
add_dependencies(sheaf_test_solving sheaf_program)

foreach(name solve faults cases models colmap profile)
  sheaf_test(program_${name} test_${name}.c LIBRARIES sheaf_test_solving BACKENDS)
endforeach()
sheaf_test(program_nsight test_nsight.c LIBRARIES sheaf_test_solving)

add_library(failing_allocator MODULE failing_allocator.c)
sheaf_test(program_memory test_memory.c LIBRARIES sheaf_test_solving)
target_compile_definitions(test_program_memory
                           PRIVATE FAILING_ALLOCATOR="$<TARGET_FILE:failing_allocator>")
add_dependencies(test_program_memory failing_allocator)

sheaf_test(option_reference option_reference.c LIBRARIES sheaf_harness)
add_custom_target(update-docs COMMAND test_option_reference ${PROJECT_SOURCE_DIR}/docs/solving.md)

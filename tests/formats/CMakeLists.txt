add_library(sheaf_format_fixtures STATIC fixtures.c references.c samples.c)
target_link_libraries(sheaf_format_fixtures PUBLIC sheaf_test_support)

foreach(name problem bal bundler colmap conversion output real_files colmap_program)
  sheaf_test(formats_${name} test_${name}.c LIBRARIES sheaf_format_fixtures)
endforeach()
sheaf_test(formats_memory test_memory.c LIBRARIES sheaf_format_fixtures sheaf_allocation_faults)

if(SHEAF_HARNESS)
  sheaf_test(formats_convert_command test_convert_command.c LIBRARIES sheaf_format_fixtures)
  add_dependencies(test_formats_convert_command sheaf_program)
endif()

# Building the example here puts it under the project's warnings and linters.
add_executable(example ${PROJECT_SOURCE_DIR}/docs/example/example.c)
target_link_libraries(example PRIVATE Sheaf::sheaf)

if(SHEAF_HARNESS AND SHEAF_INSTALL)
  foreach(part program library fetch_content packages)
    sheaf_test_command(install.${part} ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${PROJECT_BINARY_DIR}
                       ${part})
    # Each installation writes its manifest into the build folder.
    set_tests_properties(install.${part} PROPERTIES LABELS slow RESOURCE_LOCK install)
  endforeach()
  set_tests_properties(install.fetch_content PROPERTIES RESOURCE_LOCK "")
endif()

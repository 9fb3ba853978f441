pkg_check_modules(HARNESS_LIBRARIES REQUIRED IMPORTED_TARGET jansson inih libcurl libcrypto)
find_package(OpenMP REQUIRED COMPONENTS C)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/cli/main\\.c$|/bench/[^/]*$")

# The harness sees the library's public header only.
add_library(sheaf_harness STATIC ${sources})
set_target_properties(sheaf_harness PROPERTIES C_VISIBILITY_PRESET hidden)
target_include_directories(sheaf_harness PUBLIC . ../solver/include)
target_link_libraries(sheaf_harness PUBLIC $<LINK_ONLY:sheaf_core> PkgConfig::HARNESS_LIBRARIES
                                           OpenMP::OpenMP_C m)

# A folder's own build rules.
file(GLOB parts CONFIGURE_DEPENDS */part.cmake)
foreach(part IN LISTS parts)
  include(${part})
endforeach()

add_executable(sheaf_program cli/main.c)
target_link_libraries(sheaf_program PRIVATE sheaf_harness)
set_target_properties(sheaf_program PROPERTIES OUTPUT_NAME sheaf
                                               RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_subdirectory(bench)
add_subdirectory(peers/ceres)
if(SHEAF_INSTALL)
  add_subdirectory(packaging)
endif()

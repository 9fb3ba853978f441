# sheaf-ceres runs Ceres Solver as a peer in sweeps. -DCeres_DIR=... names a build of one's own.
if(SHEAF_CERES)
  find_package(Ceres 2.1 QUIET)
endif()
if(NOT Ceres_FOUND)
  message(STATUS "sheaf-ceres is not built: it needs SHEAF_CERES and Ceres Solver 2.1 or later")
  return()
endif()
message(STATUS "sheaf-ceres is built with Ceres Solver ${Ceres_VERSION}")
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

add_executable(sheaf_ceres adjust.cpp main.cpp settings.cpp)
target_include_directories(sheaf_ceres PRIVATE ${PROJECT_SOURCE_DIR}/solver/include)
target_link_libraries(sheaf_ceres PRIVATE $<LINK_ONLY:sheaf_core> Ceres::ceres PkgConfig::JANSSON)
set_target_properties(sheaf_ceres PROPERTIES OUTPUT_NAME sheaf-ceres
                                             RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

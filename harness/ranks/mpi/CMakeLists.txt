# sheaf-mpi.so, which the program loads under a launcher.
option(SHEAF_MPI "Build the module for solves across ranks if MPI is found" ON)
if(SHEAF_MPI)
  find_package(MPI QUIET COMPONENTS C)
endif()
if(NOT SHEAF_MPI OR NOT MPI_C_FOUND)
  message(STATUS "Sheaf is built without MPI")
  return()
endif()

add_library(sheaf_mpi MODULE module.c)
target_include_directories(sheaf_mpi PRIVATE ../.. ${PROJECT_SOURCE_DIR}/solver/include)
target_link_libraries(sheaf_mpi PRIVATE MPI::MPI_C)
set_target_properties(sheaf_mpi PROPERTIES OUTPUT_NAME sheaf-mpi PREFIX ""
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} INSTALL_RPATH_USE_LINK_PATH ON)
add_dependencies(sheaf_harness sheaf_mpi)
if(SHEAF_INSTALL)
  install(TARGETS sheaf_mpi DESTINATION ${CMAKE_INSTALL_LIBDIR}/sheaf)
endif()

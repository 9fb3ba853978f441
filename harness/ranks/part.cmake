# The MPI module is no part of the program, which looks for it beside itself and where it is
# installed.
include(GNUInstallDirs)
file(RELATIVE_PATH module_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/sheaf)
set_source_files_properties(ranks/launcher.c PROPERTIES COMPILE_DEFINITIONS
                            INSTALLED_MODULES="${module_folder}")
set_source_files_properties(ranks/mpi/module.c PROPERTIES HEADER_FILE_ONLY ON)
add_subdirectory(ranks/mpi)

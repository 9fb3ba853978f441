# Installs the programs and what goes with them, and describes the packages.
include(GNUInstallDirs)

foreach(program sheaf_program sheaf_ceres)
  if(TARGET ${program})
    set_target_properties(${program} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS ${program})
  endif()
endforeach()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/results/plans DESTINATION ${CMAKE_INSTALL_DATADIR}/sheaf)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/sheaf)
install(FILES completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME sheaf)

# The manual is the program's own help, so it needs a program that runs here.
if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(
    OUTPUT sheaf.1
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/manual.sh $<TARGET_FILE:sheaf_program> sheaf.1
    DEPENDS sheaf_program manual.sh
    VERBATIM)
  add_custom_target(manual ALL DEPENDS sheaf.1)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/sheaf.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_NAME sheaf)
  set(CPACK_PACKAGE_CONTACT "The Sheaf developers")
  set(CPACK_PACKAGE_DESCRIPTION
      "A bundle adjuster, as a program and a C library, and a harness that benchmarks it.")
  set(CPACK_PACKAGE_FILE_NAME sheaf-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_STRIP_FILES ON)
  set(CPACK_SOURCE_IGNORE_FILES /[.]git /build[^/]*/)
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  # What is loaded or run on demand, which dpkg-shlibdeps cannot see.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
      "gnuplot-nox | gnuplot, libopenblas0 | liblapack.so.3, libcholmod5 | libcholmod4 | libcholmod3")
  include(CPack)
endif()

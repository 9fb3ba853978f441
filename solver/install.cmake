# libsheaf, shared and static, as users get it. Both are made from one object: all of sheaf_core
# and the CUDA runtime linked together, with every symbol but the public ones made local. So no
# name of ours can clash with one of the user's, and using the library needs no CUDA toolkit.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
find_program(SHEAF_RELOCATING_LINKER NAMES ld.bfd ld REQUIRED)
mark_as_advanced(SHEAF_RELOCATING_LINKER)

# Appends to `flags` the -L and -l flags behind these targets, files and library names.
function(sheaf_link_flags)
  foreach(item IN LISTS ARGN)
    string(REGEX REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1" item "${item}")
    if(item MATCHES "cudart_static|^::@|^$")
      continue()
    elseif(TARGET ${item})
      foreach(property IMPORTED_LOCATION IMPORTED_LOCATION_RELEASE INTERFACE_LINK_LIBRARIES)
        get_target_property(libraries ${item} ${property})
        if(libraries)
          sheaf_link_flags(${libraries})
        endif()
      endforeach()
    elseif(item MATCHES "^(/.*)/lib([^/]+)\\.(so|a)$")
      if(NOT CMAKE_MATCH_1 IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
        list(APPEND flags -L${CMAKE_MATCH_1})
      endif()
      list(APPEND flags -l${CMAKE_MATCH_2})
    elseif(item MATCHES "^[-/]")
      list(APPEND flags ${item})
    else()
      list(APPEND flags -l${item})
    endif()
  endforeach()
  set(flags ${flags} PARENT_SCOPE)
endfunction()

set(flags "")
sheaf_link_flags(sheaf_internal stdc++ m dl rt pthread)
list(REMOVE_DUPLICATES flags)
get_target_property(dependencies sheaf_internal INTERFACE_LINK_LIBRARIES)
set(cuda_runtime "")
if(dependencies MATCHES "cudart_static")
  set(cuda_runtime $<TARGET_FILE:CUDA::cudart_static>)
endif()

set(object ${CMAKE_CURRENT_BINARY_DIR}/sheaf.o)
add_custom_command(
  OUTPUT ${object}
  COMMAND ${SHEAF_RELOCATING_LINKER} -r -d --force-group-allocation -o ${object} --whole-archive
          $<TARGET_FILE:sheaf_core> --no-whole-archive ${cuda_runtime}
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/seal.sh ${CMAKE_NM} ${CMAKE_OBJCOPY} ${object}
  DEPENDS sheaf_core seal.sh
  VERBATIM)
add_custom_target(sheaf_object DEPENDS ${object})

add_library(sheaf_shared SHARED ${object})
add_library(sheaf_static STATIC ${object})
add_library(Sheaf::sheaf ALIAS sheaf_shared)
add_library(Sheaf::sheaf_static ALIAS sheaf_static)
foreach(library sheaf_shared sheaf_static)
  add_dependencies(${library} sheaf_object)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME sheaf LINKER_LANGUAGE C)
  target_link_libraries(${library} PRIVATE ${flags})
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()
set_target_properties(sheaf_shared PROPERTIES EXPORT_NAME sheaf VERSION ${PROJECT_VERSION}
                                              SOVERSION ${PROJECT_VERSION_MAJOR})
target_link_options(sheaf_shared PRIVATE LINKER:--as-needed)

if(NOT SHEAF_INSTALL)
  return()
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Sheaf)
install(TARGETS sheaf_shared sheaf_static EXPORT Sheaf)
install(DIRECTORY include/sheaf TYPE INCLUDE)
install(EXPORT Sheaf NAMESPACE Sheaf:: FILE SheafConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(SheafConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/SheafConfigVersion.cmake DESTINATION ${package_folder})

# Paths are relative to the file itself, so that an unpacked tarball works wherever it lies.
file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN flags " " private_libraries)
configure_file(sheaf.pc.in sheaf.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/sheaf.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

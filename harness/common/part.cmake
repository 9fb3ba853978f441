# sheaf_embed(NAME FILE) puts a file into the program as `const char NAME[]`, with a NUL after it.
function(sheaf_embed name file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} digits HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," letters "${digits}")
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.c)
  file(CONFIGURE OUTPUT ${source} CONTENT "const char @name@[] = {@letters@0};\n" @ONLY)
  target_sources(sheaf_harness PRIVATE ${source})
endfunction()

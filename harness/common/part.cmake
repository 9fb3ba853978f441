# sheaf_embed_text(NAME TEXT) puts a text into the program as `const char NAME[]`.
function(sheaf_embed_text name text)
  string(HEX "${text}" digits)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," letters "${digits}")
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.c)
  file(CONFIGURE OUTPUT ${source} CONTENT "const char @name@[] = {@letters@0};\n" @ONLY)
  target_sources(sheaf_harness PRIVATE ${source})
endfunction()

# sheaf_embed(NAME FILE) does the same for a text file.
function(sheaf_embed name file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  sheaf_embed_text(${name} "${text}")
endfunction()

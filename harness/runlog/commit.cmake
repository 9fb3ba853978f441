# Writes OUTPUT, a C file that names the commit of SOURCE, if that has changed.
cmake_minimum_required(VERSION 3.22)
if(NOT COMMIT AND EXISTS ${SOURCE}/.git)
  execute_process(COMMAND git -C ${SOURCE} describe --always --dirty --abbrev=12 --exclude=*
                  OUTPUT_VARIABLE COMMIT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if(NOT COMMIT)
  set(COMMIT unknown)
endif()
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT "const char BUILD_COMMIT[] = \"@COMMIT@\";\n" @ONLY)

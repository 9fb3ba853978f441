# CHOLMOD is optional, since its supernodal part is under the GPL. Like LAPACK it is loaded on
# first use, so the build needs its header alone.
option(SHEAF_CHOLMOD "Offer sparse factorisation if CHOLMOD is found" ON)
find_path(SHEAF_CHOLMOD_HEADERS cholmod.h PATH_SUFFIXES suitesparse)
mark_as_advanced(SHEAF_CHOLMOD_HEADERS)
if(SHEAF_CHOLMOD AND SHEAF_CHOLMOD_HEADERS)
  target_include_directories(sheaf_core SYSTEM PRIVATE ${SHEAF_CHOLMOD_HEADERS})
  set_source_files_properties(algebra/sparse_cholesky.c PROPERTIES COMPILE_DEFINITIONS
                              SHEAF_HAS_CHOLMOD)
else()
  message(STATUS "Sheaf is built without CHOLMOD")
endif()

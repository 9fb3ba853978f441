if(SHEAF_HARNESS)
  sheaf_test(stats stats.c LIBRARIES sheaf_harness)
endif()

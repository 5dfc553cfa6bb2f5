# Built by `make fuzz`, with Clang and -fsanitize=fuzzer-no-link.
if(CMAKE_BUILD_TYPE STREQUAL Fuzz)
  add_executable(fuzz_events fuzz_events.cpp)
  target_link_libraries(fuzz_events PRIVATE tap_mysql_events -fsanitize=fuzzer)
endif()

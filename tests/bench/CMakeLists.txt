add_executable(bench-limit limit.cpp)
target_link_libraries(bench-limit PRIVATE tap_mysql SQLiteCpp)
target_compile_options(bench-limit PRIVATE -O2)

find_package(ZLIB REQUIRED)

add_library(power_cut MODULE power_cut/vfs.cpp)
target_link_libraries(power_cut PRIVATE SQLite3::SQLite3)

add_test_program(target_tests ZLIB::ZLIB)
target_compile_definitions(target_tests PRIVATE POWER_CUT_LIBRARY="$<TARGET_FILE:power_cut>")
add_dependencies(target_tests target-sqlite power_cut)

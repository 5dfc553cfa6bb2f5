find_package(ZLIB REQUIRED)

add_test_program(target_tests ZLIB::ZLIB)
add_dependencies(target_tests target-sqlite)

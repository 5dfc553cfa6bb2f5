# The tests read the source with a client library of their own, whichever one the tap has.
pkg_check_modules(TEST_LIBRARIES REQUIRED IMPORTED_TARGET libmariadb sqlite3)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(test_support STATIC ${sources})
# It handles every row of every test, so here optimizing pays.
target_compile_options(test_support PRIVATE -O1)
target_link_libraries(test_support PUBLIC common GTest::gmock PRIVATE PkgConfig::TEST_LIBRARIES)
target_compile_definitions(test_support PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
                                                PROGRAM_FOLDER="${PROJECT_BINARY_DIR}/bin")

find_package(GTest REQUIRED)
include(GoogleTest)

# Tests spend their time waiting for other processes, so optimizing them only slows the build.
add_compile_options(-O0)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

# A GoogleTest program of every .cpp file in the calling folder, linked to the support library and
# to any further arguments. Its tests are labelled with the folder's name.
function(add_test_program name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE test_support GTest::gmock_main ${ARGN})
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES LABELS ${folder} TIMEOUT 300)
endfunction()

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

cmake_minimum_required(VERSION 4.4)
project(singer-mysql-sqlite VERSION 0.2.0 LANGUAGES C CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "GCC 16 or later is needed, and this is ${CMAKE_CXX_COMPILER_VERSION}. "
                      "Run make clean, and name a newer one, as in CXX=g++-16 make.")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

option(BUILD_TESTING "Build the tests" ON)
option(WARNINGS_AS_ERRORS "Fail on a compiler warning in the programs' source" OFF)

# A unity build parses the libraries' large headers once a batch, and still fills a few cores.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)
find_program(CCACHE ccache)
if(CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER AND CMAKE_UNITY_BUILD)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(SQLiteCpp REQUIRED)
# SQLiteCpp 3.1 links SQLite by a name that CMake has deprecated, and its headers lack an include.
set_target_properties(SQLiteCpp PROPERTIES INTERFACE_LINK_LIBRARIES SQLite3::SQLite3
                                           INTERFACE_COMPILE_OPTIONS "SHELL:-include cstdint")

include(cmake/components.cmake)

add_subdirectory(common)
add_subdirectory(tap-mysql)
add_subdirectory(target-sqlite)
include(cmake/install.cmake)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()

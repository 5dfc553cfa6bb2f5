find_package(simdjson REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

embed_schema(target-config)
add_component(target_sqlite . decode sqlite ledger schema rows session verify)
target_link_libraries(target_sqlite PUBLIC common
                      PRIVATE SQLiteCpp simdjson::simdjson ZLIB::ZLIB PkgConfig::XXHASH)

add_executable(target-sqlite main.cpp)
target_link_libraries(target-sqlite PRIVATE target_sqlite)
check_strictly(target-sqlite)

# Debian's shared SQLite calls its own functions through the dynamic linker's table, which slows
# every row. Set SQLite3_LIBRARY to link another.
find_library(SQLite3_LIBRARY NAMES libsqlite3.a sqlite3)
find_package(SQLiteCpp REQUIRED)
find_package(simdjson REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

embed_schema(target-config)
add_component(target_sqlite . decode sqlite ledger schema load verify)
target_link_libraries(target_sqlite PUBLIC common
                      PRIVATE SQLiteCpp simdjson::simdjson ZLIB::ZLIB PkgConfig::XXHASH)

add_executable(target-sqlite main.cpp)
target_link_libraries(target-sqlite PRIVATE target_sqlite)
check_strictly(target-sqlite)

find_package(ZLIB REQUIRED)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)

set(MYSQL_CLIENT_PREFIX "" CACHE PATH "Where libmysqlclient is installed, if not the system's")
if(MYSQL_CLIENT_PREFIX)
  set(mysql_includes ${MYSQL_CLIENT_PREFIX}/include/mysql)
  set(mysql_libraries ${MYSQL_CLIENT_PREFIX}/lib/libmysqlclient.so)
else()
  pkg_search_module(MYSQL REQUIRED mysqlclient libmariadb)
  set(mysql_includes ${MYSQL_INCLUDE_DIRS})
  set(mysql_libraries ${MYSQL_LINK_LIBRARIES})
endif()

add_component(tap_mysql_client mysql)
target_include_directories(tap_mysql_client SYSTEM PRIVATE ${mysql_includes})
target_link_libraries(tap_mysql_client PUBLIC common PRIVATE ${mysql_libraries})

add_component(tap_mysql_events binlog/decode)
target_link_libraries(tap_mysql_events PUBLIC common PRIVATE ZLIB::ZLIB PkgConfig::ZSTD)

embed_schema(tap-config)
add_component(tap_mysql . binlog catalog compare encode incremental output read run state)
target_link_libraries(tap_mysql PUBLIC tap_mysql_client tap_mysql_events
                      PRIVATE ZLIB::ZLIB PkgConfig::XXHASH)

add_executable(tap-mysql main.cpp)
target_link_libraries(tap-mysql PRIVATE tap_mysql)
check_strictly(tap-mysql)

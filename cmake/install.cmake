include(GNUInstallDirs)

# Installs a program with the man page and the shell completion that it prints itself.
function(install_program name)
  set(page ${PROJECT_BINARY_DIR}/${name}.1)
  set(completion ${PROJECT_BINARY_DIR}/${name}.bash)
  add_custom_command(OUTPUT ${page}.gz ${completion}
                     COMMAND ${name} --about --format man > ${page}
                     COMMAND gzip -9 --force --no-name ${page}
                     COMMAND ${name} --about --format bash > ${completion}
                     DEPENDS ${name})
  add_custom_target(${name}-manual ALL DEPENDS ${page}.gz ${completion})
  # A host that gets the package may have an older libstdc++ than the compiler's. The system's own
  # stays in use by the shared libraries, so ours is hidden from them.
  target_link_options(${name} PRIVATE
                      "$<$<CONFIG:Release>:-static-libstdc++;LINKER:--exclude-libs,libstdc++.a>")
  # Keeps a client library under MYSQL_CLIENT_PREFIX within reach.
  set_target_properties(${name} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${name})
  install(FILES ${page}.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${completion} DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
          RENAME ${name})
endfunction()

foreach(program tap-mysql target-sqlite)
  if(TARGET ${program})
    install_program(${program})
  endif()
endforeach()
install(DIRECTORY docs schemas DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The ${PROJECT_NAME} maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Singer tap and target that copy MySQL to SQLite")
set(CPACK_PACKAGE_DESCRIPTION "tap-mysql reads MySQL or MariaDB and prints Singer messages.
target-sqlite stores Singer messages in a SQLite file.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS sqlite3)
include(CPack)

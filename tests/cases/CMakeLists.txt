# The list of cases depends on their folders and on the server, but CTest keeps it until the program
# changes. So the program is touched each time, before CTest looks.
set(touch ${CMAKE_CURRENT_BINARY_DIR}/touch.cmake)
file(GENERATE OUTPUT ${touch} CONTENT "file(TOUCH_NOCREATE [[$<TARGET_FILE:case_tests>]])\n")
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${touch})

add_test_program(case_tests)

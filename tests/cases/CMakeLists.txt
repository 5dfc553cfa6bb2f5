add_test_program(case_tests)

# CTest asks for the list of tests again only after the program has been linked again.
file(GLOB cases CONFIGURE_DEPENDS */*/steps.txt)
set_target_properties(case_tests PROPERTIES LINK_DEPENDS "${cases}")

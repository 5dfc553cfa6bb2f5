# Holds a target that is part of the programs to the project's warnings.
function(check_strictly name)
  target_compile_options(${name} PRIVATE -Wall -Wextra -Wconversion
                                         $<$<BOOL:${WARNINGS_AS_ERRORS}>:-Werror>)
endfunction()

# A library of every .cpp file in the given folders, other than main.cpp.
function(add_component name)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/generated)
  check_strictly(${name})
endfunction()

# Makes the text of schemas/<name>.json available as the string literal "schemas/<name>.inc".
function(embed_schema name)
  set(source ${PROJECT_SOURCE_DIR}/schemas/${name}.json)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(READ ${source} text)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/schemas/${name}.inc
       CONTENT "R\"json(@text@)json\"\n" @ONLY)
endfunction()

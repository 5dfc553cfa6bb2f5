find_package(cxxopts REQUIRED)
find_package(date REQUIRED)

add_component(common . protocol)
target_link_libraries(common PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
                      PRIVATE cxxopts::cxxopts date::date)
# Without std::regex, cxxopts costs nothing at start-up and takes arguments of any length.
target_compile_definitions(common PRIVATE PROJECT_VERSION="${PROJECT_VERSION}" CXXOPTS_NO_REGEX)

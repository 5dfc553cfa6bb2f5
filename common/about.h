#pragma once

#include <string>
#include <string_view>

#include "common/program.h"

// A program's descriptions of itself, all made from its one declaration.
namespace singer {

[[nodiscard]] std::string Version(const Program& program);
[[nodiscard]] std::string Help(const Program& program);

// `format` is json, markdown, meltano (a plugin definition), man or bash (completion).
// Throws SettingsError for another.
[[nodiscard]] std::string About(const Program& program, std::string_view format);

}  // namespace singer

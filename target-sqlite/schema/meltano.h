#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "target-sqlite/settings.h"

// The names that MeltanoLabs' target-sqlite gives, so that its files can be continued in place.
namespace target {

[[nodiscard]] std::string MeltanoTableName(std::string_view stream);

// `path` is a field's name, followed by those of nested members.
[[nodiscard]] std::string MeltanoColumnName(const std::vector<std::string>& path);

// The setting `database`, unless there is no such file and that program, which replaces any suffix
// with .db, has made one from the same setting.
[[nodiscard]] std::string FileToContinue(const Settings& settings);

}  // namespace target

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/json_fwd.h"

// Settings are declared in schemas/ alone. Beside JSON Schema's type, enum, minimum, maximum,
// default, properties, additionalProperties and items, a declaration may use:
//   "format": "duration"   text that ParseDuration reads; a bare number too if "x-unit" names one
//   "x-aliases": [names]   what other programs call the setting
//   "x-inherits": true     on an object of objects (`tables`): each may hold the top-level settings
//                          that are marked "x-each"
// and the root may list other programs' settings as "x-ignored": [names] and
// "x-refused": {glob: what to do instead}.
namespace singer {

// Merges config files in order, then environment variables that begin with `prefix`, then `flags`.
// The result has canonical names, types and letter case, no nulls, and top-level defaults filled
// in. Throws SettingsError naming the setting.
[[nodiscard]] Json MergeSettings(const Json& schema, const std::vector<std::string>& files,
                                 std::string_view prefix, const Json& flags);

[[nodiscard]] bool IsRunByMeltano();

// "tap-mysql" gives "TAP_MYSQL_".
[[nodiscard]] std::string EnvironmentPrefix(std::string_view program);

}  // namespace singer

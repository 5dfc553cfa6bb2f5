#pragma once

#include <string>
#include <string_view>

namespace tap::binlog {

// Appends the text that MySQL prints for a JSON value that it stores as `bytes`. Throws BadEvent.
void AppendJsonText(std::string_view bytes, std::string& out);

}  // namespace tap::binlog

#pragma once

#include <string>
#include <string_view>

namespace singer {

// Writes all of `bytes` to stdout. Throws Error if the reader has gone or the disk is full.
void WriteStdout(std::string_view bytes);

// Throws the same Error if stdout is a pipe whose reader has gone.
void RequireStdoutReader();

// The whole file, or stdin for "-". Throws SettingsError naming `role` ("config") and the path.
[[nodiscard]] std::string ReadFile(const std::string& path, std::string_view role);

// Gives a pipe the largest buffer that needs no privilege. Does nothing to other files.
void EnlargePipe(int descriptor);

}  // namespace singer

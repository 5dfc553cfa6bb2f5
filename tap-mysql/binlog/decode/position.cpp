#include "tap-mysql/binlog/decode/position.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <vector>

#include "common/text.h"
#include "tap-mysql/binlog/decode/scalars.h"

namespace tap::binlog {
namespace {

constexpr std::size_t kUuidBytes = 16;

std::optional<std::uint64_t> WholeNumber(std::string_view text, int base = 10) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

// "1-5" or "0-1-40". None if a part is no number.
std::vector<std::uint64_t> DashedNumbers(std::string_view text) {
  std::vector<std::uint64_t> numbers;
  for (const std::string& part : singer::Split(text, '-')) {
    const std::optional<std::uint64_t> number = WholeNumber(part);
    if (!number) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

}  // namespace

std::optional<GtidSet> GtidSet::Parse(std::string_view text) {
  GtidSet set;
  for (const std::string& written : singer::Split(text, ',')) {
    const std::string entry(singer::Trim(written));
    if (entry.empty()) continue;
    const bool is_mysql = entry.contains(':');
    if (!(is_mysql ? set.ParseMysql(entry) : set.ParseMariadb(entry))) return std::nullopt;
  }
  return set;
}

bool GtidSet::ParseMysql(const std::string& entry) {
  const std::vector<std::string> parts = singer::Split(entry, ':');
  const std::string hex = singer::ReplaceAll(parts[0], "-", "");
  if (hex.size() != 2 * kUuidBytes) return false;
  std::string source;
  for (std::size_t at = 0; at < hex.size(); at += 2) {
    const std::optional<std::uint64_t> byte = WholeNumber(hex.substr(at, 2), 16);
    if (!byte) return false;
    source += static_cast<char>(*byte);
  }
  for (std::size_t i = 1; i < parts.size(); ++i) {
    const std::vector<std::uint64_t> ends = DashedNumbers(parts[i]);
    if (ends.empty()) {
      source = source.substr(0, kUuidBytes) + parts[i];
    } else if (ends.size() <= 2 && ends.front() <= ends.back() && ends.back() <= INT64_MAX) {
      AddRun(source, ends.front(), ends.back());
    } else {
      return false;
    }
  }
  return true;
}

bool GtidSet::ParseMariadb(const std::string& entry) {
  const std::vector<std::uint64_t> numbers = DashedNumbers(entry);
  if (numbers.size() == 3) AddMariadb(numbers[0], numbers[1], numbers[2]);
  return numbers.size() == 3;
}

void GtidSet::AddMysql(std::string_view uuid, std::uint64_t number) {
  AddRun(uuid, number, number);
}

void GtidSet::AddMariadb(std::uint64_t domain, std::uint64_t server, std::uint64_t sequence) {
  domains_[domain] = {server, sequence};
}

void GtidSet::AddRun(std::string_view source, std::uint64_t first, std::uint64_t last) {
  auto found = sources_.find(source);
  if (found == sources_.end()) found = sources_.emplace(source, Runs()).first;
  Runs& runs = found->second;
  auto next = runs.upper_bound(first);
  const bool extends = next != runs.begin() && std::prev(next)->second + 1 >= first;
  const auto run = extends ? std::prev(next) : runs.emplace(first, last).first;
  run->second = std::max(run->second, last);
  for (; next != runs.end() && next->first <= run->second + 1; next = runs.erase(next)) {
    run->second = std::max(run->second, next->second);
  }
}

void GtidSet::Merge(const GtidSet& earlier) {
  for (const auto& [source, runs] : earlier.sources_) {
    for (const auto& [first, last] : runs) AddRun(source, first, last);
  }
  for (const auto& [domain, last] : earlier.domains_) {
    Last& mine = domains_[domain];
    if (mine.sequence < last.sequence) mine = last;
  }
}

bool GtidSet::Contains(const GtidSet& other) const {
  GtidSet both = *this;
  both.Merge(other);
  return both.Text() == Text();
}

std::string GtidSet::Text() const {
  std::string text;
  for (const auto& [source, runs] : sources_) {
    if (!text.empty()) text += ',';
    AppendUuid(std::string_view(source).substr(0, kUuidBytes), text);
    if (source.size() > kUuidBytes) text += ":" + source.substr(kUuidBytes);
    for (const auto& [first, last] : runs) {
      text += first == last ? fmt::format(":{}", first) : fmt::format(":{}-{}", first, last);
    }
  }
  for (const auto& [domain, last] : domains_) {
    text += fmt::format("{}{}-{}-{}", text.empty() ? "" : ",", domain, last.server, last.sequence);
  }
  return text;
}

std::string GtidSet::Encoded() const {
  std::string bytes;
  const auto put = [&bytes](std::uint64_t number) {
    for (int shift = 0; shift < 64; shift += 8) bytes += static_cast<char>(number >> shift);
  };
  const auto untagged = [](const auto& source) { return source.first.size() == kUuidBytes; };
  put(static_cast<std::uint64_t>(std::ranges::count_if(sources_, untagged)));
  for (const auto& source : sources_) {
    if (!untagged(source)) continue;
    bytes += source.first;
    put(source.second.size());
    for (const auto& [first, last] : source.second) {
      put(first);
      put(last + 1);
    }
  }
  return bytes;
}

}  // namespace tap::binlog

#include "tap-mysql/incremental/tally.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/text.h"

namespace tap {
namespace {

constexpr std::uint64_t kInWindow = 1ULL << 32;
constexpr std::uint64_t kInBoundary = 1ULL << 33;
constexpr std::uint64_t kUnkeyed = 1ULL << 34;
constexpr std::uint64_t kInFirstCheck = 1ULL << 35;

}  // namespace

Tally::Tally(const Plan& plan, const TableSql& table, const IncrementalBookmark* saved,
             const IncrementalBookmark& next) {
  const ReplicationKeySql key(plan);
  const bool sums_boundary = plan.boundary == Boundary::kChanged;
  if (next.value) window_ = {key.Between(next.floor, next.value), kInWindow, {}};
  if (next.value && sums_boundary) boundary_ = {key.Is("=", *next.value), kInBoundary, {}};
  unkeyed_ = {key.Unkeyed(), kUnkeyed, {}};

  if (saved != nullptr) {
    const char* past = plan.boundary == Boundary::kInclusive ? ">=" : ">";
    unsent_.push_back(saved->value ? key.Is(past, *saved->value) : key.Between({}, {}));
    if (saved->value) Compare(key.Between(saved->floor, saved->value), saved->window);
    if (saved->value && sums_boundary) Compare(key.Is("=", *saved->value), saved->boundary);
    // These rows are never sent, but the next window may hold them.
    if (saved->value && plan.boundary == Boundary::kExclusive) {
      passed_over_ = key.Is("=", *saved->value);
    }
    Compare(key.Unkeyed(), saved->unkeyed);
  }

  // An id shows only new rows, so an edit must not make the window look changed.
  std::vector<std::string> terms = {key.IsId() && !sums_boundary ? table.IdentityHash()
                                                                 : table.ContentHash()};
  std::vector<Condition> flagged;
  const auto flag = [&](const Zone& zone) {
    if (zone.rows == kNoRow) return;
    if (!std::ranges::contains(flagged, zone.rows)) flagged.push_back(zone.rows);
    terms.push_back(fmt::format("IF({}, {}, 0)", zone.rows, zone.bit));
  };
  for (const Zone* zone : {&window_, &boundary_, &unkeyed_}) flag(*zone);
  for (const Check& check : checks_) flag(check.zone);
  column_ = fmt::format("IF({}, {}, NULL)", AnyOf(flagged), singer::Join(terms, " | "));
}

// Where there were no rows, any that are there now are new, and need no check.
void Tally::Compare(const Condition& rows, const std::optional<Checksum>& saved) {
  if (!saved || saved->empty()) {
    unsent_.push_back(rows);
  } else {
    checks_.push_back({{rows, kInFirstCheck << checks_.size(), {}}, *saved});
  }
}

Condition Tally::Checked() const {
  std::vector<Condition> rows = {passed_over_};
  for (const Check& check : checks_) rows.push_back(check.zone.rows);
  return AnyOf(rows);
}

void Tally::AddChecked(const Cell& cell) {
  if (cell.null) return;
  for (Check& check : checks_) check.zone.AddIfFlagged(cell.integer);
  AddToNext(cell.integer);
}

Condition Tally::Changed() const {
  std::vector<Condition> rows = unsent_;
  for (const Check& check : checks_) {
    if (check.zone.checksum.AddsTo(check.saved)) rows.push_back(check.zone.rows);
  }
  return AnyOf(rows);
}

std::vector<std::string> Tally::Withheld() const {
  std::vector<std::string> tokens;
  for (const auto& [zone, saved] : checks_) {
    if (!zone.checksum.AddsTo(saved)) {
      std::ranges::copy(zone.checksum.Tokens(), std::back_inserter(tokens));
    }
  }
  return tokens;
}

std::vector<std::string> Tally::Departed() const {
  std::vector<std::string> tokens;
  for (const auto& [zone, saved] : checks_) {
    std::ranges::set_difference(saved.Tokens(), zone.checksum.Tokens(), std::back_inserter(tokens));
  }
  return tokens;
}

void Tally::AddChanged(const Cell& cell) {
  if (cell.integer < kInFirstCheck) AddLoaded(cell);
}

void Tally::AddToNext(std::uint64_t entry) {
  for (Zone* zone : {&window_, &boundary_, &unkeyed_}) zone->AddIfFlagged(entry);
}

void Tally::SaveIn(IncrementalBookmark& next) const {
  next.window = window_.checksum;
  next.boundary = boundary_.rows == kNoRow ? std::nullopt : std::optional(boundary_.checksum);
  next.unkeyed = unkeyed_.checksum;
}

}  // namespace tap

#include "tap-mysql/sync/tally.h"

#include <fmt/core.h>

#include "common/text.h"

namespace tap {
namespace {

// The bits of an entry above its hash.
constexpr std::uint64_t kInSavedWindow = 1ULL << 32;
constexpr std::uint64_t kInSavedBoundary = 1ULL << 33;
constexpr std::uint64_t kInWindow = 1ULL << 34;
constexpr std::uint64_t kInBoundary = 1ULL << 35;
constexpr std::uint64_t kUnkeyed = 1ULL << 36;

void AddIf(std::uint64_t bit, std::uint64_t entry, Digest& digest) {
  if ((entry & bit) != 0) digest.Add(static_cast<std::uint32_t>(entry));
}

}  // namespace

Tally::Tally(const Plan& plan, const TableSql& table, const Bookmark* saved, const Bookmark& next)
    : plan_(plan), saved_(saved) {
  const KeySql key(plan);
  const bool digests_boundary = plan.boundary == Boundary::kChanged;
  const auto locate = [&](const Bookmark& bookmark, Zone& window, Zone& boundary) {
    if (!bookmark.value) return;
    window.rows = key.Between(bookmark.floor, bookmark.value);
    if (digests_boundary) boundary.rows = key.Is("=", *bookmark.value);
  };
  if (saved != nullptr) locate(*saved, saved_window_, saved_boundary_);
  // These rows are never sent, but the next window may hold them.
  if (saved != nullptr && saved->value && plan.boundary == Boundary::kExclusive) {
    saved_boundary_.rows = key.Is("=", *saved->value);
  }
  locate(next, window_, boundary_);
  saved_unkeyed_.rows = unkeyed_.rows = key.Unkeyed();

  // An id shows only new rows, so an edit must not make the window look changed.
  std::vector<std::string> terms = {key.IsId() && !digests_boundary ? table.IdentityHash()
                                                                    : table.ContentHash()};
  std::vector<Condition> zones;
  for (const auto& [zone, bit] : {std::pair(&saved_window_, kInSavedWindow),
                                  {&saved_boundary_, kInSavedBoundary},
                                  {&window_, kInWindow},
                                  {&boundary_, kInBoundary},
                                  {&unkeyed_, kUnkeyed}}) {
    zones.push_back(zone->rows);
    if (zone->rows != kNoRow) terms.push_back(fmt::format("IF({}, {}, 0)", zone->rows, bit));
  }
  column_ = fmt::format("IF({}, {}, NULL)", AnyOf(zones), singer::Join(terms, " | "));
}

Condition Tally::Checked() const {
  return AnyOf({saved_window_.rows, saved_boundary_.rows, saved_unkeyed_.rows});
}

void Tally::AddChecked(const Cell& cell) {
  AddIf(kInSavedWindow, cell.integer, saved_window_.digest);
  AddIf(kInSavedBoundary, cell.integer, saved_boundary_.digest);
  AddIf(kUnkeyed, cell.integer, saved_unkeyed_.digest);
  AddToNext(cell.integer);
}

Condition Tally::Changed() const {
  const auto if_changed = [](const Zone& zone, const std::optional<Digest>& saved) {
    return zone.digest.AddsTo(saved.value_or(Digest())) ? zone.rows : kNoRow;
  };
  const KeySql key(plan_);
  const char* past = plan_.boundary == Boundary::kInclusive ? ">=" : ">";
  return AnyOf({saved_->value ? key.Is(past, *saved_->value) : key.Between({}, {}),
                if_changed(saved_window_, saved_->window),
                plan_.boundary == Boundary::kChanged ? if_changed(saved_boundary_, saved_->boundary)
                                                     : kNoRow,
                if_changed(saved_unkeyed_, saved_->unkeyed)});
}

void Tally::AddChanged(const Cell& cell) {
  if ((cell.integer & (kInSavedWindow | kInSavedBoundary | kUnkeyed)) == 0) AddLoaded(cell);
}

void Tally::AddToNext(std::uint64_t entry) {
  AddIf(kInWindow, entry, window_.digest);
  AddIf(kInBoundary, entry, boundary_.digest);
  AddIf(kUnkeyed, entry, unkeyed_.digest);
}

void Tally::SaveIn(Bookmark& next) const {
  next.window = window_.digest;
  next.boundary = boundary_.rows == kNoRow ? std::nullopt : std::optional(boundary_.digest);
  next.unkeyed = unkeyed_.digest;
}

}  // namespace tap

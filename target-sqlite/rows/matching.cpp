#include "target-sqlite/rows/matching.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <cmath>

#include "target-sqlite/sqlite/extensions.h"
#include "target-sqlite/sqlite/sql_text.h"

namespace target {
namespace {

constexpr std::size_t kMaxCandidatesInMemory = 1 << 20;

// 2.0 and 2 are one value, whichever a column's affinity has made of it.
Value WithoutAffinity(const Value& value) {
  const bool whole = value.type == Value::Type::kReal && value.real == std::trunc(value.real) &&
                     std::abs(value.real) < 0x1p63;
  return whole ? Value::Integer(static_cast<std::int64_t>(value.real)) : value;
}

template <typename Number>
void AppendBytes(Number number, std::string& bytes) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

}  // namespace

KeyFinder::KeyFinder(Database& db, const Layout& layout, const Columns& key)
    : db_(db),
      find_(db.Prepare(fmt::format("SELECT t.{} FROM {} LEFT JOIN {} ON {} AND {}", layout.rowid,
                                   layout.Feed(), layout.Stored(), SameKey(key), layout.Live()))) {}

Matches KeyFinder::Find(Rows rows) {
  Matches matches;
  db_.feed().Show(rows);
  for (Cursor found = find_.Query(); found.Next();) matches.push_back(found.MaybeInteger(0));
  return matches;
}

// A caseless column is compared in both ways, since the key's index may serve either.
std::string SameKey(const Columns& key, LetterCase letter_case) {
  std::string condition = fmt::format("({}) = ({})", ListNames(key, "t."), ListIncoming(key));
  for (const Column& column : key) {
    if (!column.caseless || letter_case == LetterCase::kAsDeclared) continue;
    condition +=
        fmt::format(" AND t.{} = {} COLLATE BINARY", QuoteName(column.name), column.Incoming());
  }
  return condition;
}

RowMatcher::RowMatcher(Database& db, const Layout& layout, Columns columns,
                       const std::string& condition, Scope scope)
    : db_(db),
      columns_(layout.WithExact(std::move(columns))),
      scope_(scope),
      highest_rowid_(
          db.Prepare(fmt::format("SELECT max(t.{}) FROM {}", layout.rowid, layout.Stored()))),
      stored_(db.Prepare(fmt::format("SELECT t.{0}{1}{2} FROM {3} NOT INDEXED WHERE t.{0} > ? AND "
                                     "t.{0} <= ? AND ({4}) ORDER BY 1",
                                     layout.rowid, columns_.empty() ? "" : ", ",
                                     ListNames(columns_, "t."), layout.Stored(), condition))) {
  if (scope == Scope::kRowsStoredNow) last_ = highest_rowid_.Integer().value_or(INT64_MIN);
  Follow(layout);
}

void RowMatcher::Follow(const Layout& layout) {
  columns_ = layout.WithExact(std::move(columns_));
  incoming_ =
      db_.Prepare(fmt::format("SELECT 0{}{} FROM {}", columns_.empty() ? "" : ", ",
                              ListIncoming(layout.Named(NamesOf(columns_))), layout.Feed()));
}

Matches RowMatcher::Match(Rows rows) {
  Matches matches;
  db_.feed().Show(rows);
  Cursor stored = stored_.Query({passed_, last_});
  bool in_step = true;
  for (Cursor incoming = incoming_->Query(); incoming.Next();) {
    const Digest digest = DigestOf(incoming);
    in_step = in_step && stored.Next();
    if (in_step) {
      if (DigestOf(stored) == digest) {
        matches.emplace_back(passed_ = stored.Integer(0));
        continue;
      }
      do {
        Remember(DigestOf(stored), passed_ = stored.Integer(0));
      } while ((in_step = stored.Next()));
      std::ranges::sort(in_memory_, {}, [](const Candidate& candidate) {
        return std::pair(candidate.digest, candidate.rowid);
      });
    }
    matches.push_back(TakeRemembered(digest));
  }
  if (!in_step && scope_ == Scope::kRowsStoredNow) passed_ = last_;
  return matches;
}

void RowMatcher::NoteDeletes() {
  passed_ = std::min(passed_, highest_rowid_.Integer().value_or(INT64_MIN));
}

// The first column is not a value. Nulls at the end do not count, since an exact column may be
// added after stored rows were digested without it.
RowMatcher::Digest RowMatcher::DigestOf(const Cursor& row) {
  bytes_.clear();
  std::size_t counted = 0;
  for (int i = 1; i < row.width(); ++i) {
    Value value = WithoutAffinity(row.At(i));
    if (columns_[static_cast<std::size_t>(i - 1)].role == Role::kExact && !value.is_null()) {
      // A wider scale adds zeros. The rounded column tells the magnitude.
      value = Value::Text(value.bytes().substr(0, value.bytes().find_last_not_of("0.") + 1));
    }
    AppendBytes(value.type, bytes_);
    if (value.type == Value::Type::kInteger) AppendBytes(value.integer, bytes_);
    if (value.type == Value::Type::kReal) AppendBytes(value.real, bytes_);
    if (value.type == Value::Type::kText || value.type == Value::Type::kBlob) {
      AppendBytes(value.size, bytes_);
      bytes_ += value.bytes();
    }
    if (!value.is_null()) counted = bytes_.size();
  }
  const XXH128_hash_t hash = XXH3_128bits(bytes_.data(), counted);
  return {static_cast<std::int64_t>(hash.high64), static_cast<std::int64_t>(hash.low64)};
}

// Matchers for deletes are many and live long, so they keep nothing in memory.
void RowMatcher::Remember(const Digest& digest, std::int64_t rowid) {
  if (scope_ == Scope::kRowsStoredNow && in_memory_.size() < kMaxCandidatesInMemory) {
    in_memory_.reserve(kMaxCandidatesInMemory);  // Pages that stay untouched cost nothing.
    in_memory_.push_back({digest, rowid});
    return;
  }
  if (on_disk_ == nullptr) {
    on_disk_ = std::make_unique<Database>("", Access::kScratch);
    on_disk_->Execute(
        "CREATE TABLE rows (high, low, id, PRIMARY KEY (high, low, id)) WITHOUT ROWID");
  }
  on_disk_->Cached("INSERT INTO rows VALUES (?, ?, ?)").Run({digest.high, digest.low, rowid});
}

std::optional<std::int64_t> RowMatcher::TakeRemembered(const Digest& digest) {
  const auto first = std::ranges::lower_bound(in_memory_, digest, {}, &Candidate::digest);
  if (first != in_memory_.end() && first->digest == digest) {
    const auto next = first + first->copies_taken;
    if (next != in_memory_.end() && next->digest == digest) {
      ++first->copies_taken;
      return next->rowid;
    }
  }
  if (on_disk_ == nullptr) return std::nullopt;
  const auto rowid = on_disk_->Cached("SELECT id FROM rows WHERE high = ? AND low = ?")
                         .Integer({digest.high, digest.low});
  if (rowid) {
    on_disk_->Cached("DELETE FROM rows WHERE high = ? AND low = ? AND id = ?")
        .Run({digest.high, digest.low, *rowid});
  }
  return rowid;
}

}  // namespace target

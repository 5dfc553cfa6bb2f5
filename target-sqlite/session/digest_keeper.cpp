#include "target-sqlite/session/digest_keeper.h"

#include "target-sqlite/rows/blocks.h"
#include "target-sqlite/schema/table_info.h"

namespace target {

DigestKeeper::DigestKeeper(Database& db, const Layout& layout, const protocol::Blocks& blocks)
    : db_(db), layout_(layout), blocks_(blocks), placement_(PlacementOf(layout, blocks, {})) {
  // A trigger or a constraint of the user's may keep rows out.
  if (layout.is_ours && !layout.has_triggers && IsEmpty(db, layout.table)) rows_ = 0;
}

void DigestKeeper::Note(Rows converted) {
  const std::optional<std::uint64_t> more = PlacementOf(layout_, blocks_, converted);
  placement_ = placement_ && more ? std::optional(*placement_ + *more) : std::nullopt;
  if (rows_) *rows_ += std::ssize(converted.cells) / static_cast<std::int64_t>(converted.width);
}

void DigestKeeper::CheckNoOtherWriter() {
  if (!saved_tag_) return;
  const std::optional<KeptDigests> kept = FindDigests(db_, layout_.table);
  if (!kept || kept->tag != saved_tag_) placement_.reset();
}

void DigestKeeper::Save(protocol::Outcome outcome) {
  const std::optional<DigestPart> part = std::exchange(part_, std::nullopt);
  // Rows from before a whole read stay until it is done, and its digests know nothing of them.
  const bool done = outcome == protocol::Outcome::kDone;
  if (!part || part->placement != placement_ || (!done && !rows_ && blocks_.compared.empty())) {
    placement_.reset();
    return ForgetDigests(db_, layout_.table);
  }
  if (part->text.empty()) return;
  if (done || !rows_) rows_ = CountRows(db_, layout_.table);
  SaveDigests(db_, layout_.table, {part->tag, *rows_}, part->text);
  saved_tag_ = part->tag;
}

}  // namespace target

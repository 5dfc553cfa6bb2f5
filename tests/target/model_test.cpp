#include <algorithm>
#include <random>
#include <set>

#include "tests/target/fixture.h"

namespace singer::test {
namespace {

enum class Key { kInteger, kComposite, kNone };

// Sends random runs of every kind of read, some of them cut off or failed, and keeps a multiset of
// what the table must hold.
class TargetModel : public TargetTest, public ::testing::WithParamInterface<Key> {
 protected:
  using Row = std::pair<int, std::string>;

  int Below(int bound) { return static_cast<int>(random_() % bound); }
  Row RandomRow() { return {Below(12), std::string(1, "ab"[Below(2)])}; }

  static bool SameKey(const Row& a, const Row& b) {
    return GetParam() == Key::kInteger ? a.first == b.first : a == b;
  }

  void Remove(const Row& row) {
    const auto found =
        std::ranges::find_if(rows_, [&](const Row& each) { return SameKey(each, row); });
    if (found != rows_.end()) rows_.erase(found);
  }

  std::string Send(const Row& row) {
    if (GetParam() != Key::kNone) Remove(row);
    rows_.insert(row);
    return Rows({row.first}, row.second);
  }

  static std::string Begin(const std::string& hints) {
    const char* const keys[] = {"'id'", "'id','v'", ""};
    return Hinted(kIdAndV + " _sdc_deleted_at:string", keys[static_cast<int>(GetParam())], hints);
  }

  std::string Replacement() {
    rows_.clear();
    std::string messages = Begin(kWholeTable);
    for (int i = Below(15); i > 0; --i) messages += Send(RandomRow());
    return messages;
  }

  std::string Changes() {
    std::string messages = Begin("'tombstones':true");
    for (int i = Below(20); i > 0; --i) {
      const Row row = RandomRow();
      if (const int choice = Below(7); choice == 0) {
        messages += Report("partial", ++checkpoint_);
        committed_ = rows_;
      } else if (choice < 4) {
        messages += Send(row);
      } else {
        Remove(row);
        messages += Record("t", "'id':" + std::to_string(row.first) + ",'v':'" + row.second +
                                    "','_sdc_deleted_at':'noon'");
      }
    }
    return messages;
  }

  std::string KeyList() {
    std::erase_if(rows_, [&](const Row&) { return Below(4) == 0; });
    std::string values;
    for (const auto& [id, v] : rows_) {
      values += (values.empty() ? "" : ",") + std::to_string(id) + "," +
                (GetParam() == Key::kInteger ? std::to_string(id) : "'" + v + "'");
    }
    return Begin("") + Listed((GetParam() == Key::kInteger ? "'runs':[" : "'values':[") + values +
                              "],'last':true");
  }

  std::string Expected() const {
    std::string text;
    for (const auto& [id, v] : committed_) {
      text += (text.empty() ? "" : " ") + std::to_string(id) + "|" + v;
    }
    return text;
  }

  std::mt19937 random_{20240305};
  std::multiset<Row> rows_;
  std::multiset<Row> committed_;
};

TEST_P(TargetModel, TheTableIsWhatTheLastStateCovered) {
  Sync(kIdAndV, "", "", "");
  for (int run = 0; run < 25; ++run) {
    std::string input = RunState("open");
    const bool cut_off = Below(3) == 0;
    for (int reads = 1 + Below(4); reads > 0; --reads) {
      rows_ = committed_;
      const int kind = Below(GetParam() == Key::kNone ? 2 : 3);
      input += kind == 0 ? Replacement() : kind == 1 ? Changes() : KeyList();
      if (cut_off && reads == 1) break;
      const bool fails = Below(4) == 0;
      input += Report(fails ? "failed" : "done", ++checkpoint_);
      if (!fails) committed_ = rows_;
    }
    const Outcome outcome = Feed(input + (cut_off ? "" : RunState("complete")));
    ASSERT_EQ(outcome.code, cut_off ? 1 : 0) << outcome << input;
    ASSERT_EQ(Query("SELECT id, v FROM t ORDER BY 1, 2"), Expected()) << input;
  }
}

INSTANTIATE_TEST_SUITE_P(Keys, TargetModel,
                         ::testing::Values(Key::kInteger, Key::kComposite, Key::kNone));

}  // namespace
}  // namespace singer::test

#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/json_fwd.h"

namespace tap {

// A list of globs, of which those that begin with ! exclude. A thing may go by several names.
class Patterns {
 public:
  explicit Patterns(const std::vector<std::string>& written);

  // Whether no pattern excludes the thing, and one includes it or none includes anything.
  [[nodiscard]] bool Admit(const std::vector<std::string>& names) const;

  // Whether a pattern other than * includes it.
  [[nodiscard]] bool AskFor(const std::vector<std::string>& names) const;

  // A sentence for each pattern that matches none of `names`. `what` is "table" or "column".
  [[nodiscard]] std::vector<std::string> Unmatched(const std::vector<std::string>& names,
                                                   std::string_view what) const;

 private:
  std::vector<std::string> includes_;
  std::vector<std::string> excludes_;
};

// Settings that can differ by table, by name. A single value is a list of one.
using TableOptions = std::map<std::string, std::vector<std::string>, std::less<>>;

[[nodiscard]] TableOptions TableOptionsIn(const singer::Json& object);

// Where a setting was written, from the weakest to the strongest.
enum class Layer { kNowhere, kTopLevel, kCatalog, kGlob, kTable };

// The settings of one table. It points into the arguments, which must outlive it.
class TableSettings {
 public:
  // `tables` are by name or glob, and `names` are those that the table goes by.
  TableSettings(const TableOptions& for_all, const TableOptions& from_catalog,
                const std::vector<std::pair<std::string, TableOptions>>& tables,
                const std::vector<std::string>& names);

  [[nodiscard]] Layer LayerOf(std::string_view name) const;
  [[nodiscard]] bool Has(std::string_view name) const { return values_.contains(name); }

  // Whether the setting was written for this table, and not for many.
  [[nodiscard]] bool IsOwn(std::string_view name) const;

  // Empty if unset.
  [[nodiscard]] std::string Text(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> List(std::string_view name) const;

  // `columns`, with the exclusions of the weaker layers too, so that none is lifted by accident.
  [[nodiscard]] std::vector<std::string> ColumnPatterns() const;

 private:
  void Apply(const TableOptions& settings, Layer layer);

  std::map<std::string_view, std::pair<const std::vector<std::string>*, Layer>> values_;
  std::vector<std::string> exclusions_;
};

}  // namespace tap

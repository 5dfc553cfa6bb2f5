#include "tap-mysql/read/key_list.h"

#include <fmt/format.h>

#include "common/text.h"
#include "tap-mysql/encode/json_text.h"
#include "tap-mysql/encode/value.h"
#include "tap-mysql/mysql/quote.h"
#include "tap-mysql/mysql/row_reader.h"
#include "tap-mysql/read/table_sql.h"

namespace tap {
namespace {

constexpr std::size_t kPartBytes = 300 << 10;

// Cuts one array of JSON values into the parts of a key list.
class KeyParts {
 public:
  KeyParts(const Plan& plan, std::string_view form, Extent extent, Read& read) : read_(read) {
    part_.Append(fmt::format(R"({{"id":{},"bounded":{},"{}":[)", JsonString(plan.id),
                             extent == Extent::kBounded || !plan.table->HasSnapshots(), form));
    opening_bytes_ = part_.size();
  }

  // Append one value to it.
  Buffer& Next() {
    if (part_.size() > opening_bytes_) part_.Append(",");
    return part_;
  }

  void SendIfFull() {
    if (part_.size() >= kPartBytes) Send(R"(],"last":false})");
  }

  void SendLast() { Send(R"(],"last":true})"); }

 private:
  void Send(std::string_view ending) {
    part_.Append(ending);
    read_.SendKeys(part_.view());
    part_.Truncate(opening_bytes_);
  }

  Read& read_;
  Buffer part_;
  std::size_t opening_bytes_ = 0;
};

bool FitsSpans(Connection& connection, const Plan& plan, const TableSql& table) {
  const Column& column = *plan.key[0];
  if (plan.key.size() > 1 || !plan.IsPageable() ||
      plan.fields[plan.IndexOf(&column)].spelling != Spelling::kNative) {
    return false;
  }
  if (column.kind != ColumnKind::kUnsigned) return column.kind == ColumnKind::kSigned;
  const Condition too_large = fmt::format("{} > {}", QuoteName(column.name), INT64_MAX);
  return column.data_type != "bigint" ||
         connection.Query(table.Select("1", too_large) + " LIMIT 1").empty();
}

void AppendSpans(RowReader& reader, KeyParts& parts) {
  for (bool more = reader.Next(); more;) {
    const std::uint64_t first = reader.row()[0].integer;
    std::uint64_t last = first;
    while ((more = reader.Next()) && reader.row()[0].integer == last + 1) ++last;
    for (const std::uint64_t edge : {first, last}) {
      const fmt::format_int digits(static_cast<std::int64_t>(edge));
      parts.Next().Append({digits.data(), digits.size()});
    }
    parts.SendIfFull();
  }
}

void AppendValues(RowReader& reader, const Plan& plan, KeyParts& parts) {
  std::vector<Field> fields;
  for (const Column* column : plan.key) fields.push_back(plan.fields[plan.IndexOf(column)]);
  while (reader.Next()) {
    for (std::size_t i = 0; i < fields.size(); ++i) {
      AppendValue(fields[i], reader.row()[i], parts.Next());
    }
    parts.SendIfFull();
  }
}

}  // namespace

void SendKeyList(Connection& connection, Extent extent, Read& read) {
  if (read.round().hints() == Hints::kOff) return;
  const Plan& plan = read.plan();
  const TableSql table(plan);
  const bool as_spans = FitsSpans(connection, plan, table);
  std::vector<ColumnKind> kinds;
  for (const Column* column : plan.key) kinds.push_back(column->kind);
  RowReader reader(connection, table.SelectInOrder(QuotedList(plan.key), {}), kinds);
  KeyParts parts(plan, as_spans ? "runs" : "values", extent, read);
  if (as_spans) {
    AppendSpans(reader, parts);
  } else {
    AppendValues(reader, plan, parts);
  }
  parts.SendLast();
}

}  // namespace tap

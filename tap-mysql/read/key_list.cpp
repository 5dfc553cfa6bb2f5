#include "tap-mysql/read/key_list.h"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>

#include "tap-mysql/encode/value.h"
#include "tap-mysql/mysql/row_reader.h"

namespace tap {
namespace {

constexpr std::size_t kPartBytes = 300 << 10;
constexpr std::string_view kSpans = "runs";
constexpr std::string_view kValues = "values";

enum class Place { kEarlier, kLast };

// Is given the items of one JSON array.
using PartSink = std::function<void(std::string_view, Place)>;

std::string_view FormOf(Connection& connection, const Plan& plan) {
  const Column& column = *plan.key[0];
  if (plan.key.size() > 1 || !plan.IsPageable() ||
      plan.fields[plan.IndexOf(&column)].spelling != Spelling::kNative) {
    return kValues;
  }
  if (column.kind == ColumnKind::kSigned) return kSpans;
  if (column.kind != ColumnKind::kUnsigned) return kValues;
  const Condition too_large = fmt::format("{} > {}", QuoteName(column.name), INT64_MAX);
  const bool fits = column.data_type != "bigint" ||
                    connection.Query(TableSql(plan).Select("1", too_large) + " LIMIT 1").empty();
  return fits ? kSpans : kValues;
}

void ListKeys(Connection& connection, const Plan& plan, std::string_view form, const PartSink& sink,
              const Condition& wanted = kNoRow, const std::function<void(Row)>& take = {}) {
  Projection key = TableSql(plan).Key();
  if (take) key.Add(fmt::format("IF({}, 1, NULL)", wanted), ColumnKind::kSigned);
  RowReader reader(connection, TableSql(plan).SelectInOrder(key.list, {}), key.kinds);
  const auto next = [&] {
    if (!reader.Next()) return false;
    if (take && !reader.row().back().null) take(reader.row());
    return true;
  };
  Buffer part;
  const auto item = [&]() -> Buffer& {
    if (part.size() > 0) part.Append(",");
    return part;
  };
  std::vector<Field> fields;
  for (const Column* column : plan.key) fields.push_back(plan.fields[plan.IndexOf(column)]);
  for (bool more = next(); more;) {
    if (form == kSpans) {
      const std::uint64_t first = reader.row()[0].integer;
      std::uint64_t last = first;
      while ((more = next()) && reader.row()[0].integer == last + 1) ++last;
      for (const std::uint64_t edge : {first, last}) {
        const fmt::format_int digits(static_cast<std::int64_t>(edge));
        item().Append({digits.data(), digits.size()});
      }
    } else {
      for (std::size_t i = 0; i < fields.size(); ++i) {
        AppendValue(fields[i], reader.row()[i], item());
      }
      more = next();
    }
    if (part.size() < kPartBytes) continue;
    sink(part.view(), Place::kEarlier);
    part.Truncate(0);
  }
  sink(part.view(), Place::kLast);
}

void SendPart(std::string_view form, Extent extent, Read& read, std::string_view items,
              Place place) {
  const Plan& plan = read.plan();
  read.SendKeys(fmt::format(R"({{"id":{},"bounded":{},"{}":[{}],"last":{}}})", JsonString(plan.id),
                            extent == Extent::kBounded || !plan.table->HasSnapshots(), form, items,
                            place == Place::kLast));
}

void RequireTemporaryFile(bool works) {
  if (works) return;
  throw singer::Error(
      fmt::format("Cannot keep the list of keys in /tmp: {}. Make room there, or "
                  "give the replication key an index.",
                  std::strerror(errno)));
}

}  // namespace

void SendKeyList(Connection& connection, Extent extent, Read& read) {
  if (read.round().hints() == Hints::kOff) return;
  const std::string_view form = FormOf(connection, read.plan());
  ListKeys(connection, read.plan(), form, std::bind_front(SendPart, form, extent, std::ref(read)));
}

HeldKeyList::HeldKeyList(Connection& connection, const Plan& plan, const Condition& wanted,
                         const std::function<void(Row)>& take)
    : form_(FormOf(connection, plan)) {
  const auto hold = [this](std::string_view items, Place place) {
    if (place == Place::kLast) {
      last_part_ = items;
      return;
    }
    if (!earlier_parts_) earlier_parts_.reset(std::tmpfile());
    RequireTemporaryFile(earlier_parts_ &&
                         std::fwrite(items.data(), items.size(), 1, earlier_parts_.get()) == 1);
    sizes_.push_back(items.size());
  };
  ListKeys(connection, plan, form_, hold, wanted, take);
}

void HeldKeyList::Send(Extent extent, Read& read) {
  RequireTemporaryFile(!earlier_parts_ || std::fseek(earlier_parts_.get(), 0, SEEK_SET) == 0);
  for (const std::size_t size : sizes_) {
    std::string items(size, '\0');
    RequireTemporaryFile(std::fread(items.data(), size, 1, earlier_parts_.get()) == 1);
    SendPart(form_, extent, read, items, Place::kEarlier);
  }
  SendPart(form_, extent, read, last_part_, Place::kLast);
}

}  // namespace tap

#include "tap-mysql/mysql/row_reader.h"

#include "tap-mysql/mysql/handle.h"

namespace tap {

// Where the library puts one column's value.
struct Slot {
  ColumnKind kind = ColumnKind::kText;
  MysqlBool null = 0;
  MysqlBool truncated = 0;
  unsigned long length = 0;
  float single = 0;
  MYSQL_TIME time{};
  std::string bytes;
};

namespace {

constexpr std::size_t kFirstBufferBytes = 256;
constexpr unsigned kDefinitionChanged = 1412;

MYSQL_BIND BindSlot(Slot& slot, Cell& cell) {
  MYSQL_BIND bind{};
  bind.is_null = &slot.null;
  bind.error = &slot.truncated;
  bind.length = &slot.length;
  const auto use = [&bind](enum_field_types type, void* buffer) {
    bind.buffer_type = type;
    bind.buffer = buffer;
  };
  if (slot.kind == ColumnKind::kSigned || slot.kind == ColumnKind::kUnsigned) {
    use(MYSQL_TYPE_LONGLONG, &cell.integer);
    bind.is_unsigned = static_cast<MysqlBool>(slot.kind == ColumnKind::kUnsigned);
  } else if (slot.kind == ColumnKind::kFloat) {
    use(MYSQL_TYPE_FLOAT, &slot.single);
  } else if (slot.kind == ColumnKind::kDouble) {
    use(MYSQL_TYPE_DOUBLE, &cell.real);
  } else if (slot.kind == ColumnKind::kTime) {
    use(MYSQL_TYPE_TIME, &slot.time);
  } else if (IsDated(slot.kind)) {
    use(MYSQL_TYPE_DATETIME, &slot.time);
  } else {
    slot.bytes.resize(std::max(slot.bytes.size(), kFirstBufferBytes));
    use(MYSQL_TYPE_BLOB, slot.bytes.data());
    bind.buffer_length = slot.bytes.size();
  }
  return bind;
}

void FillCell(const Slot& slot, Cell& cell) {
  cell.null = slot.null != 0;
  if (cell.null) return;
  const MYSQL_TIME& time = slot.time;
  switch (slot.kind) {
    case ColumnKind::kSigned:
    case ColumnKind::kUnsigned:
    case ColumnKind::kDouble:
      break;
    case ColumnKind::kFloat:
      cell.real = slot.single;
      break;
    case ColumnKind::kBit:
      cell.integer = 0;
      for (const char byte : std::string_view(slot.bytes.data(), slot.length)) {
        cell.integer = cell.integer << 8 | static_cast<unsigned char>(byte);
      }
      break;
    case ColumnKind::kDate:
    case ColumnKind::kDateTime:
    case ColumnKind::kTimestamp:
    case ColumnKind::kTime:
      cell.clock = {time.year,
                    time.month,
                    time.day,
                    time.hour,
                    time.minute,
                    time.second,
                    static_cast<unsigned>(time.second_part),
                    time.neg != 0};
      break;
    default:
      cell.bytes = {slot.bytes.data(), slot.length};
  }
}

}  // namespace

class RowReader::Statement {
 public:
  Statement(Handle& handle, const std::vector<ColumnKind>& kinds, std::vector<Cell>& cells)
      : handle_(handle), cells_(cells), slots_(kinds.size()), binds_(kinds.size()) {
    for (std::size_t i = 0; i < kinds.size(); ++i) {
      slots_[i].kind = kinds[i];
      binds_[i] = BindSlot(slots_[i], cells_[i]);
    }
  }
  Statement(const Statement&) = delete;
  Statement& operator=(const Statement&) = delete;
  ~Statement() {
    if (streaming_) handle_.Sever();
  }

  void Execute(const std::string& sql) {
    statement_.reset(mysql_stmt_init(handle_.get()));
    if (!statement_) throw handle_.LastError();
#ifdef MARIADB_PACKAGE_VERSION_ID
    // With MariaDB this saves a round trip.
    Check(mariadb_stmt_execute_direct(statement_.get(), sql.data(), sql.size()));
#else
    Check(mysql_stmt_prepare(statement_.get(), sql.data(), sql.size()));
    Check(mysql_stmt_execute(statement_.get()));
#endif
    streaming_ = true;
    if (mysql_stmt_field_count(statement_.get()) != binds_.size()) {
      throw singer::SettingsError("The where setting must be a condition and nothing more.");
    }
    Check(mysql_stmt_bind_result(statement_.get(), binds_.data()));
  }

  bool Fetch() {
    const int status = mysql_stmt_fetch(statement_.get());
    if (status == MYSQL_DATA_TRUNCATED) {
      FetchLongValues();
    } else if (status != 0) {
      streaming_ = false;
      if (status == MYSQL_NO_DATA) return false;
      Check(status);
    }
    for (std::size_t i = 0; i < slots_.size(); ++i) FillCell(slots_[i], cells_[i]);
    return true;
  }

 private:
  void FetchLongValues() {
    for (std::size_t i = 0; i < slots_.size(); ++i) {
      Slot& slot = slots_[i];
      if (slot.null != 0 || slot.truncated == 0) continue;
      if (slot.length <= slot.bytes.size() || slot.bytes.empty()) {
        throw ServerError(kDefinitionChanged, "A column's type changed during the run");
      }
      slot.bytes = std::string(slot.length + slot.length / 8, '\0');
      binds_[i] = BindSlot(slot, cells_[i]);
      Check(mysql_stmt_fetch_column(statement_.get(), &binds_[i], static_cast<unsigned>(i), 0));
    }
    // Connector/C would keep a flag across rows in which the column is NULL.
    for (Slot& slot : slots_) slot.truncated = 0;
    Check(mysql_stmt_bind_result(statement_.get(), binds_.data()));
  }

  void Check(int status) const {
    if (status == 0) return;
    // Connector/C reports a cut result on the connection alone.
    if (mysql_stmt_errno(statement_.get()) == 0) throw handle_.LastError();
    throw ServerError(mysql_stmt_errno(statement_.get()), mysql_stmt_error(statement_.get()));
  }

  Handle& handle_;
  std::vector<Cell>& cells_;
  std::vector<Slot> slots_;
  std::vector<MYSQL_BIND> binds_;
  std::unique_ptr<MYSQL_STMT, decltype(&mysql_stmt_close)> statement_{nullptr, &mysql_stmt_close};
  bool streaming_ = false;
};

RowReader::RowReader(Connection& connection, const std::string& sql,
                     const std::vector<ColumnKind>& kinds)
    : cells_(kinds.size()),
      statement_(std::make_unique<Statement>(connection.handle(), kinds, cells_)) {
  statement_->Execute(sql);
}

RowReader::~RowReader() = default;

bool RowReader::Next() { return statement_->Fetch(); }

}  // namespace tap

#include "target-sqlite/decode/decoder.h"

#include <fmt/core.h>

#include <set>

#include "common/errors.h"
#include "common/log.h"
#include "common/text.h"
#include "target-sqlite/decode/batch_files.h"
#include "target-sqlite/decode/outbox.h"
#include "target-sqlite/decode/record_decoder.h"
#include "target-sqlite/decode/state_decoder.h"

namespace target {
namespace {

static_assert(kLinePadding >= simdjson::SIMDJSON_PADDING);

constexpr std::size_t kMaxUnknownTypesNamed = 10;

// The members of a message, whatever its type, other than `record`.
struct Envelope {
  std::string_view type;
  std::string_view value;
  bool has_hints = false;
  bool has_record = false;
  bool record_decoded = false;
};

class Decoder {
 public:
  explicit Decoder(const MessageSink& sink) : outbox_(sink) {}

  void DecodeInput(LineReader::Source source) {
    ForEachLine(std::move(source), "the input", [this](auto line) { DecodeMessage(line); });
  }

 private:
  template <typename Visit>
  void ForEachLine(LineReader::Source source, std::string_view origin, Visit visit) {
    LineReader reader(std::move(source));
    std::uint64_t number = 1;
    bool unterminated = false;
    const auto fail = [&](std::string_view problem) {
      outbox_.Flush();
      if (problem.ends_with('.')) problem.remove_suffix(1);
      throw singer::Error(fmt::format(
          "Line {} of {}{}: {}.", number, origin, stream_ ? ", stream " + *stream_ : "",
          unterminated
              ? fmt::format("The input ends in mid-line, so the tap has probably failed. {}",
                            problem)
              : problem));
    };
    try {
      while (std::optional<singer::Buffer> lines = reader.Next()) {
        const auto backing = std::make_shared<Backing>(std::move(*lines));
        for (std::string_view rest = backing->lines.view(); !rest.empty(); ++number) {
          const std::size_t size = std::min(rest.find('\n'), rest.size());
          unterminated = size == rest.size();
          const std::string_view line = Content(rest.substr(0, size));
          rest.remove_prefix(unterminated ? size : size + 1);
          if (backing_ != backing) backing_ = backing;
          if (!line.empty()) visit(line);
        }
        outbox_.Flush();
        backing_.reset();
      }
    } catch (const simdjson::simdjson_error& error) {
      fail(fmt::format("This is not a valid JSON message. {}", error.what()));
    } catch (const singer::Error& error) {
      fail(error.what());
    }
  }

  static std::string_view Content(std::string_view line) {
    if (line.starts_with('{')) return line;
    if (singer::HasUtf16Bom(line)) {
      throw singer::Error("The text is UTF-16. Save it as UTF-8");
    }
    line = singer::Trim(singer::WithoutBom(line));
    if (!line.empty() && line[0] != '{') {
      throw singer::Error(
          "This is not a valid JSON message. Only those may be on the tap's stdout");
    }
    return line;
  }

  ondemand::document Parse(std::string_view line) {
    return parser_.iterate(line.data(), line.size(), line.size() + kLinePadding);
  }

  static void RequireEnd(ondemand::document& document) {
    if (document.current_location().error() != simdjson::OUT_OF_BOUNDS) {
      throw singer::Error("More follows the message. Each needs a line of its own");
    }
  }

  void DecodeMessage(std::string_view line) {
    stream_ = nullptr;
    ondemand::document document = Parse(line);
    const Envelope envelope = DecodeEnvelope(document.get_object());
    RequireEnd(document);
    if (envelope.record_decoded && !envelope.has_hints) return AddRow(Records(), line);
    // Members that cannot be decoded until others are known get a second pass.
    const auto revisit = [&](std::string_view name) {
      document.rewind();
      return document[name];
    };
    const std::string type = singer::Upper(singer::Trim(envelope.type));
    if (type == "RECORD") {
      RecordDecoder& records = Records();
      if (!envelope.record_decoded) {
        ondemand::object record;
        if (revisit("record").get(record) != simdjson::SUCCESS) {
          throw singer::Error("The RECORD has no \"record\" object");
        }
        records.Decode(record, *backing_, row_);
      }
      if (envelope.has_hints) records.ApplyExact(RawJson(revisit("x-sync")), *backing_, row_);
      AddRow(records, line);
    } else if (type == "STATE") {
      if (envelope.value.empty()) throw singer::Error("The STATE has no \"value\"");
      if (envelope.has_hints) {
        for (KeyPart& part : DecodeKeyParts(revisit("x-sync"), key_kinds_, backing_)) {
          const std::size_t weight = line.size() + part.values.size() * sizeof(Value);
          outbox_.Add({std::move(part), weight});
        }
        for (DigestPart& part : DecodeDigestParts(revisit("x-sync"))) {
          const std::size_t weight = part.text.size() + sizeof(Message);
          outbox_.Add({std::move(part), weight});
        }
      }
      outbox_.Add({DecodeState(envelope.value), envelope.value.size() + sizeof(Message)});
    } else if (type == "SCHEMA") {
      AddSchema(line);
    } else if (type == "ACTIVATE_VERSION") {
      if (row_[kVersionCell].type != Value::Type::kInteger) return;
      outbox_.Add({Activation{Stream(), row_[kVersionCell].integer}, sizeof(Message)});
    } else if (type == "BATCH") {
      DecodeBatch(line);
    } else if (type.empty()) {
      throw singer::Error("The message has no \"type\". Only Singer messages may be on stdout");
    } else if (envelope.has_record) {
      throw singer::Error(
          fmt::format("A message with a \"record\" must be of the type RECORD, not {:.40}", type));
    } else if (unknown_types_.size() < kMaxUnknownTypesNamed &&
               unknown_types_.insert(type).second) {
      singer::LogWarning("Skipping messages of the unknown type {:.40}.", type);
    }
  }

  [[gnu::flatten]] Envelope DecodeEnvelope(ondemand::object message) {
    Envelope envelope;
    row_.assign(kFirstFieldCell, {});
    const auto text = [this](ondemand::value& value) {
      const Value decoded = DecodeValue(value, Kind::kText, backing_->arena);
      return decoded.type == Value::Type::kText ? decoded.bytes() : std::string_view();
    };
    for (auto next : message) {
      ondemand::field& member = InPlace(next);
      const auto is = [name = member.key().raw()](std::string_view quoted) {
        return std::string_view(name - 1, quoted.size()) == quoted;
      };
      if (is("\"type\"")) {
        envelope.type = text(member.value());
      } else if (is("\"stream\"")) {
        Select(text(member.value()));
      } else if (is("\"record\"")) {
        envelope.has_record = true;
        if (envelope.type != "RECORD" || !stream_ || TokenOf(member.value()) != "{") continue;
        Records().Decode(member.value().get_object(), *backing_, row_);
        envelope.record_decoded = true;
      } else if (is("\"version\"")) {
        row_[kVersionCell] = DecodeValue(member.value(), Kind::kInteger, backing_->arena);
      } else if (is("\"time_extracted\"")) {
        row_[kTimeExtractedCell] = DecodeValue(member.value(), Kind::kText, backing_->arena);
      } else if (is("\"value\"")) {
        envelope.value = RawJson(member.value());
      } else if (is("\"x-sync\"")) {
        envelope.has_hints = TokenOf(member.value()) == "{";
      }
    }
    return envelope;
  }

  void Select(std::string_view stream) {
    if (stream.empty()) return;
    if (stream != selected_) {
      selected_ = stream;
      const auto found = streams_.find(selected_);
      records_ = found == streams_.end() ? nullptr : &found->second;
    }
    stream_ = &selected_;
  }

  [[nodiscard]] const std::string& Stream() const {
    if (stream_ == nullptr) throw singer::Error("The message has no \"stream\"");
    return *stream_;
  }

  [[nodiscard]] RecordDecoder& Records() const {
    if (Stream().empty() || records_ == nullptr) {
      throw singer::Error("A record comes before the stream's SCHEMA");
    }
    return *records_;
  }

  void AddRow(const RecordDecoder& records, std::string_view line) {
    records.RequireKey(row_);
    outbox_.AddRow(records.schema(), row_, backing_, line.size());
  }

  void AddSchema(std::string_view line) {
    std::size_t& last = plain_schema_hashes_[Stream()];
    const std::size_t hash = std::hash<std::string_view>()(line);
    if (hash == last) return;
    const auto schema = std::make_shared<const StreamSchema>(ParseSchemaMessage(line));
    last = schema->hints ? 0 : hash;
    if (schema->hints) {
      std::vector<Kind>& kinds = key_kinds_[schema->hints->id] = {};
      for (const std::size_t field : schema->key) kinds.push_back(schema->fields[field].kind);
    }
    records_ = &streams_.insert_or_assign(Stream(), RecordDecoder(schema)).first->second;
    outbox_.Add({schema, line.size()});
  }

  void DecodeBatch(std::string_view message) {
    RecordDecoder& records = Records();
    row_[kTimeExtractedCell] = {};
    if (row_[kVersionCell].type != Value::Type::kInteger) row_[kVersionCell] = {};
    outbox_.Flush();
    for (const std::string& path : BatchPaths(message)) {
      ForEachLine(OpenBatchFile(path), path, [&](std::string_view line) {
        ondemand::document document = Parse(line);
        records.Decode(document.get_object(), *backing_, row_);
        RequireEnd(document);
        AddRow(records, line);
      });
    }
  }

  Outbox outbox_;
  ondemand::parser parser_;
  std::shared_ptr<Backing> backing_;  // Of the current line.
  std::vector<Value> row_;

  std::unordered_map<std::string, RecordDecoder> streams_;
  std::string selected_;                 // The stream last named,
  RecordDecoder* records_ = nullptr;     // and its decoder, if it has had a SCHEMA.
  const std::string* stream_ = nullptr;  // Set if the current message has named it.

  // Other taps repeat a SCHEMA, which means nothing. With hints it begins a new read.
  std::unordered_map<std::string, std::size_t> plain_schema_hashes_;
  KeyKinds key_kinds_;
  std::set<std::string> unknown_types_;
};

}  // namespace

void DecodeMessages(LineReader::Source source, const MessageSink& sink) {
  Decoder(sink).DecodeInput(std::move(source));
}

}  // namespace target

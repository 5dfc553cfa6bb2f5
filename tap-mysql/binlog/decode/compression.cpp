#include "tap-mysql/binlog/decode/compression.h"

#include <zlib.h>
#include <zstd.h>

#include <new>

#include "tap-mysql/binlog/decode/bytes.h"
#include "tap-mysql/binlog/decode/event.h"

namespace tap::binlog {
namespace {

constexpr std::uint64_t kLargestEvent = 1 << 30;
constexpr std::uint64_t kBestDeflateRatio = 1032;
constexpr std::size_t kUnpackStep = 128 << 10;
constexpr const char* kBadCompression = "compressed data cannot be unpacked";

// Returns the start of an event that is not yet whole.
std::string_view VisitWholeEvents(std::string_view bytes,
                                  const std::function<void(std::string_view)>& visit) {
  while (bytes.size() >= kHeaderBytes) {
    const std::uint64_t size = DeclaredSize(bytes);
    Require(size >= kHeaderBytes && size <= kLargestEvent, kBadCompression);
    if (size > bytes.size()) break;
    visit(bytes.substr(0, size));
    bytes.remove_prefix(size);
  }
  return bytes;
}

}  // namespace

std::string_view Inflate(std::string_view packed, std::string& room) {
  if (packed.empty()) return packed;
  ByteReader reader(packed);
  const std::uint8_t header = reader.Byte();
  if (header == 0) return reader.rest();
  Require((header & 0xF0) == 0x80, kBadCompression);
  const std::uint64_t size = BigEndian(reader.Take(header & 7));
  Require(size <= kLargestEvent && size <= packed.size() * kBestDeflateRatio, kBadCompression);
  room.resize(size);

  z_stream stream{};
  const bool bare = (header & 8) != 0;
  if (inflateInit2(&stream, bare ? -MAX_WBITS : MAX_WBITS) != Z_OK) throw std::bad_alloc();
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(reader.rest().data()));
  stream.avail_in = static_cast<uInt>(reader.rest().size());
  stream.next_out = reinterpret_cast<Bytef*>(room.data());
  stream.avail_out = static_cast<uInt>(size);
  const int status = inflate(&stream, Z_FINISH);
  inflateEnd(&stream);
  Require(status == Z_STREAM_END && stream.avail_out == 0, kBadCompression);
  return room;
}

void PayloadReader::Free::operator()(ZSTD_DCtx* context) const { ZSTD_freeDCtx(context); }

void PayloadReader::ForEachEvent(std::string_view body,
                                 const std::function<void(std::string_view)>& visit) {
  constexpr std::uint64_t kAlgorithmField = 2;
  constexpr std::uint64_t kZstd = 0;
  constexpr std::uint64_t kUncompressed = 255;
  ByteReader reader(body);
  std::uint64_t algorithm = kUncompressed;
  while (const std::uint64_t field = reader.Packed()) {
    ByteReader value(reader.Take(reader.Packed()));
    if (field == kAlgorithmField) algorithm = value.Packed();
  }
  if (algorithm == kUncompressed) {
    Require(VisitWholeEvents(reader.rest(), visit).empty(), kBadCompression);
    return;
  }
  Require(algorithm == kZstd, "a transaction is compressed in an unknown way");

  if (!context_) context_.reset(ZSTD_createDCtx());
  if (!context_) throw std::bad_alloc();
  ZSTD_DCtx_reset(context_.get(), ZSTD_reset_session_only);
  ZSTD_inBuffer in{reader.rest().data(), reader.rest().size(), 0};
  std::size_t held = 0;
  for (bool more = true; more;) {
    if (plain_.size() < held + kUnpackStep) plain_.resize(held + kUnpackStep);
    ZSTD_outBuffer out{plain_.data(), plain_.size(), held};
    Require(ZSTD_isError(ZSTD_decompressStream(context_.get(), &out, &in)) == 0, kBadCompression);
    more = in.pos < in.size || out.pos == out.size;
    const std::string_view rest = VisitWholeEvents({plain_.data(), out.pos}, visit);
    held = rest.size();
    if (held < out.pos) std::char_traits<char>::move(plain_.data(), rest.data(), held);
  }
  Require(held == 0, kBadCompression);
}

}  // namespace tap::binlog

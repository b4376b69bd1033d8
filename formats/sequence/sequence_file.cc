#include "formats/sequence/sequence_file.h"

#include <fmt/format.h>

#include "common/errors/record_limit.h"
#include "formats/objects/stored_file.h"
#include "formats/storage/input_stream.h"

namespace faro {
namespace {

constexpr std::string_view kSyncEscape = "\xFF\xFF\xFF\xFF";
constexpr size_t kSyncSize = 16;
constexpr size_t kWindowSize = 128 * kKiB;
constexpr size_t kLongestNumber = 9;

Codec CodecOfClass(std::string_view java_class, const fs::path& path) {
  constexpr auto kClasses = std::to_array<std::pair<std::string_view, Codec>>({
      {".DefaultCodec", Codec::kDeflate},
      {".DeflateCodec", Codec::kDeflate},
      {".GzipCodec", Codec::kGzip},
      {".BZip2Codec", Codec::kBzip2},
      {".ZStandardCodec", Codec::kZstd},
      {".SnappyCodec", Codec::kHadoopSnappy},
      {".Lz4Codec", Codec::kHadoopLz4},
  });
  for (const auto& [name, codec] : kClasses) {
    if (java_class.ends_with(name)) return codec;
  }
  throw FatalError(fmt::format("{} is a SequenceFile compressed by {}, which Faro does not read",
                               path.string(), Legible(java_class, 100)),
                   "write it with deflate, gzip, bzip2, zstd, Snappy or LZ4");
}

}  // namespace

SequenceFile::SequenceFile(const fs::path& path, uint64_t memory)
    : file_(OpenStored(path)), size_(file_.Size()), memory_(memory) {
  ReadHeader();
}

void SequenceFile::ReadHeader() {
  const std::string_view head = Peek(kWindowSize);
  ByteCursor in(head);
  const char version = in.Take(4)[3];
  key_class_ = in.TakeText();
  value_class_ = in.TakeText();
  const bool is_compressed = in.Take(1)[0] != 0;
  has_blocks_ = in.Take(1)[0] != 0;
  if (has_blocks_ && !is_compressed) throw DamagedArchive("incorrect header");
  if (is_compressed) {
    const Codec codec = version >= 5 ? CodecOfClass(in.TakeText(), file_.Path()) : Codec::kDeflate;
    decompressor_ = Decompressor::For(codec, WindowLimit(memory_));
  }
  for (int64_t texts = version >= 6 ? int64_t{2} * in.TakeBigEndian<int32_t>() : 0; texts > 0;
       --texts)
    in.TakeText();
  sync_ = std::string(kSyncEscape).append(in.Take(kSyncSize));
  offset_ = head.size() - in.Left();
}

// Fewer bytes at the end of the file.
std::string_view SequenceFile::Peek(size_t size) {
  size = std::min<uint64_t>(size, size_ - offset_);
  if (offset_ < window_offset_ || offset_ + size > window_offset_ + window_.size()) {
    window_offset_ = offset_;
    window_.resize(std::max(size, kWindowSize));
    window_.resize(file_.ReadAt(offset_, window_));
  }
  return std::string_view(window_).substr(offset_ - window_offset_, size);
}

std::string_view SequenceFile::Take(int64_t size) {
  if (size < 0) throw DamagedArchive("incorrect length");
  const auto wanted = static_cast<uint64_t>(size);
  if (wanted > size_ - offset_) throw DamagedArchive("it is truncated");
  if (wanted > 2 * MaxRecordSize(memory_)) throw TooLarge("record", wanted, memory_);
  const std::string_view bytes = ByteCursor(Peek(wanted)).Take(size);
  offset_ += wanted;
  return bytes;
}

void SequenceFile::Seek(uint64_t begin, uint64_t end) {
  if (begin == 0) return;
  before_first_run_ = false;
  end = std::min(end, size_);
  for (offset_ = std::max(offset_, begin); offset_ < end;) {
    const std::string_view bytes =
        Peek(std::min<uint64_t>(kWindowSize, end - offset_ + sync_.size() - 1));
    if (const size_t found = bytes.find(sync_); found != std::string_view::npos) {
      offset_ += found;
      return;
    }
    offset_ += std::max(bytes.size(), sync_.size()) - sync_.size() + 1;
  }
  offset_ = size_;
}

std::optional<uint64_t> SequenceFile::NextRun() {
  if (std::exchange(before_first_run_, false)) return 0;
  if (offset_ == size_) return std::nullopt;
  const uint64_t start = offset_;
  if (Take(std::ssize(sync_)) != sync_) throw DamagedArchive("incorrect sync mark");
  if (has_blocks_ && offset_ != size_ && Peek(kSyncEscape.size()) != kSyncEscape) ReadBlock();
  return start;
}

std::string_view SequenceFile::Unpack(std::string_view stored, uint64_t limit,
                                      raw::ByteBuilder& plain) {
  plain.Clear();
  std::span<char> in(const_cast<char*>(stored.data()), stored.size());
  for (bool ended = in.empty(); !ended || !in.empty();) {
    constexpr size_t kStep = 64 * kKiB;
    const size_t left_before = in.size();
    std::span<char> out(plain.Room(kStep), kStep);
    ended = decompressor_->Pump(in, out);
    plain.Extend(out.data());
    if (!ended && out.size() == kStep && in.size() == left_before)
      throw DamagedArchive("incomplete data");
    if (plain.Size() <= limit) continue;
    throw FatalError(
        fmt::format(
            "a compressed record or block holds more than the limit of {}, a quarter of --memory",
            FormatSize(2 * MaxRecordSize(memory_))),
        "raise --memory");
  }
  return plain.View();
}

void SequenceFile::ReadBlock() {
  const auto take_number = [this] {
    const std::string_view bytes = Peek(kLongestNumber);
    ByteCursor in(bytes);
    const int64_t number = in.TakeVariable();
    offset_ += bytes.size() - in.Left();
    return number;
  };
  left_in_block_ = take_number();
  if (left_in_block_ <= 0) throw DamagedArchive("incorrect count");
  block_.clear();
  uint64_t room = 2 * MaxRecordSize(memory_);
  for (raw::ByteBuilder& plain : plain_)
    room -= block_.emplace_back(Unpack(Take(take_number()), room, plain)).Left();
}

SequenceFile::Pair SequenceFile::ReadRecord() {
  ByteCursor sizes(Take(2 * sizeof(int32_t)));
  const auto size = sizes.TakeBigEndian<int32_t>();
  const auto key_size = sizes.TakeBigEndian<int32_t>();
  ByteCursor record(Take(size));
  const std::string_view key = record.Take(key_size);
  const std::string_view value = record.Take(size - key_size);
  return {key, decompressor_ ? Unpack(value, 2 * MaxRecordSize(memory_), plain_[0]) : value};
}

std::optional<SequenceFile::Pair> SequenceFile::NextPair() {
  if (left_in_block_ == 0) {
    if (has_blocks_ || offset_ == size_ || Peek(kSyncEscape.size()) == kSyncEscape)
      return std::nullopt;
    return ReadRecord();
  }
  const Pair pair{block_[1].Take(block_[0].TakeVariable()),
                  block_[3].Take(block_[2].TakeVariable())};
  if (--left_in_block_ == 0 && std::ranges::any_of(block_, &ByteCursor::Left))
    throw DamagedArchive("incorrect count");
  return pair;
}

}  // namespace faro

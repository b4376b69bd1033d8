#include "formats/storage/input_stream.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "common/errors/error.h"
#include "common/errors/stated_limits.h"
#include "common/text/text.h"
#include "formats/objects/stored_file.h"

namespace faro {
namespace {

constexpr size_t kStoredChunk = 128 * kKiB;
constexpr uint64_t kLeastToReadAhead = 4 * kMiB;

Codec CodecOfText(const File& file) {
  const FileKind kind = Identify(file);
  if (kind.container == Container::kNone) return kind.codec;
  const std::string name = ShellQuote(file.Path().string());
  throw FatalError(
      fmt::format("{} is a {}, which is read as a table and not as text", file.Path().string(),
                  kind.container == Container::kParquet ? "Parquet file" : "SequenceFile"),
      fmt::format(
          "give the mapper faro::Columns, or make lines of it: faro group {} --output lines.tsv",
          name));
}

std::pair<std::string, std::shared_ptr<const SeekIndex>> indexed_file;

std::shared_ptr<const SeekIndex> SeekIndexOf(const std::string& path) {
  return indexed_file.first == path ? indexed_file.second : nullptr;
}

// It keeps its place, so reading on is cheap.
class IndexedText final : public File::Remote {
 public:
  IndexedText(std::string path, std::shared_ptr<const SeekIndex> index)
      : path_(std::move(path)), index_(std::move(index)) {}

  size_t ReadAt(uint64_t offset, std::span<char> buffer) override {
    if (offset >= Size()) return 0;
    // The reader of the same range refuses a window that is too large.
    if (!stream_ || offset != next_offset_)
      stream_.emplace(path_, offset, kMemoryForLargestRecord, Expected::kText);
    size_t done = 0;
    for (size_t got = 1; got != 0 && done < buffer.size(); done += got)
      got = stream_->Read(buffer.subspan(done));
    next_offset_ = offset + done;
    return done;
  }

  uint64_t Size() const override { return index_->text_size; }
  std::string Version() const override { return OpenStored(path_).Version(); }

 private:
  std::string path_;
  std::shared_ptr<const SeekIndex> index_;
  std::optional<InputStream> stream_;
  uint64_t next_offset_ = 0;
};

}  // namespace

// Few records are near their limit, so the half of the budget that is kept for them is free. zstd's
// usual levels look back 8 MiB.
uint64_t WindowLimit(uint64_t memory) { return std::max(8 * kMiB, memory / 2); }

Error WindowError(const fs::path& path, const WindowTooLarge& window) {
  return FatalError(
      fmt::format("{} was compressed with a larger window than --memory allows", path.string()),
      fmt::format("give --memory {}M, or decompress it into a pipe",
                  std::bit_ceil(2 * window.needed) / kMiB));
}

void UseSeekIndex(std::string path, std::shared_ptr<const SeekIndex> index) {
  indexed_file = {std::move(path), std::move(index)};
}

File OpenSeekableText(const std::string& path) {
  auto index = SeekIndexOf(path);
  return index ? File(path, std::make_unique<IndexedText>(path, std::move(index)))
               : OpenStored(path);
}

InputStream::InputStream(const fs::path& path, uint64_t offset, uint64_t memory, Expected expected)
    : file_(OpenStored(path)),
      expected_(expected),
      codec_(CodecOfText(file_)),
      index_(SeekIndexOf(path)),
      decompressor_(Decompressor::For(codec_, WindowLimit(memory))),
      stored_offset_(codec_ != Codec::kNone ? 0 : offset),
      stored_(decompressor_ ? kStoredChunk : 0) {
  if (codec_ == Codec::kZip) zip_.emplace(file_);
  if (index_) {
    const SeekIndex::Unit& unit = index_->units[next_unit_ = index_->UnitOf(offset)];
    stored_offset_ = unit.first_bit / 8;
    produced_ = unit.text_offset;
  }
  std::vector<char> passed(codec_ != Codec::kNone ? std::min<uint64_t>(offset, kStoredChunk) : 0);
  while (!passed.empty() && produced_ < offset &&
         Read(std::span(passed).first(std::min<uint64_t>(passed.size(), offset - produced_))) !=
             0) {
  }
}

size_t InputStream::Read(std::span<char> buffer) {
  if (codec_ == Codec::kNone) {
    const size_t got = file_.ReadAt(stored_offset_, buffer);
    if (stored_offset_ == 0) ExpectText({buffer.data(), got}, expected_, file_.Path(), codec_);
    stored_offset_ += got;
    return got;
  }
  // With an index, other tasks have the other cores.
  if (!ahead_ && !index_ && produced_ >= kLeastToReadAhead) {
    ahead_ = std::make_unique<ReadAhead>(
        [this](std::span<char> chunk) { return ReadCompressed(chunk); });
  }
  return ahead_ ? ahead_->Read(buffer) : ReadCompressed(buffer);
}

size_t InputStream::ReadCompressed(std::span<char> buffer) {
  const size_t got = fault_ ? 0 : Decompress(buffer);
  if (got == 0 && fault_) Refuse(*fault_);
  if (produced_ == 0) ExpectText({buffer.data(), got}, expected_, file_.Path(), codec_);
  produced_ += got;
  return got;
}

std::span<char> InputStream::ReadStored() {
  if (!index_ || codec_ != Codec::kBzip2) {
    const size_t got = file_.ReadAt(stored_offset_, stored_);
    stored_offset_ += got;
    return std::span(stored_).first(got);
  }
  if (next_unit_ == index_->units.size()) return {};
  const SeekIndex::Unit& block = index_->units[next_unit_++];
  stored_offset_ = block.end_bit / 8;
  return stored_ = Bzip2StreamOf(file_, block);
}

void InputStream::Pump(std::span<char>& room) {
  while (!room.empty() && !fault_) {
    if (unread_.empty()) unread_ = ReadStored();
    const bool at_end = unread_.empty();
    if (between_members_) {
      if (at_end) break;
      while (decompressor_->AllowsPadding() && !unread_.empty() && unread_.front() == 0)
        unread_ = unread_.subspan(1);
      if (unread_.empty()) continue;
    }
    const size_t room_before = room.size();
    between_members_ = decompressor_->Pump(unread_, room);
    if (at_end && !between_members_ && room.size() == room_before) fault_ = "truncated";
  }
}

size_t InputStream::Decompress(std::span<char> buffer) {
  std::span<char> room = buffer;
  try {
    if (zip_) {
      room = room.subspan(zip_->Read(room));
      stored_offset_ = zip_->StoredOffset();
    } else {
      Pump(room);
    }
  } catch (const DamagedArchive& damage) {
    fault_ = fmt::format("damaged ({})", damage.what());
  } catch (const WindowTooLarge& window) {
    throw WindowError(file_.Path(), window);
  }
  return buffer.size() - room.size();
}

void InputStream::Refuse(std::string_view fault) const {
  throw ErrorAt(
      file_.Path(), produced_,
      FatalError(fmt::format("the {} data is {}", NameOf(codec_), fault),
                 fmt::format("get the file again; `{}` fails on it too", UnpackCommand(codec_))));
}

}  // namespace faro

#include "formats/lines/fixed_records.h"

#include <faro/raw/bytes.h>
#include <fmt/format.h>

#include "common/errors/record_limit.h"
#include "formats/objects/stored_file.h"
#include "formats/storage/input_stream.h"

namespace faro {
namespace {

class FixedRecords final : public Source {
 public:
  FixedRecords(FileRange range, uint32_t size, uint64_t memory)
      : range_(std::move(range)),
        size_(size),
        memory_(memory),
        file_(OpenStored(range_.path)),
        next_offset_(size == 0 ? 0 : (range_.begin + size - 1) / size * size),
        has_ended_(size == 0 && range_.begin != 0) {
    if (size > MaxRecordSize(memory)) throw TooLarge("record", size, memory);
    if (CodecByName(range_.path) != Codec::kNone)
      stream_.emplace(range_.path, next_offset_, memory, Expected::kAnything);
  }

  SourceBatch Next() override {
    if (has_ended_ || next_offset_ >= range_.end) return {};
    offset_ = next_offset_;
    bytes_.Clear();
    size_ == 0 ? ReadWhole() : ReadSome();
    return {{records_.data(), nullptr, records_.size(), 0}};
  }

  ReadPosition Position() const override {
    return {bytes_.View().data(), offset_, next_offset_,
            stream_ ? stream_->StoredOffset() : next_offset_};
  }

 private:
  static constexpr size_t kBatchBytes = 128 * kKiB;

  void Read(size_t size) {
    while (size != 0 && !has_ended_) {
      const std::span room(bytes_.Room(size), size);
      const size_t got = stream_ ? stream_->Read(room) : file_.ReadAt(next_offset_, room);
      bytes_.Extend(room.data() + got);
      next_offset_ += got;
      size -= got;
      has_ended_ = got == 0;
    }
  }

  void ReadWhole() {
    while (!has_ended_) {
      if (const uint64_t size = stream_ ? next_offset_ : file_.Size();
          size > MaxRecordSize(memory_))
        throw ErrorAt(range_.path, 0, TooLarge("file", size, memory_));
      Read(kBatchBytes);
    }
    records_ = {{bytes_.View().data(), static_cast<uint32_t>(bytes_.Size()), 0}};
  }

  void ReadSome() {
    const uint64_t left = (range_.end - offset_ - 1) / size_ + 1;
    Read(size_ * std::min(left, std::clamp<uint64_t>(kBatchBytes / size_, 1, raw::kBatchRecords)));
    if (const size_t rest = bytes_.Size() % size_; rest != 0) {
      throw FatalError(
          fmt::format("{} ends {} into a record of {}", range_.path, Plural(rest, "byte"), size_),
          "check the job's FixedLength, and that the file is whole");
    }
    records_.clear();
    for (size_t at = 0; at < bytes_.Size(); at += size_)
      records_.push_back({bytes_.View().data() + at, size_, 0});
  }

  FileRange range_;
  uint32_t size_;
  uint64_t memory_;
  File file_;
  std::optional<InputStream> stream_;
  uint64_t offset_ = 0;  // Of the bytes that it holds.
  uint64_t next_offset_;
  bool has_ended_;
  raw::ByteBuilder bytes_;
  std::vector<raw::Record> records_;
};

}  // namespace

std::unique_ptr<Source> OpenFixedRecords(const FileRange& range, uint32_t size, uint64_t memory) {
  return std::make_unique<FixedRecords>(range, size, memory);
}

}  // namespace faro

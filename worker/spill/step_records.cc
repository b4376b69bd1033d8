#include "worker/spill/step_records.h"

#include <faro/raw/bytes.h>
#include <fmt/format.h>

#include "common/protocol/attempt_name.h"
#include "formats/objects/stored_file.h"
#include "worker/spill/segment_reader.h"

namespace faro {
namespace {

constexpr uint32_t kSegmentsPerFile = 256;
constexpr uint64_t kSegmentSize = 256 * kKiB;

class StepRecordSource final : public Source {
 public:
  StepRecordSource(const FileRange& range, bool sample)
      : file_(std::make_shared<File>(OpenStored(range.path))),
        range_(range),
        sample_(sample),
        wanted_(sample ? range.end - range.begin : UINT64_MAX) {}

  SourceBatch Next() override {
    while (wanted_ != 0 && (reader_ || OpenNextSegment())) {
      const raw::Records records = reader_->Next();
      for (const raw::Record& record : records)
        wanted_ -= std::min<uint64_t>(wanted_, record.Size());
      if (!records.empty()) return {{records.data(), nullptr, records.size(), 0}};
      reader_.reset();
    }
    return {};
  }

  ReadPosition Position() const override { return {.stored_offset = offset_}; }

 private:
  bool OpenNextSegment() {
    for (; segment_ < kSegmentsPerFile; ++segment_) {
      const IndexEntry entry = FindSegment(*file_, segment_);
      if (entry.size == 0 || entry.offset >= range_.end) break;
      if (entry.offset + (sample_ ? entry.size - 1 : 0) < range_.begin) continue;
      offset_ = entry.offset;
      const std::span buffer(buffer_.Reserve(entry.size), entry.size + raw::kPadding);
      reader_.emplace(OpenLocalSegment(file_, segment_), segment_, RecordShape(), buffer);
      ++segment_;
      return true;
    }
    return false;
  }

  std::shared_ptr<const File> file_;
  FileRange range_;
  bool sample_;
  uint64_t wanted_;
  uint32_t segment_ = 0;
  uint64_t offset_ = 0;
  raw::PaddedBuffer buffer_;
  std::optional<SegmentReader> reader_;
};

}  // namespace

void StepRecordWriter::Put(raw::Records records, const uint16_t* /*partitions*/) {
  for (const raw::Record& record : records) {
    if (segment_size_ >= kSegmentSize) {
      segment_size_ = 0;
      if (++segment_ == kSegmentsPerFile) Finish();
      if (writer_) writer_->StartPartition(segment_);
    }
    if (!writer_) {
      const fs::path folder = attempt_folder_ / kStepRecordsFolder;
      for (const fs::path& made : {attempt_folder_, folder}) MakeFolder(made, Disk::kOutput);
      path_ = folder / fmt::format("{:05}-{:07}", task_, files_++);
      writer_.emplace(path_, kSegmentsPerFile, RecordShape(), Disk::kOutput);
      segment_ = 0;
    }
    writer_->Put({&record, 1}, nullptr);
    segment_size_ += record.Size() + 2;
  }
}

void StepRecordWriter::Finish() {
  if (!writer_) return;
  writer_->Finish();
  writer_.reset();
  if (sync_) SyncPath(path_);
}

std::unique_ptr<Source> OpenStepRecords(const FileRange& range, bool sample) {
  return std::make_unique<StepRecordSource>(range, sample);
}

}  // namespace faro

// Reads the row groups of a range of a Parquet file, a batch at a time.
#include <arrow/array/util.h>
#include <arrow/io/file.h>
#include <arrow/scalar.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>
#include <parquet/statistics.h>

#include <filesystem>

#include "common/errors/stated_limits.h"
#include "common/files/object_url.h"
#include "formats/arrow/program/cell_texts.h"
#include "formats/arrow/program/column_types.h"
#include "formats/arrow/program/object_file.h"

namespace faro::arrow_program {
namespace {

constexpr int64_t kBatchBytes =
    192 * kKiB;  // As they are stored. The cells then stay in the cache.
constexpr int64_t kMostBatchRows = 4096;
constexpr uint64_t kGlimpsesOfFile = 12;

// A page is decoded whole, and some programs write large ones.
int64_t PageMemory(uint64_t memory) {
  return static_cast<int64_t>(std::max(memory / 2, 32 * kMiB));
}

// Of each column. A request to S3 costs as much as megabytes do.
int64_t BufferSize(const protocol::Reading& reading) {
  constexpr int64_t kSmallest = 64 * kKiB;
  if (!IsObjectUrl(reading.file.url)) return kSmallest;
  return std::clamp<int64_t>(PageMemory(reading.memory) / 4 / (std::ssize(reading.columns) + 1),
                             kSmallest, reading.is_glimpse ? 256 * kKiB : 8 * kMiB);
}

std::shared_ptr<arrow::io::RandomAccessFile> OpenFile(const objects::Object& file,
                                                      arrow::MemoryPool* pool) {
  if (IsObjectUrl(file.url)) return std::make_shared<ObjectFile>(file, pool);
  return Checked(arrow::io::ReadableFile::Open(file.url, pool));
}

Error TooLarge(const protocol::Reading& reading) {
  return FatalError("the pages or rows of " + reading.file.url + " are too large for --memory",
                    "raise --memory, or select fewer columns");
}

// Words the faults of `work` as those of the file.
auto InFile(const protocol::Reading& reading, auto work) try {
  return work();
} catch (const Error&) {
  throw;
} catch (const std::exception& failure) {
  if (const auto cause = std::exchange(ObjectFile::LastError(), std::nullopt)) throw Error(*cause);
  const auto* const of_arrow = dynamic_cast<const ArrowFailure*>(&failure);
  const bool lacks_memory =
      (of_arrow != nullptr && of_arrow->lacks_memory) ||
      std::string_view(failure.what()).find("Out of memory") != std::string_view::npos;
  if (lacks_memory) throw TooLarge(reading);
  throw FatalError(
      "the Parquet file " + reading.file.url + " is truncated or damaged: " + failure.what(),
      "get the file again");
}

std::string AsCell(const arrow::Scalar& value) {
  raw::ByteBuilder cell;
  cell.Add(std::string(sizeof(uint32_t), '\0'));
  AddCellTexts(*Checked(arrow::MakeArrayFromScalar(value, 1)), true, SIZE_MAX, cell, 0);
  return std::string(cell.View().substr(sizeof(uint32_t)));
}

class Reader final : public Conversation {
 public:
  explicit Reader(protocol::Reading reading)
      : reading_(std::move(reading)),
        pool_(arrow::default_memory_pool(), PageMemory(reading_.memory)) {
    parquet::ReaderProperties of_file(&pool_);
    of_file.enable_buffered_stream();
    of_file.set_buffer_size(BufferSize(reading_));
    of_file.set_page_checksum_verification(true);
    parquet::ArrowReaderProperties of_arrays(false);
    of_arrays.set_pre_buffer(false);
    of_arrays.set_arrow_extensions_enabled(true);
    // Nanoseconds would wrap outside the years 1678 to 2262, and Spark writes none.
    of_arrays.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
    parquet::arrow::FileReaderBuilder builder;
    const std::shared_ptr<arrow::io::RandomAccessFile> file = OpenFile(reading_.file, &pool_);
    size_ = static_cast<uint64_t>(Checked(file->GetSize()));
    Check(builder.Open(file, of_file));
    file_ = Checked(builder.memory_pool(&pool_)->properties(of_arrays)->Build());
    metadata_ = file_->parquet_reader()->metadata();
    Check(file_->GetSchema(&schema_));
  }

  protocol::Description Describe() const {
    protocol::Description description{schema_->field_names()};
    for (const auto& field : schema_->fields())
      description.types.push_back(CellTypeOf(field->type()));
    return description;
  }

  void Begin() {
    for (const uint32_t column : reading_.columns) {
      const arrow::Field& field = *schema_->fields().at(column);
      if (CellTypeOf(field.type()).kind == raw::CellKind::kUnknown) {
        throw FatalError("column " + field.name() + " of " + reading_.file.url + " is a " +
                             field.type()->ToString() + ", which Faro does not read",
                         "choose the other columns with --select");
      }
      leaves_.push_back(file_->manifest().schema_fields.at(column).column_index);
    }
    read_leaves_ = leaves_;
    std::ranges::sort(read_leaves_);
    read_leaves_.erase(std::unique(read_leaves_.begin(), read_leaves_.end()), read_leaves_.end());
    reading_.is_glimpse ? ChooseGlimpse() : ChooseGroups();
  }

  std::vector<protocol::Bounds> Bounds() const {
    std::vector<protocol::Bounds> bounds;
    for (const int group : groups_) {
      for (uint32_t i = 0; i < leaves_.size(); ++i) {
        const auto statistics = metadata_->RowGroup(group)->ColumnChunk(leaves_[i])->statistics();
        std::shared_ptr<arrow::Scalar> least;
        std::shared_ptr<arrow::Scalar> most;
        if (statistics && statistics->HasMinMax() &&
            parquet::arrow::StatisticsAsScalars(*statistics, &least, &most).ok() &&
            CellTypeOf(least->type).kind ==
                CellTypeOf(schema_->fields().at(reading_.columns[i])->type()).kind)
          bounds.push_back({static_cast<uint32_t>(group), i, AsCell(*least), AsCell(*most)});
      }
    }
    return bounds;
  }

  std::string_view More(std::string_view /*request*/) override {
    return InFile(reading_, [this] { return NextBatch(); });
  }

 private:
  uint64_t OffsetOf(int group) const {
    const auto row_group = metadata_->RowGroup(group);
    if (row_group->num_columns() == 0) return 0;
    const auto chunk = row_group->ColumnChunk(0);
    const bool has_dictionary = chunk->has_dictionary_page() && chunk->dictionary_page_offset() > 0;
    return std::min(static_cast<uint64_t>(has_dictionary ? chunk->dictionary_page_offset()
                                                         : chunk->data_page_offset()),
                    size_ - 1);
  }

  void ChooseGroups() {
    for (int group = metadata_->num_row_groups(); group-- > 0;) {
      if (const uint64_t offset = OffsetOf(group);
          offset >= reading_.begin && offset < reading_.end &&
          !std::ranges::binary_search(reading_.skipped, static_cast<uint32_t>(group)))
        groups_.push_back(group);
    }
  }

  void ChooseGlimpse() {
    for (int group = metadata_->num_row_groups(); group-- > 0 && groups_.empty();) {
      if (OffsetOf(group) <= reading_.begin || group == 0) groups_.push_back(group);
    }
  }

  bool NextGroup() {
    if (groups_.empty()) return false;
    const int group = groups_.back();
    groups_.pop_back();
    const auto row_group = metadata_->RowGroup(group);
    int64_t bytes = 1;
    for (const int leaf : read_leaves_)
      bytes += std::clamp<int64_t>(row_group->ColumnChunk(leaf)->total_uncompressed_size(), 0,
                                   INT64_MAX >> 24);
    header_ = {OffsetOf(group), 0, 0};
    rows_left_ = std::max<int64_t>(row_group->num_rows(), 0);
    batch_rows_ = std::clamp<int64_t>(
        kBatchBytes / (bytes / (rows_left_ + 1) + 1 + 4 * std::ssize(leaves_)), 1, kMostBatchRows);
    if (reading_.is_glimpse) rows_left_ = std::min(rows_left_, batch_rows_);
    batches_.reset();
    file_->set_batch_size(batch_rows_);
    if (!leaves_.empty()) batches_ = Checked(file_->GetRecordBatchReader({group}, read_leaves_));
    return true;
  }

  std::string_view NextBatch() {
    while (rows_left_ == 0) {
      if (!NextGroup()) return {};
    }
    const std::shared_ptr<arrow::RecordBatch> batch =
        batches_ ? Checked(batches_->Next()) : nullptr;
    const int64_t rows = batch ? batch->num_rows() : std::min(rows_left_, kMostBatchRows);
    if ((batches_ && !batch) || rows == 0 || rows > rows_left_)
      throw std::runtime_error("a row group lacks the rows that it states");
    rows_left_ -= rows;
    header_.first_row += std::exchange(header_.rows, rows);
    const size_t column_ends = header_.rows * sizeof(uint32_t);
    cells_.Clear();
    char* const start = cells_.Room(sizeof header_ + leaves_.size() * column_ends);
    cells_.Extend(detail::Store(start, header_) + leaves_.size() * column_ends);
    const size_t limit =
        static_cast<size_t>(PageMemory(std::min(reading_.memory, kMostUsefulMemory))) / 2;
    for (size_t i = 0; i < leaves_.size(); ++i) {
      const auto read = std::ranges::lower_bound(read_leaves_, leaves_[i]) - read_leaves_.begin();
      const arrow::Array& values = *batch->columns().at(static_cast<size_t>(read));
      if (values.type_id() == arrow::Type::DICTIONARY) Check(values.ValidateFull());
      AddCellTexts(values, reading_.marked.at(i) != 0, limit, cells_,
                   sizeof header_ + i * column_ends);
    }
    if (cells_.Size() > limit) throw TooLarge(reading_);
    return cells_.View();
  }

  protocol::Reading reading_;
  arrow::CappedMemoryPool pool_;
  uint64_t size_ = 0;
  std::unique_ptr<parquet::arrow::FileReader> file_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  std::shared_ptr<arrow::Schema> schema_;
  std::vector<int> leaves_;       // For each column that is asked for.
  std::vector<int> read_leaves_;  // Each once, in order.
  std::vector<int> groups_;       // Still to come, from the last.
  std::unique_ptr<arrow::RecordBatchReader> batches_;
  int64_t rows_left_ = 0;
  int64_t batch_rows_ = 0;
  protocol::BatchHeader header_{};
  raw::ByteBuilder cells_;
};

class NothingToRead final : public Conversation {
 public:
  std::string_view More(std::string_view /*request*/) override { return {}; }
};

// A glimpse costs whole pages, so of the many that a plan takes of one file, few give rows.
bool IsNearLastGlimpse(const protocol::Reading& reading) {
  static protocol::Reading last;
  const uint64_t size = IsObjectUrl(reading.file.url)
                            ? reading.file.size
                            : std::filesystem::file_size(reading.file.url);
  const bool is_near = reading.file.url == last.file.url && reading.begin > last.begin &&
                       reading.begin - last.begin < size / kGlimpsesOfFile;
  if (!is_near) last = reading;
  return is_near;
}

}  // namespace

protocol::Description Describe(const protocol::Reading& reading) {
  return InFile(reading, [&] { return Reader(reading).Describe(); });
}

std::vector<protocol::Bounds> FindBounds(const protocol::Reading& reading) {
  return InFile(reading, [&] {
    Reader reader(reading);
    reader.Begin();
    return reader.Bounds();
  });
}

std::unique_ptr<Conversation> BeginReading(const protocol::Reading& reading) {
  if (reading.is_glimpse && IsNearLastGlimpse(reading)) return std::make_unique<NothingToRead>();
  return InFile(reading, [&] {
    auto reader = std::make_unique<Reader>(reading);
    reader->Begin();
    return reader;
  });
}

}  // namespace faro::arrow_program

// Reads the row groups of a range of a Parquet file, a batch at a time.
#include <arrow/array/concatenate.h>
#include <arrow/array/util.h>
#include <arrow/io/file.h>
#include <arrow/scalar.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>
#include <parquet/statistics.h>

#include <filesystem>
#include <set>

#include "common/errors/stated_limits.h"
#include "common/files/object_url.h"
#include "formats/arrow/program/arrays.h"
#include "formats/arrow/program/object_file.h"
#include "formats/arrow/program/text_chunk.h"

namespace faro::arrow_program {
namespace {

// A batch stays in the cache, and yet is worth a switch between processes.
constexpr int64_t kBatchBytes = 512 * kKiB;
constexpr int64_t kMostBatchRows = 32'768;
constexpr int64_t kMostGlimpsedRows = 4096;
constexpr uint64_t kGlimpsesOfFile = 12;

// A page is decoded whole, and some programs write large ones.
int64_t PageMemory(uint64_t memory) {
  return static_cast<int64_t>(std::max(memory / 2, 32 * kMiB));
}

// Of each column. A request to S3 costs as much as megabytes do.
int64_t BufferSize(const protocol::Reading& reading) {
  const int64_t most = !IsObjectUrl(reading.file.url) ? 64 * kKiB
                       : reading.is_glimpse           ? 256 * kKiB
                                                      : 8 * kMiB;
  return std::clamp<int64_t>(PageMemory(reading.memory) / 4 / (std::ssize(reading.columns) + 1),
                             kKiB, most);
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

bool LacksMemory(const std::exception& failure) {
  const auto* const of_arrow = dynamic_cast<const ArrowFailure*>(&failure);
  return (of_arrow != nullptr && of_arrow->lacks_memory) ||
         std::string_view(failure.what()).find("Out of memory") != std::string_view::npos;
}

// Words the faults of `work` as those of the file.
auto InFile(const protocol::Reading& reading, auto work) try {
  return work();
} catch (const Error&) {
  throw;
} catch (const std::exception& failure) {
  if (const auto cause = std::exchange(ObjectFile::LastError(), std::nullopt)) throw Error(*cause);
  if (LacksMemory(failure)) throw TooLarge(reading);
  throw FatalError(
      "the Parquet file " + reading.file.url + " is truncated or damaged: " + failure.what(),
      "get the file again");
}

// NOLINTNEXTLINE(misc-no-recursion): a schema is a tree.
void AddLeaves(const parquet::arrow::SchemaField& field, std::vector<int>& leaves) {
  if (field.is_leaf()) leaves.push_back(field.column_index);
  for (const parquet::arrow::SchemaField& child : field.children) AddLeaves(child, leaves);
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

  std::vector<CellType> Describe() {
    std::vector<CellType> types;
    for (uint32_t column = 0; std::cmp_less(column, schema_->num_fields()); ++column) {
      CellType& type = types.emplace_back(TypeOf(column));
      const auto* const dictionary =
          dynamic_cast<const arrow::DictionaryType*>(schema_->fields()[column]->type().get());
      type.is_ordered =
          dictionary != nullptr && dictionary->ordered() && type.kind == CellKind::kText;
      if (type.is_ordered) type.categories = CategoriesOf(Leaf(column));
    }
    return types;
  }

  // With no channel, it can only give Bounds.
  void Begin(protocol::FrameChannel* channel) {
    channel_ = channel;
    for (const uint32_t column : reading_.columns) {
      types_.push_back(TypeOf(column));
      const parquet::arrow::SchemaField& field = file_->manifest().schema_fields.at(column);
      AddLeaves(field, leaves_);
      if (!IsText(column, types_.back())) AddLeaves(field, array_leaves_);
    }
    reading_.is_glimpse ? ChooseGlimpse() : ChooseGroups();
  }

  std::vector<protocol::Bounds> Bounds() {
    std::vector<protocol::Bounds> bounds;
    for (const int group : groups_) {
      for (uint32_t i = 0; i < types_.size(); ++i) {
        if (!HasBinaryCells(types_[i].kind) && types_[i].kind != CellKind::kText) continue;
        const auto statistics =
            metadata_->RowGroup(group)->ColumnChunk(Leaf(reading_.columns[i]))->statistics();
        std::shared_ptr<arrow::Scalar> least;
        std::shared_ptr<arrow::Scalar> most;
        if (!statistics || !statistics->HasMinMax() ||
            !parquet::arrow::StatisticsAsScalars(*statistics, &least, &most).ok() ||
            !least->type->Equals(PlainTypeOf(types_[i])))
          continue;
        ArrayExporter both(&pool_);
        both.Add(Checked(arrow::Concatenate({Checked(arrow::MakeArrayFromScalar(*least, 1)),
                                             Checked(arrow::MakeArrayFromScalar(*most, 1))})),
                 types_[i]);
        raw::ByteBuilder packet;
        batches::AddPacket(both.buffers, packet);
        bounds.push_back({static_cast<uint32_t>(group), i, types_[i], std::string(packet.View())});
        bounds.back().type.arrow_field.clear();
      }
    }
    return bounds;
  }

  std::string Opening() const override { return raw::Encode(types_); }

  std::string_view More(std::string_view /*request*/) override {
    return InFile(reading_, [this] { return NextBatch(); });
  }

 private:
  // Negative for a nested column.
  int Leaf(uint32_t column) const {
    return file_->manifest().schema_fields.at(column).column_index;
  }

  // Whether a TextChunk can read it.
  bool IsText(uint32_t column, const CellType& type) const {
    return Leaf(column) >= 0 && HasOffsets(type) && !IsNested(type.kind) &&
           metadata_->schema()->Column(Leaf(column))->physical_type() == parquet::Type::BYTE_ARRAY;
  }

  CellType TypeOf(uint32_t column) const {
    const arrow::Field& field = *schema_->fields().at(column);
    const bool is_interval =
        Leaf(column) >= 0 &&
        metadata_->schema()->Column(Leaf(column))->logical_type()->is_interval();
    return ColumnTypeOf(
        is_interval ? *field.WithMetadata(arrow::key_value_metadata({kIntervalKey}, {""})) : field);
  }

  // Each row group has its writer's dictionary, in order.
  std::vector<std::string> CategoriesOf(int leaf) {
    std::vector<std::string> categories;
    std::set<std::string, std::less<>> known;
    file_->set_batch_size(1);
    for (int group = 0; group < metadata_->num_row_groups(); ++group) {
      const auto batch = Checked(Checked(file_->GetRecordBatchReader({group}, {leaf}))->Next());
      if (!batch) continue;
      const Array values =
          static_cast<const arrow::DictionaryArray&>(*batch->column(0)).dictionary();
      for (int64_t i = 0; i < values->length(); ++i) {
        std::string category = Checked(values->GetScalar(i))->ToString();
        if (known.insert(category).second) categories.push_back(std::move(category));
      }
    }
    return categories;
  }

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
    group_ = groups_.back();
    groups_.pop_back();
    const auto row_group = metadata_->RowGroup(group_);
    int64_t bytes = 1;
    for (const int leaf : leaves_)
      bytes += std::clamp<int64_t>(row_group->ColumnChunk(leaf)->total_uncompressed_size(), 0,
                                   INT64_MAX >> 24);
    header_ = {OffsetOf(group_), 0, 0};
    rows_left_ = std::max<int64_t>(row_group->num_rows(), 0);
    // Each array of a batch costs some time, so a wide table has larger ones.
    const int64_t batch_bytes = std::max<int64_t>(kBatchBytes, std::ssize(leaves_) * 512);
    batch_rows_ = std::clamp<int64_t>(
        batch_bytes / (bytes / (rows_left_ + 1) + 1 + 4 * std::ssize(leaves_)), 1, most_rows_);
    if (reading_.is_glimpse)
      rows_left_ = batch_rows_ = std::min({rows_left_, batch_rows_, kMostGlimpsedRows});
    Close();
    return true;
  }

  void Close() {
    batches_.reset();
    texts_.clear();
  }

  // A file states its sizes before a dictionary is expanded, and not how they vary from row to row.
  // So a batch that proves too large is read again in smaller ones.
  std::string_view NextBatch() {
    while (rows_left_ == 0) {
      if (!NextGroup()) return {};
    }
    header_.first_row += std::exchange(header_.rows, 0);
    for (;; Close()) {
      try {
        if (const auto packet = PackBatch()) return *packet;
      } catch (const std::exception& failure) {
        if (!LacksMemory(failure)) throw;
      }
      if (batch_rows_ == 1) throw TooLarge(reading_);
      most_rows_ = batch_rows_ = std::max<int64_t>(batch_rows_ / 8, 1);
    }
  }

  // The columns other than texts. Null if there are none.
  std::shared_ptr<arrow::RecordBatch> ReadBatch() {
    if (array_leaves_.empty()) return nullptr;
    int64_t given = 0;  // Of the rows that are next, those that an earlier try gave.
    if (!batches_) {
      file_->set_batch_size(batch_rows_);
      batches_ = Checked(file_->GetRecordBatchReader({group_}, array_leaves_));
      given = static_cast<int64_t>(header_.first_row);
    }
    for (;;) {
      const std::shared_ptr<arrow::RecordBatch> batch = Checked(batches_->Next());
      if (!batch) throw std::runtime_error("a row group lacks the rows that it states");
      if (given < batch->num_rows()) return given == 0 ? batch : batch->Slice(given);
      given -= batch->num_rows();
    }
  }

  void OpenTexts() {
    const std::shared_ptr<parquet::RowGroupReader> group =
        file_->parquet_reader()->RowGroup(group_);
    texts_.resize(types_.size());
    for (size_t i = 0; i < types_.size(); ++i) {
      if (!IsText(reading_.columns[i], types_[i])) continue;
      texts_[i] = std::make_unique<TextChunk>(*group, Leaf(reading_.columns[i]), &pool_);
      texts_[i]->Skip(static_cast<int64_t>(header_.first_row));
    }
  }

  // Returns nothing if it is too large.
  std::optional<std::string_view> PackBatch() {
    if (texts_.empty()) OpenTexts();
    const std::shared_ptr<arrow::RecordBatch> batch = ReadBatch();
    const int64_t rows = batch ? batch->num_rows() : std::min(rows_left_, batch_rows_);
    if (rows > rows_left_) throw std::runtime_error("a row group has more rows than it states");
    const size_t most_bytes =
        static_cast<size_t>(PageMemory(std::min(reading_.memory, kMemoryForLargestRecord))) /
        (batch_rows_ == 1 ? 2 : 8);
    const protocol::ColumnHeader of_values{static_cast<uint64_t>(rows)};
    ArrayExporter arrays(&pool_);
    batches::Buffers& buffers = arrays.buffers = {batches::BytesOf(header_)};
    size_t size = 0;
    for (size_t i = 0, next_array = 0; i < types_.size(); ++i) {
      const size_t first_buffer = buffers.size();
      if (!texts_[i]) {
        buffers.insert(buffers.end(), {batches::BytesOf(of_values), ""});
        arrays.Add(batch->columns().at(next_array++), types_[i]);
      } else if (!texts_[i]->Read(rows, most_bytes - size, buffers)) {
        return std::nullopt;
      }
      for (const std::string_view buffer : std::span(buffers).subspan(first_buffer))
        size += buffer.size();
      if (size > most_bytes) return std::nullopt;
    }
    header_.rows = static_cast<uint64_t>(rows);
    rows_left_ -= rows;
    return channel_->Pack(buffers);
  }

  protocol::Reading reading_;
  arrow::CappedMemoryPool pool_;
  uint64_t size_ = 0;
  std::unique_ptr<parquet::arrow::FileReader> file_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  std::shared_ptr<arrow::Schema> schema_;
  std::vector<CellType> types_;    // Of the columns that are asked for,
  std::vector<int> leaves_;        // and the file's columns that make them up.
  std::vector<int> array_leaves_;  // Those that are not read as texts.
  std::vector<int> groups_;        // Still to come, from the last.
  std::unique_ptr<arrow::RecordBatchReader> batches_;
  std::vector<std::unique_ptr<TextChunk>> texts_;  // For each column, or null.
  int64_t rows_left_ = 0;
  int group_ = 0;
  int64_t batch_rows_ = 0;
  int64_t most_rows_ = kMostBatchRows;
  protocol::BatchHeader header_{};
  protocol::FrameChannel* channel_ = nullptr;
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

std::vector<CellType> Describe(const protocol::Reading& reading) {
  return InFile(reading, [&] { return Reader(reading).Describe(); });
}

std::vector<protocol::Bounds> FindBounds(const protocol::Reading& reading) {
  return InFile(reading, [&] {
    Reader reader(reading);
    reader.Begin(nullptr);
    return reader.Bounds();
  });
}

std::unique_ptr<Conversation> BeginReading(const protocol::Reading& reading,
                                           protocol::FrameChannel& channel) {
  if (reading.is_glimpse && IsNearLastGlimpse(reading)) return std::make_unique<NothingToRead>();
  return InFile(reading, [&] {
    auto reader = std::make_unique<Reader>(reading);
    reader->Begin(&channel);
    return reader;
  });
}

}  // namespace faro::arrow_program

// Writes arrays as Parquet.
#include <arrow/io/api.h>
#include <arrow/ipc/api.h>
#include <arrow/util/base64.h>
#include <arrow/util/byte_size.h>
#include <parquet/arrow/schema.h>
#include <parquet/arrow/writer.h>
#include <parquet/file_writer.h>

#include "common/errors/stated_limits.h"
#include "common/statistics/distinct_estimate.h"
#include "formats/arrow/program/arrays.h"

namespace faro::arrow_program {
namespace {

// The least default memory reaches it, so that a file's bytes do not depend on the machine.
constexpr uint64_t kLargestRowGroup = kDefaultMemory / 8;
constexpr int64_t kUsualRowsInPage = 20'000;
constexpr int64_t kLeastBytesForDictionary = 8 * kKiB;

bool HoldsIntervals(const std::shared_ptr<arrow::Field>& field) {
  return field->HasMetadata() && field->metadata()->Contains(kIntervalKey);
}

// Arrow would write an interval as plain bytes, so such a file gets a schema of Faro's making.
std::unique_ptr<parquet::arrow::FileWriter> OpenWithIntervals(
    const arrow::Schema& schema, std::shared_ptr<arrow::io::OutputStream> out,
    const std::shared_ptr<parquet::WriterProperties>& of_file,
    const std::shared_ptr<parquet::ArrowWriterProperties>& of_arrays) {
  using namespace parquet::schema;
  std::shared_ptr<parquet::SchemaDescriptor> usual;
  Check(parquet::arrow::ToParquetSchema(&schema, *of_file, *of_arrays, &usual));
  NodeVector columns;
  for (int i = 0; const auto& field : schema.fields()) {
    columns.push_back(usual->group_node()->field(i++));
    if (!HoldsIntervals(field)) continue;
    columns.back() = PrimitiveNode::Make(
        field->name(), parquet::Repetition::OPTIONAL, parquet::LogicalType::Interval(),
        parquet::Type::FIXED_LEN_BYTE_ARRAY, field->type()->byte_width());
  }
  const auto root = std::static_pointer_cast<GroupNode>(
      GroupNode::Make("schema", parquet::Repetition::REQUIRED, columns));
  const std::string stored =
      arrow::util::base64_encode(Checked(arrow::ipc::SerializeSchema(schema))->ToString());
  std::unique_ptr<parquet::arrow::FileWriter> file;
  Check(parquet::arrow::FileWriter::Make(
      arrow::default_memory_pool(),
      parquet::ParquetFileWriter::Open(std::move(out), root, of_file,
                                       arrow::key_value_metadata({"ARROW:schema"}, {stored})),
      std::make_shared<arrow::Schema>(schema), of_arrays, &file));
  return file;
}

// Whether a column's first values suggest that each comes several times in `rows` rows. Arrow would
// otherwise hash a megabyte of them in every row group before it gave the dictionary up.
bool RepeatsValues(const arrow::Array& first, int64_t rows) {
  constexpr int64_t kRowsPerValue = 8;
  const auto* const texts = dynamic_cast<const arrow::StringArray*>(&first);
  const auto width = static_cast<size_t>(std::max(first.type()->byte_width(), 0));
  if (texts == nullptr && (width == 0 || first.type_id() == arrow::Type::DICTIONARY)) return true;
  const std::string_view values =
      texts != nullptr ? "" : std::string_view(*first.data()->buffers.at(1));
  std::vector<uint64_t> hashes;
  for (int64_t row = 0; row < first.length(); ++row) {
    if (first.IsNull(row)) continue;
    hashes.push_back(std::hash<std::string_view>()(
        texts != nullptr ? texts->GetView(row)
                         : values.substr(static_cast<size_t>(row) * width, width)));
  }
  std::ranges::sort(hashes);
  return EstimateDistinct(hashes) * kRowsPerValue <= static_cast<double>(rows);
}

// A row group is held until it is whole, so it ends with its share of the memory.
class ParquetWriter {
 public:
  // The first batch, if there is one, guides the encodings.
  ParquetWriter(const arrow::Schema& schema, const protocol::Writing& writing,
                const arrow::RecordBatch* first, std::shared_ptr<arrow::io::OutputStream> out)
      : group_bytes_(static_cast<int64_t>(std::min(writing.memory / 8, kLargestRowGroup))) {
    parquet::WriterProperties::Builder of_file;
    of_file.compression(writing.compression == raw::Compression::kNone ? arrow::Compression::SNAPPY
                        : writing.compression == raw::Compression::kZstd
                            ? arrow::Compression::ZSTD
                            : arrow::Compression::GZIP);
    of_file.enable_page_checksum();
    // Each column has an open page, with two bytes for every row, and a dictionary's hash table.
    const int64_t column_bytes = group_bytes_ / std::max(schema.num_fields(), 1);
    of_file.max_rows_per_page(std::clamp<int64_t>(column_bytes / 4, 256, kUsualRowsInPage));
    if (column_bytes < kLeastBytesForDictionary) {
      of_file.disable_dictionary();
    } else if (first != nullptr) {
      const int64_t rows =
          group_bytes_ * first->num_rows() / (arrow::util::TotalBufferSize(*first) + 1);
      for (int i = 0; i < first->num_columns(); ++i) {
        if (!RepeatsValues(*first->column(i), rows))
          of_file.disable_dictionary(first->column_name(i));
      }
    }
    // That index says where pages are, and these will move.
    if (writing.is_joined) of_file.disable_write_page_index();
    parquet::ArrowWriterProperties::Builder of_arrays;
    of_arrays.store_schema();  // It has what Parquet's own types lack, such as a zone's name.
    file_ = std::ranges::any_of(schema.fields(), HoldsIntervals)
                ? OpenWithIntervals(schema, std::move(out), of_file.build(), of_arrays.build())
                : Checked(parquet::arrow::FileWriter::Open(schema, arrow::default_memory_pool(),
                                                           std::move(out), of_file.build(),
                                                           of_arrays.build()));
  }

  void Add(const arrow::RecordBatch& batch) {
    if (held_ >= group_bytes_) {
      Check(file_->NewBufferedRowGroup());
      held_ = 0;
    }
    Check(file_->WriteRecordBatch(batch));
    // A null takes no room once it is encoded.
    for (const Array& column : batch.columns()) {
      const int64_t values = column->length() - column->null_count();
      held_ +=
          arrow::util::TotalBufferSize(*column) * values / std::max<int64_t>(column->length(), 1);
    }
  }

  void Finish() { Check(file_->Close()); }

 private:
  int64_t group_bytes_;
  int64_t held_ = 0;
  std::unique_ptr<parquet::arrow::FileWriter> file_;
};

// Keeps what is written for the next reply.
class Outbox final : public arrow::io::OutputStream {
 public:
  std::string_view Take() {
    std::swap(bytes_, taken_);
    bytes_.clear();
    return taken_;
  }

  using OutputStream::Write;
  arrow::Status Write(const void* data, int64_t size) override {
    bytes_.append(static_cast<const char*>(data), static_cast<size_t>(size));
    position_ += size;
    return arrow::Status::OK();
  }
  arrow::Result<int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  std::string bytes_;
  std::string taken_;
  int64_t position_ = 0;
};

class Writer final : public Conversation {
 public:
  explicit Writer(const protocol::Writing& writing) : writing_(writing) {
    arrow::FieldVector fields;
    std::ranges::transform(writing.types, std::back_inserter(fields), ArrowFieldOf);
    schema_ = arrow::schema(fields);
  }

  std::string_view More(std::string_view packet) override {
    const batches::Buffers all = batches::BuffersIn(packet);
    const auto rows = batches::ValueAt<int64_t>(all.at(0), 0);
    std::span<const std::string_view> buffers = std::span(all).subspan(1);
    arrow::ArrayVector arrays;
    for (size_t i = 0; i < writing_.types.size(); ++i)
      arrays.push_back(ImportArray(writing_.types[i], *schema_->fields()[i], rows, buffers));
    const auto batch = arrow::RecordBatch::Make(schema_, rows, arrays);
    Opened(batch.get()).Add(*batch);
    return out_->Take();
  }

  std::string_view Finish() override {
    Opened(nullptr).Finish();
    return out_->Take();
  }

 private:
  ParquetWriter& Opened(const arrow::RecordBatch* first) {
    return parquet_ ? *parquet_ : parquet_.emplace(*schema_, writing_, first, out_);
  }

  protocol::Writing writing_;
  std::shared_ptr<arrow::Schema> schema_;
  std::shared_ptr<Outbox> out_ = std::make_shared<Outbox>();
  std::optional<ParquetWriter> parquet_;
};

}  // namespace

std::unique_ptr<Conversation> BeginWriting(const protocol::Writing& writing) {
  return std::make_unique<Writer>(writing);
}

}  // namespace faro::arrow_program

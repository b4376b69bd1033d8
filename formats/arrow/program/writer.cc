// Writes arrays as Parquet, and joins the parts of one file.
#include <arrow/io/api.h>
#include <arrow/ipc/api.h>
#include <arrow/util/base64.h>
#include <arrow/util/byte_size.h>
#include <parquet/arrow/schema.h>
#include <parquet/arrow/writer.h>
#include <parquet/file_writer.h>

#include "common/errors/stated_limits.h"
#include "formats/arrow/program/arrays.h"

namespace faro::arrow_program {
namespace {

constexpr const char* kWritingKey = "faro";  // In the schema of a part that is to be joined.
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

// A row group is held until it is whole, so it ends with its share of the memory.
class ParquetWriter {
 public:
  ParquetWriter(const arrow::Schema& schema, const protocol::Writing& writing,
                std::shared_ptr<arrow::io::OutputStream> out)
      : group_bytes_(static_cast<int64_t>(std::min(writing.memory / 8, 128 * kMiB))) {
    parquet::WriterProperties::Builder of_file;
    of_file.compression(writing.compression == raw::Compression::kNone ? arrow::Compression::SNAPPY
                        : writing.compression == raw::Compression::kZstd
                            ? arrow::Compression::ZSTD
                            : arrow::Compression::GZIP);
    of_file.enable_page_checksum();
    // Each column has an open page, with two bytes for every row, and a dictionary's hash table.
    const int64_t column_bytes = group_bytes_ / std::max(schema.num_fields(), 1);
    of_file.max_rows_per_page(std::clamp<int64_t>(column_bytes / 4, 256, kUsualRowsInPage));
    if (column_bytes < kLeastBytesForDictionary) of_file.disable_dictionary();
    parquet::ArrowWriterProperties::Builder of_arrays;
    // The schema has what Parquet's own types lack, such as a zone's name. A join has every core to
    // itself.
    of_arrays.store_schema()->set_use_threads(writing.is_joined);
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
  explicit Writer(const protocol::Writing& writing) : types_(writing.types) {
    arrow::FieldVector fields;
    std::ranges::transform(types_, std::back_inserter(fields), ArrowFieldOf);
    schema_ = arrow::schema(fields);
    if (!writing.is_joined) {
      parquet_.emplace(*schema_, writing, out_);
      return;
    }
    const protocol::Writing for_join{
        .compression = writing.compression, .is_joined = true, .memory = writing.memory};
    stream_ = Checked(arrow::ipc::MakeStreamWriter(
        out_,
        schema_->WithMetadata(arrow::key_value_metadata({kWritingKey}, {raw::Encode(for_join)}))));
  }

  std::string_view More(std::string_view packet) override {
    const batches::Buffers all = batches::BuffersIn(packet);
    const auto rows = batches::ValueAt<int64_t>(all.at(0), 0);
    std::span<const std::string_view> buffers = std::span(all).subspan(1);
    arrow::ArrayVector arrays;
    for (size_t i = 0; i < types_.size(); ++i)
      arrays.push_back(ImportArray(types_[i], *schema_->fields()[i], rows, buffers));
    const auto batch = arrow::RecordBatch::Make(schema_, rows, arrays);
    parquet_ ? parquet_->Add(*batch) : Check(stream_->WriteRecordBatch(*batch));
    return out_->Take();
  }

  std::string_view Finish() override {
    parquet_ ? parquet_->Finish() : Check(stream_->Close());
    return out_->Take();
  }

 private:
  std::vector<CellType> types_;
  std::shared_ptr<arrow::Schema> schema_;
  std::shared_ptr<Outbox> out_ = std::make_shared<Outbox>();
  std::optional<ParquetWriter> parquet_;
  std::shared_ptr<arrow::ipc::RecordBatchWriter> stream_;
};

}  // namespace

std::unique_ptr<Conversation> BeginWriting(const protocol::Writing& writing) {
  return std::make_unique<Writer>(writing);
}

// A part with no rows may not know its types, so the first that has any gives them.
void Join(const protocol::Joining& joining) try {
  const auto file = Checked(arrow::io::FileOutputStream::Open(joining.file));
  std::optional<ParquetWriter> parquet;
  for (const std::string& path : joining.parts) {
    const auto part = Checked(
        arrow::ipc::RecordBatchStreamReader::Open(Checked(arrow::io::ReadableFile::Open(path))));
    std::shared_ptr<arrow::RecordBatch> batch = Checked(part->Next());
    if (!parquet && (batch || &path == &joining.parts.back())) {
      const auto writing =
          raw::Decode<protocol::Writing>(Checked(part->schema()->metadata()->Get(kWritingKey)));
      parquet.emplace(*part->schema()->RemoveMetadata(), writing, file);
    }
    for (; batch; batch = Checked(part->Next())) parquet->Add(*batch);
  }
  parquet.value().Finish();
  Check(file->Close());
} catch (const ArrowFailure& failure) {
  if (!failure.is_of_io) throw;
  throw FatalError("cannot write " + joining.file + ": " + failure.what(),
                   "if its disk is full, free some space or choose another --output");
}

}  // namespace faro::arrow_program

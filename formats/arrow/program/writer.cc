// Writes rows of cells as Parquet, and joins the parts of one file.
#include <arrow/io/api.h>
#include <arrow/ipc/api.h>
#include <arrow/util/byte_size.h>
#include <parquet/arrow/writer.h>

#include "common/errors/stated_limits.h"
#include "formats/arrow/program/cell_values.h"

namespace faro::arrow_program {
namespace {

constexpr const char* kWritingKey = "faro";  // In the schema of a part that is to be joined.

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
    parquet::ArrowWriterProperties::Builder of_arrays;
    // The schema has what Parquet's own types lack, such as a zone's name. A join has every core to
    // itself.
    of_arrays.store_schema()->set_use_threads(writing.is_joined);
    file_ = Checked(parquet::arrow::FileWriter::Open(
        schema, arrow::default_memory_pool(), std::move(out), of_file.build(), of_arrays.build()));
  }

  void Add(const arrow::RecordBatch& batch) {
    if (held_ >= group_bytes_) {
      Check(file_->NewBufferedRowGroup());
      held_ = 0;
    }
    Check(file_->WriteRecordBatch(batch));
    held_ += arrow::util::TotalBufferSize(batch);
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
  explicit Writer(const protocol::Writing& writing) : columns_(writing.names.size()) {
    arrow::FieldVector fields;
    for (size_t i = 0; i < columns_.size(); ++i)
      fields.push_back(arrow::field(writing.names[i], ArrowTypeOf(writing.types.at(i))));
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

  std::string_view More(std::string_view rows) override {
    if (rows.empty()) return {};
    for (std::vector<std::string_view>& column : columns_) column.clear();
    for (const char* at = rows.data(); at != rows.data() + rows.size();) {
      for (std::vector<std::string_view>& column : columns_) {
        const auto size = detail::Load<uint32_t>(std::exchange(at, at + sizeof(uint32_t)));
        column.push_back(size == protocol::kNullSize
                             ? std::string_view()
                             : std::string_view(std::exchange(at, at + size), size));
      }
    }
    arrow::ArrayVector arrays;
    for (size_t i = 0; i < columns_.size(); ++i)
      arrays.push_back(MakeValues(*schema_->fields()[i], columns_[i]));
    const auto batch = arrow::RecordBatch::Make(schema_, std::ssize(columns_[0]), arrays);
    parquet_ ? parquet_->Add(*batch) : Check(stream_->WriteRecordBatch(*batch));
    return out_->Take();
  }

  std::string_view Finish() override {
    parquet_ ? parquet_->Finish() : Check(stream_->Close());
    return out_->Take();
  }

 private:
  std::vector<std::vector<std::string_view>> columns_;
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

// One version of an object, as a file for Arrow to read.
#pragma once

#include <arrow/io/interfaces.h>

#include "formats/arrow/program/conversation.h"
#include "formats/arrow/program/s3.h"

namespace faro::arrow_program {

class ObjectFile final : public arrow::io::RandomAccessFile {
 public:
  ObjectFile(objects::Object object, arrow::MemoryPool* pool)
      : object_(std::move(object)), size_(static_cast<int64_t>(object_.size)), pool_(pool) {}

  // What lies behind a read's failure, which Arrow would word as damage to the file.
  static std::optional<Error>& LastError() {
    static std::optional<Error> error;
    return error;
  }

  arrow::Result<int64_t> Read(int64_t size, void* bytes) override try {
    size = std::clamp<int64_t>(size_ - offset_, 0, size);
    if (size != 0) {
      s3::Get({object_, static_cast<uint64_t>(offset_), static_cast<uint64_t>(size)},
              static_cast<char*>(bytes));
    }
    offset_ += size;
    return size;
  } catch (const Error& error) {
    LastError() = error;
    return arrow::Status::IOError(error.what());
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t size) override {
    ARROW_ASSIGN_OR_RAISE(auto buffer, arrow::AllocateResizableBuffer(size, pool_));
    ARROW_ASSIGN_OR_RAISE(size, Read(size, buffer->mutable_data()));
    ARROW_RETURN_NOT_OK(buffer->Resize(size));
    return buffer;
  }

  arrow::Status Seek(int64_t offset) override {
    offset_ = offset;
    return arrow::Status::OK();
  }

  arrow::Result<int64_t> Tell() const override { return offset_; }
  arrow::Result<int64_t> GetSize() override { return size_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  objects::Object object_;
  int64_t size_;
  arrow::MemoryPool* pool_;
  int64_t offset_ = 0;
};

}  // namespace faro::arrow_program

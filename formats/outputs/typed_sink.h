// What the sinks of formats with types share: whole rows, under settled headings and types.
#pragma once

#include <faro/raw/row_assembler.h>

#include "formats/columns/array_builder.h"
#include "formats/table_format.h"

namespace faro {

// A row may be up to MaxRecordSize of the style's memory.
class TypedSink : public Sink {
 public:
  explicit TypedSink(TableStyle style);

  void Put(std::string_view pieces) final;
  void Finish() final;

 protected:
  // Called once, before any row. Columns with no heading go by number, and those with no type have
  // that of their first cell.
  virtual void Begin(const TableStyle& style) = 0;
  virtual void PutRows(const raw::Rows& rows) = 0;
  virtual void Flush(bool is_last) = 0;

  // Its types are unknown where the cells say their own.
  const TableStyle& Style() const { return style_; }

 private:
  void Settle(std::span<const Cell> first_row);

  TableStyle style_;
  bool has_begun_ = false;
  raw::RowAssembler rows_;
};

// A sink that gathers rows into arrays, in batches of a bounded number of bytes.
class ArraySink : public TypedSink {
 public:
  ArraySink(TableStyle style, ArrayBuilder::Layout layout)
      : TypedSink(std::move(style)), layout_(layout) {}

 protected:
  // Each type has its column's name.
  virtual void BeginArrays(const std::vector<CellType>& types) = 0;
  // The buffers of each array in turn.
  virtual void PutArrays(size_t rows, const batches::Buffers& buffers) = 0;
  virtual void EndArrays() = 0;

 private:
  void Begin(const TableStyle& style) final;
  void PutRows(const raw::Rows& rows) final;
  void Flush(bool is_last) final;
  void EndBatch();

  ArrayBuilder::Layout layout_;
  std::vector<ArrayBuilder> arrays_;
  size_t held_ = 0;
};

// For any sink.
Error WrongRowWidth(size_t cells, const std::vector<std::string>& headings);

}  // namespace faro

// Reads cells as the values that Python gets.
#pragma once

#include "formats/batches/packet.h"
#include "jobs/group/records.h"

namespace faro::group {

// The narrowest kind that gives a padded cell back as it is meant: 007 is text, and so is a time
// with no date. A missing cell is kUnknown. Throws as CellReader::Read does.
raw::CellKind KindOfCell(CellReader& cells, const Column& column, std::string_view cell);

// One column of a packet. Numbers, dates and booleans are words: an int64_t, a double, days since
// 1970, or 0 or 1. A time is its microseconds for Arrow, and ISO 8601 for rows. A decimal is text.
class ValueColumn {
 public:
  ValueColumn(const Passed& passed, bool for_arrow, raw::Host host);

  // For Arrow, a cell that the column's kind cannot hold throws an Error. For rows it is null, and
  // is listed apart, as a value of another kind or as the error that reading it is to raise.
  void Add(std::string_view padded, size_t row);

  void List(size_t rows, batches::Buffers& buffers);
  void Clear();

 private:
  bool AddQuickly(std::string_view padded);
  bool AddIsoTime(std::string_view padded);
  void AddCarefully(std::string_view cell, size_t row);
  void AddAsOwnKind(std::string_view cell);
  void AddNull(size_t row);
  void AddOther(size_t row, raw::CellKind kind, std::string_view text);
  uint64_t Read(raw::ColumnRequest::Form form, std::string_view cell);
  // As Python's constructor for the kind takes it. It is padded, and valid until the next call.
  std::string_view TextAs(raw::CellKind kind, std::string_view cell);

  const Passed& passed_;
  const Column& column_;
  bool for_arrow_;
  bool is_words_;
  raw::Host host_;
  bool has_doubted_ = false;
  batches::ColumnBuffers buffers_;
  ByteBuilder others_;  // Each is its row, its kind and its size as uint32_t, and its text.
  ByteBuilder text_;
  IsoMomentParser moments_;
  CellReader cells_;
};

}  // namespace faro::group

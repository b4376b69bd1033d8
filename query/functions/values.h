// Reads cells as the values that Python gets.
#pragma once

#include "formats/columns/array_builder.h"
#include "query/rows/records.h"

namespace faro::query {

// One array of a packet, in Arrow's layout for the column's value type. For rows, a time, a decimal
// or JSON that came as text stays text, which Python reads faster or more exactly.
class ValueColumn {
 public:
  ValueColumn(const Passed& passed, bool for_arrow, raw::Host host);

  const CellType& Type() const { return array_.Type(); }

  // For Arrow, a cell that the column's type cannot hold throws an Error. For rows it is listed
  // apart, as a value of another kind or as the error that reading it is to raise.
  void Add(Cell cell);
  void AddBuffersTo(batches::Buffers& buffers) { array_.AddBuffersTo(buffers); }
  void Clear() { array_.Clear(); }

 private:
  bool AddQuickly(Cell cell);
  bool AddIsoTime(std::string_view padded);
  void AddCarefully(Cell cell);
  void AddAsOwnKind(std::string_view cell);
  void AddOther(CellKind kind, std::string_view text);
  template <class Value>
  void AddValue(Value value);
  uint64_t Read(raw::ColumnRequest::Form form, std::string_view cell);
  // As Python's constructor for the kind takes it. It is padded, and valid until the next call.
  std::string_view TextAs(CellKind kind, std::string_view cell);

  const Passed& passed_;
  const Column& column_;
  CellKind kind_;
  bool for_arrow_;
  // Whether its cells are sure to be of that type, with no rule to read them by.
  bool is_declared_;
  raw::Host host_;
  bool has_doubted_ = false;
  ArrayBuilder array_;
  ByteBuilder text_;
  IsoMomentParser moments_;
  CellReader cells_;
};

}  // namespace faro::query

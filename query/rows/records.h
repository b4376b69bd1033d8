// The records that the job shuffles.
//
// A key is the sort bytes of the group's columns and then of the sort's. A value opens with the
// size of the first part, and then the clock's operand if the query has one. It goes on with a
// summary for an Aggregator, or else with each of the plan's inputs, the size and the state of each
// measure, and then the row's start. For Python, the row's place in the input comes before its
// start.
#pragma once

#include <faro/raw/writer.h>

#include "formats/values/cell_reader.h"
#include "query/plan/step_plan.h"
#include "query/plan/type_rules.h"
#include "query/rows/decimal.h"

namespace faro::query {

using raw::ByteBuilder;

struct Row {
  const Cell* cells;

  Cell operator[](uint32_t cell) const { return cells[cell]; }
  Cell operator[](const Column& column) const { return cells[column.cell]; }
};

// A cell that outlasts the row that it came from. It is padded.
class KeptCell {
 public:
  void Set(Cell cell) {
    bytes_.Clear();
    bytes_.Add(cell.View());
    kind_ = cell.kind;
  }
  void Clear() { Set({bytes_.View().data(), 0}); }
  Cell Get() const { return {bytes_.View().data(), bytes_.Size(), kind_}; }

 private:
  ByteBuilder bytes_;
  CellKind kind_ = CellKind::kUnknown;
};

struct GroupOf {
  std::string_view operator()(const raw::Record& record) const {
    const char* value = record.data + record.key_size;
    return {record.data, raw::GetVarint(value)};
  }
};

inline void AddGroupSize(size_t size, ByteBuilder& value) {
  value.Extend(raw::PutVarint(value.Room(raw::kMaxVarintSize), static_cast<uint32_t>(size)));
}

// What follows the size of the group's key.
inline const char* PayloadOf(const raw::Record& record) {
  const char* value = record.data + record.key_size;
  raw::GetVarint(value);
  return value;
}

// As the file of a row that an earlier stage made.
inline constexpr uint32_t kNoFile = UINT32_MAX;

inline char* PutPlace(char* out, InputPlace place) {
  out = raw::PutVarint(out, static_cast<uint32_t>(place.file));
  std::memcpy(out, &place.offset, sizeof place.offset);
  return out + sizeof place.offset;
}

inline InputPlace GetPlace(const char*& at) {
  InputPlace place{raw::GetVarint(at)};
  std::memcpy(&place.offset, std::exchange(at, at + sizeof place.offset), sizeof place.offset);
  return place;
}

// Reads a padded cell that is to be added or subtracted. Throws as CellReader::Read does.
Operand ReadOperand(CellReader& cells, const Column& column, std::string_view cell);

// A record of one row, taken apart. It borrows from that.
struct RowView {
  // It has the one that its RowInput says.
  struct Input {
    Operand operand;
    Cell cell;
  };

  explicit RowView(const RowPlan& plan)
      : inputs(plan.inputs.size()), states(plan.measures.size()) {}

  void Read(const RowPlan& plan, const raw::Record& record) {
    const char* value = record.data + record.key_size;
    sort_key = record.KeyBytes().substr(raw::GetVarint(value));
    if (plan.clock) value = GetOperand(value, clock);
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (plan.inputs[i].is_operand) {
        value = GetOperand(value, inputs[i].operand);
      } else {
        inputs[i].cell = raw::GetCell(value);
      }
    }
    for (std::string_view& state : states) value = raw::GetPlain(value, state);
    start = {value, record.data + record.Size()};
  }

  std::string_view sort_key;
  Operand clock;
  std::vector<Input> inputs;
  std::vector<std::string_view> states;  // Of each measure, for this row alone.
  std::string_view start;
  uint64_t number = 0;  // In its group, from 1.
};

// The part of a row of output that one row of input decides: its folder, and its first cells.
class RowStart {
 public:
  explicit RowStart(const RowPlan& plan) : plan_(plan) {}

  // The result is padded, and valid until the next call.
  std::string_view Encode(Row row);

  // The part of that before the cells.
  std::string_view EncodeFolder(Row row);

  // Takes padded bytes from Encode. It leaves `out` in the last of those cells, if there are any.
  void Write(std::string_view start, raw::Writer& out);

  // Starts each of the row's other cells.
  void NextCell(raw::Writer& out) {
    if (std::exchange(has_cell_, true)) out.NextCell();
  }

 private:
  const RowPlan& plan_;
  ByteBuilder bytes_;
  ByteBuilder folder_;
  bool has_cell_ = false;
};

}  // namespace faro::query

// The columns that flags add to each row. Each is a file in columns/.
#pragma once

#include "query/aggregates/function.h"

namespace faro::query {

class AddedColumn {
 public:
  virtual ~AddedColumn() = default;

  virtual void BeginGroup() {}
  // Adds the row's cell, to which `out` has moved. `next` is null for the group's last row, and
  // for all unless some column looks ahead.
  virtual void Write(const RowView& row, const RowView* next) = 0;

  // If so, it gets these two calls for each row as that comes, before any Write of it.
  virtual bool LooksAhead() const { return false; }
  // Whether the rows that are still unwritten depend on this one too.
  virtual bool Awaits(const RowView& /*coming*/) { return false; }
  virtual void Preview(const RowView& /*coming*/) {}
};

struct AddedContext {
  const Computed& computed;
  const RowPlan& plan;
  raw::Host host;
  raw::Writer& out;
};

struct AddedKind {
  std::string_view flag;
  int place = 0;  // Columns come in this order.
  // For each value of the flag. Throws a usage Error.
  std::vector<Computed> (*bind)(const std::string& text, Binder& binder) = nullptr;
  const TypeRule* type = nullptr;  // Null for that of its function.
  std::unique_ptr<AddedColumn> (*make)(const AddedContext& context) = nullptr;
  bool sees_next_row = false;  // Even one that --top leaves out.
};

template <class Added>
std::unique_ptr<AddedColumn> MakeAdded(const AddedContext& context) {
  return std::make_unique<Added>(context);
}

inline const AddedKind& KindOf(const Computed& added) {
  return *std::ranges::find(Registered<AddedKind>(), added.flag, &AddedKind::flag);
}

// For a column that is of one RowInput.
class AddedOfInput : public AddedColumn {
 public:
  explicit AddedOfInput(const AddedContext& context)
      : column_(context.computed.column), input_(context.computed.input), out_(context.out) {}

 protected:
  const Column& OwnColumn() const { return column_; }
  const RowView::Input& InputIn(const RowView& row) const { return row.inputs[input_]; }
  void Add(Cell cell) const { out_.AddCell(cell); }
  void Add(Decimal& number) const { out_.Add(number.Format(MarkOf(column_))); }

 private:
  const Column& column_;
  uint32_t input_;
  raw::Writer& out_;
};

}  // namespace faro::query

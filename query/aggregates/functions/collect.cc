// collect: every cell, in order. It is a list, or where the result is text, the cells with |
// between them.
#include <faro/raw/spool.h>

#include "formats/columns/json_values.h"
#include "query/aggregates/function.h"

namespace faro::query {
namespace {

// A state is one element, as it is to be written.
class Collection final : public Accumulator {
 public:
  explicit Collection(const AccumulatorContext& context)
      : measure_(context.measure),
        elements_(context.host.ScratchFolder(), std::min(kMostHeld, ShareOfMemory(context))) {}

  void Read(RowBatch& batch) override { batch_ = &batch; }

  void SaveRow(size_t row, ByteBuilder& state) override {
    const Column& column = measure_.column;
    const Cell cell = batch_->RowAt(row)[column];
    element_.Clear();
    if (measure_.as_json) {
      AddJsonValue(column.value_type, cell, element_);
    } else if (IsBinary(column) && !cell.IsNull()) {
      element_.Extend(PrintValue(element_.Room(kLongestValueText), column.cell_type, cell.data));
    } else {
      AddListElement(cell.View(), element_);
    }
    state.AddPlain(element_.View());
  }

  const char* Merge(const char* state) override {
    std::string_view element;
    state = raw::GetPlain(state, element);
    elements_.Add(std::exchange(is_empty_, false) ? "" : measure_.as_json ? "," : "|", element);
    return state;
  }

  void Clear() override {
    elements_.Clear();
    is_empty_ = true;
  }

  void WriteTo(raw::Writer& out) const {
    if (measure_.as_json) out.Add("[");
    elements_.ForEachPiece([&](std::string_view piece) { out.Add(piece); });
    if (measure_.as_json) out.Add("]");
  }

 private:
  static constexpr size_t kMostHeld = size_t{256} << 10;

  const Measure& measure_;
  RowBatch* batch_ = nullptr;
  ByteBuilder element_;
  raw::Spool elements_;
  bool is_empty_ = true;
};

void WriteCollected(Evaluation& of) { of.As<Collection>(0).WriteTo(of.out); }

// The plan makes it a list, where the result can hold one.
constexpr TypeRule kTextType{TypeRule::Source::kNone, [](const Column& /*argument*/) {
                               return CellType{CellKind::kText, CellForm::kText};
                             }};

const bool kHasCollection = Register(AccumulatorKind{.name = kCollection,
                                                     .make = MakeAccumulator<Collection>,
                                                     .keeps_all_values = true,
                                                     .folds = false});
const bool kHasCollect =
    Register(Function{"collect", Use::Passing, {kCollection}, &kTextType, WriteCollected});

}  // namespace
}  // namespace faro::query

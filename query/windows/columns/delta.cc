// --delta: the change since the row before.
#include "query/windows/added_column.h"

namespace faro::query {
namespace {

class Delta final : public AddedOfInput {
 public:
  using AddedOfInput::AddedOfInput;

  static std::vector<Computed> Bind(const std::string& text, Binder& binder) {
    return binder.FromEach(text, Use::Subtracting("--delta "), "delta_");
  }

  void BeginGroup() override { previous_.Set({}); }

  void Write(const RowView& row, const RowView* /*next*/) override {
    const Operand& current = InputIn(row).operand;
    if (HasValue(current) && HasValue(previous_.Get())) {
      change_.Set(current);
      change_.Add(previous_.Get(), -1);
      Add(change_);
    }
    previous_.Set(current);
  }

 private:
  KeptOperand previous_;
  Decimal change_;
};

const bool kHasDelta = Register(AddedKind{"--delta", 3, Delta::Bind, &kSumType, MakeAdded<Delta>});

}  // namespace
}  // namespace faro::query

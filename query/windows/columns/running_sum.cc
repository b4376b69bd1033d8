// --running-sum: the sum so far.
#include "query/windows/added_column.h"

namespace faro::query {
namespace {

class RunningSum final : public AddedOfInput {
 public:
  using AddedOfInput::AddedOfInput;

  static std::vector<Computed> Bind(const std::string& text, Binder& binder) {
    return binder.FromEach(text, Use::Summing("--running-sum "), "running_sum_");
  }

  void BeginGroup() override {
    sum_.Clear();
    has_value_ = false;
  }

  void Write(const RowView& row, const RowView* /*next*/) override {
    sum_.Add(InputIn(row).operand);
    has_value_ = has_value_ || HasValue(InputIn(row).operand);
    if (has_value_) Add(sum_);
  }

 private:
  Decimal sum_;
  bool has_value_ = false;
};

const bool kHasRunningSum =
    Register(AddedKind{"--running-sum", 4, RunningSum::Bind, &kSumType, MakeAdded<RunningSum>});

}  // namespace
}  // namespace faro::query

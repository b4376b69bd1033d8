// --rolling: a function over the last rows, as SQL's ROWS; or over a time, as its RANGE, which also
// takes in later rows of the same time.
#include "common/errors/error.h"
#include "query/rows/spilling_deque.h"
#include "query/windows/added_column.h"

namespace faro::query {
namespace {

// Its argument is a Gap's number, or a count of rows, which has no exponent.
class Rolling final : public AddedColumn {
 public:
  explicit Rolling(const AddedContext& context)
      : function_(*FindFunction(context.computed.function)),
        measures_(context.computed.measures),
        accumulators_(context.plan.measures.size()),
        evaluation_{context.computed, accumulators_, context.out},
        window_(context.host.ScratchFolder()) {
    const std::string& size = context.computed.argument;
    if (size.find('e') == std::string::npos) {
      most_rows_ = std::stoull(size);
    } else {
      length_.emplace(size);
    }
    for (const uint32_t number : measures_) {
      const Measure& measure = context.plan.measures[number];
      accumulators_[number] =
          AccumulatorNamed(measure.accumulator).make_sliding({measure, context.plan, context.host});
    }
  }

  static std::vector<Computed> Bind(const std::string& text, Binder& binder) {
    std::string_view rest = text;
    const std::string heading = TakeHeading(rest);
    const size_t colon = rest.find(':');
    const std::string window(rest.substr(0, colon));
    const bool counts_rows = window.find_first_not_of("0123456789.") == std::string::npos;
    if (colon == std::string_view::npos || (counts_rows && !IsCountOfRows(window))) {
      throw UsageError(
          "--rolling takes WINDOW:FUNCTION:COLUMN, not " + ShellQuote(text),
          "WINDOW is a number of rows from 1, as in 7:mean:price, or a time, as in 15m:sum:ms");
    }
    const Gap size = counts_rows ? Gap{window} : ParseGap(window, "--rolling");
    if (!counts_rows) binder.UseClock("--rolling", size);
    std::vector<Computed> all;
    for (FunctionCall& call : ParseCalls(rest.substr(colon + 1), "--rolling")) {
      ExpectSliding(call);
      if (all.empty() && !heading.empty()) call.heading = heading;
      for (Computed& computed : BindCall(call, "--rolling " + window + ':', binder)) {
        if (call.heading.empty()) computed.heading.insert(0, "rolling_");
        computed.argument = size.number;
        all.push_back(std::move(computed));
      }
    }
    return all;
  }

  void BeginGroup() override {
    window_.Clear();
    for (const uint32_t measure : measures_) accumulators_[measure]->Clear();
  }

  bool LooksAhead() const override { return length_.has_value(); }

  bool Awaits(const RowView& coming) override {
    if (window_.Empty() || !HasValue(coming.clock)) return false;
    Operand last;
    GetOperand(window_.Back().data(), last);
    return !no_time_.LiesBetween(coming.clock, last);
  }

  void Preview(const RowView& coming) override {
    if (HasValue(coming.clock)) Enter(coming);
  }

  void Write(const RowView& row, const RowView* /*next*/) override {
    if (!length_) {
      Enter(row);
      if (window_.Size() > most_rows_) Leave();
    } else if (!HasValue(row.clock)) {
      return;
    } else {
      for (Operand first;
           GetOperand(window_.Front().data(), first), length_->LiesBetween(row.clock, first);)
        Leave();
    }
    evaluation_.rows = window_.Size();
    function_.write(evaluation_);
  }

 private:
  static bool IsCountOfRows(const std::string& digits) {
    return digits.size() <= 18 && digits.find('.') == std::string::npos &&
           digits.find_first_not_of('0') != std::string::npos;
  }

  static void ExpectSliding(const FunctionCall& call) {
    for (const std::string_view name : call.function->accumulators) {
      if (name.empty() || AccumulatorNamed(name).make_sliding != nullptr) continue;
      throw UsageError("--rolling cannot take " + call.name,
                       "give count, sum, mean, stddev, min, max or span");
    }
  }

  void Enter(const RowView& row) {
    bytes_.Clear();
    if (length_) AddOperand(row.clock, bytes_);
    for (const uint32_t measure : measures_) {
      bytes_.Add(row.states[measure]);
      accumulators_[measure]->Merge(row.states[measure].data());
    }
    window_.PushBack(bytes_.View());
  }

  void Leave() {
    Operand time;
    const char* at = window_.Front().data();
    if (length_) at = GetOperand(at, time);
    for (const uint32_t measure : measures_) at = accumulators_[measure]->Retract(at);
    window_.PopFront();
  }

  const Function& function_;
  const std::vector<uint32_t>& measures_;
  std::vector<std::unique_ptr<Accumulator>> accumulators_;  // Null for the plan's other measures.
  Evaluation evaluation_;
  uint64_t most_rows_ = 0;
  std::optional<GapLimit> length_;
  GapLimit no_time_{"0"};
  SpillingDeque window_;  // For each row, its time if that counts, and then its states.
  ByteBuilder bytes_;
};

const bool kHasRolling =
    Register(AddedKind{"--rolling", 9, Rolling::Bind, nullptr, MakeAdded<Rolling>});

}  // namespace
}  // namespace faro::query

// --rolling: a function over the last rows, as SQL's ROWS; or over a time, as its RANGE, which also
// takes in later rows of the same time.
#include <fmt/format.h>

#include "common/errors/error.h"
#include "query/rows/spilling_deque.h"
#include "query/windows/added_column.h"

namespace faro::query {
namespace {

// Its argument is a Gap's number; or a count of rows, which has no exponent; or months, then a
// space and the zone whose calendar counts.
class Rolling final : public AddedColumn {
 public:
  explicit Rolling(const AddedContext& context)
      : function_(*FindFunction(context.computed.function)),
        measures_(context.computed.measures),
        accumulators_(context.plan.measures.size()),
        evaluation_{context.computed, accumulators_, context.out},
        window_(context.host.ScratchFolder()),
        left_(context.host.ScratchFolder()) {
    const std::string& size = context.computed.argument;
    if (const size_t space = size.find(' '); space != std::string::npos) {
      months_ = std::stoll(size) * (context.plan.sort[0].descending ? 1 : -1);
      zone_ = ZoneNamed(size.substr(space + 1));
      length_.emplace("0");
    } else if (size.find('e') == std::string::npos) {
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
    const int64_t months = window.ends_with("mo") || window.ends_with('q') || window.ends_with('y')
                               ? ParsePeriod(window).Months()
                               : 0;
    ZoneNamed(binder.Options().time_zone);
    const Gap size = counts_rows ? Gap{window}
                     : months != 0
                         ? Gap{fmt::format("{} {}", months, binder.Options().time_zone), true}
                         : ParseGap(window, "--rolling");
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
    left_.Clear();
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
      if (months_ != 0) MeasureMonths(row.clock);
      while (IsOutside(window_.Front(), row.clock)) {
        if (months_ != 0) left_.PushBack(window_.Front());
        Leave();
      }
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

  bool IsOutside(std::string_view entry, const Operand& clock) {
    Operand time;
    GetOperand(entry.data(), time);
    return length_->LiesBetween(clock, time);
  }

  // A month before 30 March at noon is 28 February at noon, and before 31 March at dawn it is 28
  // February at dawn. So the window may go back, by under a day, and take in rows that have left
  // it.
  void MeasureMonths(const Operand& clock) {
    const int64_t now = WholeSecondsOf(clock);
    const int64_t local =
        now + zone_.lookup(cctz::time_point<cctz::seconds>(cctz::seconds(now))).offset;
    const int64_t length = std::abs(now - FromLocalTime(AddMonths(local, months_), zone_));
    length_->Set(length + 2 * kSecondsInDay);
    while (!left_.Empty() && IsOutside(left_.Front(), clock)) left_.PopFront();
    length_->Set(length);
    if (left_.Empty() || IsOutside(left_.Back(), clock)) return;
    window_.ForEach([this](std::string_view entry) { left_.PushBack(entry); });
    window_.Clear();
    for (const uint32_t measure : measures_) accumulators_[measure]->Clear();
    left_.ForEach([this](std::string_view entry) {
      Operand time;
      const char* at = GetOperand(entry.data(), time);
      for (const uint32_t measure : measures_) at = accumulators_[measure]->Merge(at);
      window_.PushBack(entry);
    });
    left_.Clear();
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

  int64_t months_ = 0;  // From a row to the window's other end.
  cctz::time_zone zone_;
  SpillingDeque left_;  // With months: the rows that left the window lately.
};

const bool kHasRolling =
    Register(AddedKind{"--rolling", 9, Rolling::Bind, nullptr, MakeAdded<Rolling>});

}  // namespace
}  // namespace faro::query

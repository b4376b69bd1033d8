// --rolling: a function over the last rows, as SQL's ROWS; or over a time, as its RANGE, which also
// takes in later rows of the same time.
#include "common/errors/error.h"
#include "query/windows/added_column.h"

namespace faro::query {
namespace {

// The rows that could yet be the window's least or greatest, with the best in front.
class SlidingExtreme {
 public:
  SlidingExtreme(bool is_min, raw::Host host)
      : is_min_(is_min), candidates_(host.ScratchFolder()) {}

  void Clear() { candidates_.Clear(); }

  void Enter(uint64_t serial, const PartInput& input) {
    if (input.key.starts_with(kEmptyCell)) return;
    const std::pair coming(input.key, input.cell.View());
    for (; !candidates_.Empty(); candidates_.PopBack()) {
      const auto [at, key, cell, kind] = Read(candidates_.Back());
      if (is_min_ ? std::pair(key, cell) < coming : coming < std::pair(key, cell)) break;
    }
    bytes_.Clear();
    bytes_.AddPlain(Candidate(serial, input.key, input.cell.View(), input.cell.kind));
    candidates_.PushBack(bytes_.View());
  }

  Cell BestFrom(uint64_t serial) {
    while (!candidates_.Empty() && std::get<0>(Read(candidates_.Front())) < serial)
      candidates_.PopFront();
    if (candidates_.Empty()) return Cell::Of("");
    const auto [at, key, cell, kind] = Read(candidates_.Front());
    return {cell.data(), cell.size(), kind};
  }

 private:
  using Candidate = std::tuple<uint64_t, std::string_view, std::string_view, CellKind>;

  static Candidate Read(std::string_view entry) {
    Candidate candidate;
    raw::GetPlain(entry.data(), candidate);
    return candidate;
  }

  bool is_min_;
  SpillingDeque candidates_;
  ByteBuilder bytes_;
};

// Its argument is a Gap's number, or a count of rows, which has no exponent.
class Rolling final : public AddedColumn {
 public:
  explicit Rolling(const AddedContext& context)
      : function_(*FindFunction(context.computed.function)),
        gathered_(context.plan.parts.size()),
        evaluation_{context.computed, gathered_, context.out},
        window_(context.host.ScratchFolder()) {
    const std::string& size = context.computed.argument;
    if (size.find('e') == std::string::npos) {
      most_rows_ = std::stoull(size);
    } else {
      length_.emplace(size);
    }
    for (const uint32_t part : context.computed.parts) {
      const Part& of = context.plan.parts[part];
      if (of.Sums()) sums_.push_back(part);
      if (of.Compares())
        extremes_.emplace_back(
            part, std::make_unique<SlidingExtreme>(of.kind == Part::Kind::kMin, context.host));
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
    for (const auto& [part, extreme] : extremes_) extreme->Clear();
    for (const uint32_t part : sums_) {
      gathered_[part].sum.Clear();
      gathered_[part].summed = 0;
    }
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
    for (const auto& [part, extreme] : extremes_)
      gathered_[part].cell.Set(extreme->BestFrom(entered_ - window_.Size()));
    evaluation_.rows = window_.Size();
    function_.write(evaluation_);
  }

 private:
  static bool IsCountOfRows(const std::string& digits) {
    return digits.size() <= 18 && digits.find('.') == std::string::npos &&
           digits.find_first_not_of('0') != std::string::npos;
  }

  static void ExpectSliding(const FunctionCall& call) {
    for (const std::optional<Part::Kind>& kind : call.function->parts) {
      if (!kind || Part{*kind}.Sums() || Part{*kind}.Compares()) continue;
      throw UsageError("--rolling cannot take " + call.name,
                       "give count, sum, mean, stddev, min, max or span");
    }
  }

  void Enter(const RowView& row) {
    bytes_.Clear();
    if (length_) AddOperand(row.clock, bytes_);
    for (const uint32_t part : sums_) {
      const Operand& operand = row.parts[part].operand;
      AddOperand(operand, bytes_);
      gathered_[part].sum.Add(operand);
      gathered_[part].summed += HasValue(operand) ? 1U : 0U;
    }
    window_.PushBack(bytes_.View());
    for (const auto& [part, extreme] : extremes_) extreme->Enter(entered_, row.parts[part]);
    ++entered_;
  }

  void Leave() {
    Operand operand;
    const char* at = window_.Front().data();
    if (length_) at = GetOperand(at, operand);
    for (const uint32_t part : sums_) {
      at = GetOperand(at, operand);
      gathered_[part].sum.Add(operand, -1);
      gathered_[part].summed -= HasValue(operand) ? 1U : 0U;
    }
    window_.PopFront();
  }

  const Function& function_;
  std::vector<Gathered> gathered_;
  Evaluation evaluation_;
  uint64_t most_rows_ = 0;
  std::optional<GapLimit> length_;
  GapLimit no_time_{"0"};
  std::vector<uint32_t> sums_;
  std::vector<std::pair<uint32_t, std::unique_ptr<SlidingExtreme>>> extremes_;
  SpillingDeque window_;  // For each row, its time if that counts, and then its sums' operands.
  uint64_t entered_ = 0;
  ByteBuilder bytes_;
};

const bool kHasRolling =
    Register(AddedKind{"--rolling", 9, Rolling::Bind, nullptr, MakeAdded<Rolling>});

}  // namespace
}  // namespace faro::query

// --add, --filter and --scan.
#include <fmt/format.h>

#include <numeric>
#include <set>

#include "query/expressions/evaluator.h"
#include "query/rows/row_stages.h"

namespace faro::query {
namespace {

using expressions::Arena;
using expressions::Register;
using expressions::Value;

class Calculator final : public RowSink {
 public:
  Calculator(const Stage& stage, raw::Host host, RowSink& next)
      : rows_(stage.rows),
        plan_(*stage.calculation),
        host_(host),
        next_(next),
        evaluator_(plan_.program, host.MaxRecordSize()),
        actions_(plan_.actions),
        carried_{std::vector(plan_.scans.size(), Value::Null())} {
    std::vector<bool> is_taken(plan_.program.size());
    std::ranges::stable_partition(actions_, &Calculation::Action::filters);
    for (const Calculation::Action& action : actions_) verdicts_.push_back({OnlyCellOf(action)});
    for (const Calculation::Action& action : actions_)
      schedules_.push_back(InstructionsFor(action.result, is_taken));
    for (const Calculation::Scan& scan : plan_.scans) {
      for (const uint32_t root : {scan.start, scan.result}) {
        for (const uint32_t number : InstructionsFor(root, is_taken))
          (plan_.program[number].uses_state ? by_row_ : by_batch_).push_back(number);
      }
      scans_.push_back({evaluator_[scan.state], evaluator_[scan.start], evaluator_[scan.result]});
    }
  }

  // It takes fewer rows at a time while their texts would be too much for the memory.
  void Add(const raw::Rows& rows) override {
    for (size_t done = 0; done < rows.count;) {
      const size_t count = std::min(most_rows_, rows.count - done);
      const raw::Rows some{rows.texts + done, rows.cells + done * rows.width, count, rows.width,
                           done == 0 ? rows.codes : nullptr};
      try {
        Calculate(some);
      } catch (const Arena::Full&) {
        most_rows_ = count / 2;
        if (count == 1) RefuseSize(some);
        continue;
      }
      RaiseFailures(some);
      const size_t width = rows_.written.size() + plan_.outputs.size();
      if (count_ != 0) next_.Add({texts_.data(), cells_.data(), count_, width, PassedCodes(some)});
      done += count;
      if (evaluator_.Memory().Used() < evaluator_.Memory().Limit() / 4)
        most_rows_ = std::min(2 * most_rows_, raw::kBatchRecords);
    }
  }

 private:
  struct ScanRegisters {
    Register state;
    Register start;
    Register result;
  };

  // What the scans have after some rows.
  struct Carried {
    std::vector<Value> values;
    bool needs_start = true;
  };

  // What a filter of one column says of each value in that column's dictionary.
  struct Verdicts {
    enum : uint8_t { kFails = 0, kPasses = 1, kUntried = 2 };

    std::optional<uint32_t> cell;
    std::optional<uint64_t> dictionary;
    std::vector<uint8_t> of_codes;
  };

  // Of a filter that reads just one, and whose instructions nothing else needs.
  std::optional<uint32_t> OnlyCellOf(const Calculation::Action& action) const {
    const auto needs = [this](uint32_t root) {
      std::vector<bool> none(plan_.program.size());
      return InstructionsFor(root, none);
    };
    const std::vector<uint32_t> own = needs(action.result);
    std::set<uint32_t> cells;
    for (const uint32_t number : own) {
      if (plan_.program[number].kind == expressions::Instruction::Kind::kColumn)
        cells.insert(plan_.program[number].column.cell);
    }
    const auto shares = [&](const Calculation::Action& other) {
      const std::vector<uint32_t> theirs =
          &other != &action ? needs(other.result) : std::vector<uint32_t>();
      return std::ranges::find_first_of(own, theirs) != own.end();
    };
    if (!action.filters || cells.size() != 1 || std::ranges::any_of(actions_, shares))
      return std::nullopt;
    return *cells.begin();
  }

  // The instructions that it needs, in order, but for those that are taken. It takes them.
  std::vector<uint32_t> InstructionsFor(uint32_t result, std::vector<bool>& is_taken) const {
    std::vector<uint32_t> needed;
    for (std::vector open = {result}; !open.empty();) {
      const uint32_t number = open.back();
      const expressions::Instruction& instruction = plan_.program[number];
      open.pop_back();
      if (is_taken[number] || instruction.is_constant ||
          instruction.kind == expressions::Instruction::Kind::kState)
        continue;
      is_taken[number] = true;
      needed.push_back(number);
      open.insert(open.end(), instruction.arguments.begin(), instruction.arguments.end());
    }
    std::ranges::sort(needed);
    return needed;
  }

  expressions::Selection Selected() const { return {selected_.data(), count_}; }

  // Nothing that outlasts the batch changes unless it returns.
  void Calculate(const raw::Rows& rows) {
    evaluator_.Begin(rows);
    failures_.clear();
    count_ = rows.count;
    std::iota(selected_.begin(), selected_.begin() + static_cast<ptrdiff_t>(count_), 0);
    for (size_t i = 0; i < actions_.size() && count_ != 0; ++i) {
      const raw::Codes codes = rows.codes != nullptr && verdicts_[i].cell
                                   ? rows.codes[*verdicts_[i].cell]
                                   : raw::Codes();
      if (codes.of_rows != nullptr && KeepByCodes(verdicts_[i], codes)) continue;
      for (const uint32_t number : schedules_[i]) evaluator_.Run(number, Selected());
      const Register result = evaluator_[actions_[i].result];
      for (const size_t row : codes.of_rows != nullptr ? Selected() : expressions::Selection()) {
        if (result[row].state != Value::kFailed)
          verdicts_[i].of_codes[codes.of_rows[row]] = result[row].IsTrue();
      }
      Keep(result, actions_[i].filters);
    }
    if (scans_.empty()) return MakeRows(rows);
    Carried carried = Scanned(rows);
    MakeRows(rows);
    auto memory =
        spare_memory_ ? std::move(spare_memory_) : std::make_unique<Arena>(host_.MaxRecordSize());
    memory->Clear();
    for (size_t i = 0; i < scans_.size(); ++i)
      carried.values[i] = Kept(carried.values[i], scans_[i].state.instruction->type, *memory);
    carried_ = std::move(carried);
    spare_memory_ = std::exchange(carried_memory_, std::move(memory));
  }

  // Does nothing, and returns false, if any row has a value that it has not tried.
  bool KeepByCodes(Verdicts& verdicts, const raw::Codes& codes) {
    if (std::exchange(verdicts.dictionary, codes.dictionary) != codes.dictionary)
      verdicts.of_codes.clear();
    verdicts.of_codes.resize(codes.count, Verdicts::kUntried);
    const uint8_t* const of_codes = verdicts.of_codes.data();
    std::array<uint16_t, raw::kBatchRecords> passing;
    size_t kept = 0;
    uint8_t all = 0;
    for (const uint16_t row : Selected()) {
      const uint8_t verdict = of_codes[codes.of_rows[row]];
      passing[kept] = row;
      kept += verdict & Verdicts::kPasses;
      all |= verdict;
    }
    if ((all & Verdicts::kUntried) != 0) return false;
    std::copy_n(passing.begin(), count_ = kept, selected_.begin());
    return true;
  }

  // Those of the cells that are passed on, so that a later stage can group by them.
  const raw::Codes* PassedCodes(const raw::Rows& rows) {
    if (rows.codes == nullptr) return nullptr;
    codes_.assign(rows_.written.size() + plan_.outputs.size(), {});
    codes_of_rows_.resize(rows_.written.size() * count_);
    for (size_t i = 0; i < rows_.written.size(); ++i) {
      const raw::Codes& given = rows.codes[rows_.written[i]];
      if (given.of_rows == nullptr) continue;
      uint32_t* const kept = codes_of_rows_.data() + i * count_;
      for (size_t row = 0; row < count_; ++row) kept[row] = given.of_rows[selected_[row]];
      codes_[i] = {kept, given.count, given.dictionary};
    }
    return codes_.data();
  }

  void Keep(Register result, bool filters) {
    size_t kept = 0;
    for (const uint16_t row : Selected()) {
      const Value& value = result[row];
      selected_[kept] = row;
      if (value.state == Value::kFailed) [[unlikely]] {
        failures_.emplace_back(row, value);
      } else {
        kept += static_cast<size_t>(!filters || value.IsTrue());
      }
    }
    count_ = kept;
  }

  // What does not depend on the row before is still done for the whole batch. A row that fails
  // changes nothing.
  Carried Scanned(const raw::Rows& rows) {
    for (const uint32_t number : by_batch_) evaluator_.Run(number, Selected());
    Carried carried = carried_;
    size_t kept = 0;
    const auto row_count = static_cast<uint16_t>(rows.count);
    for (uint16_t row = 0; row < row_count; ++row) {
      const Cell number = rows[row][plan_.number_cell];
      carried.needs_start |= number.size == 1 && *number.data == '1';
      for (size_t i = 0; i < scans_.size(); ++i)
        scans_[i].state[row].Set(carried.needs_start ? scans_[i].start[row] : carried.values[i]);
      for (const uint32_t instruction : by_row_) evaluator_.Run(instruction, {&row, 1});
      const auto failed = std::ranges::find_if(scans_, [&](const ScanRegisters& scan) {
        return scan.result[row].state == Value::kFailed;
      });
      if (failed != scans_.end()) [[unlikely]] {
        failures_.emplace_back(row, failed->result[row]);
        continue;
      }
      for (size_t i = 0; i < scans_.size(); ++i) carried.values[i].Set(scans_[i].result[row]);
      carried.needs_start = false;
      selected_[kept++] = row;
    }
    count_ = kept;
    return carried;
  }

  void MakeRows(const raw::Rows& rows) {
    const size_t width = rows_.written.size() + plan_.outputs.size();
    cells_.resize(count_ * width);
    for (size_t i = 0; i < count_; ++i) texts_[i] = rows.texts[selected_[i]];
    Cell* column = cells_.data();
    const auto copy = [&](uint32_t cell) {
      for (size_t i = 0; i < count_; ++i) column[i * width] = rows[selected_[i]][cell];
    };
    for (const uint32_t cell : rows_.written) {
      copy(cell);
      ++column;
    }
    for (const Calculation::Output& output : plan_.outputs) {
      if (!output.result) {
        copy(output.cell);
      } else if (const auto misfit =
                     evaluator_.Store(*output.result, output.type, Selected(), column, width)) {
        failures_.emplace_back(selected_[*misfit], Value::Failure(expressions::kOutOfRange))
            .second.places = *output.result;
        std::shift_left(selected_.begin() + *misfit,
                        selected_.begin() + static_cast<ptrdiff_t>(count_--), 1);
        return MakeRows(rows);  // NOLINT(misc-no-recursion): each leaves out a row.
      }
      ++column;
    }
  }

  // A row that an earlier stage made has no line, so it goes by its cells.
  std::string NameOfRow(const raw::Rows& rows, size_t row) const {
    constexpr size_t kMostCited = 6;
    if (rows.texts[row].data != nullptr && host_.Step() == 0) return "";
    std::vector<std::string> cells;
    for (const ChosenColumn& chosen : rows_.input) {
      const std::string cited = Cite(AsDerived(chosen), rows[row][chosen.column.cell].View());
      if (cells.size() < kMostCited && std::ranges::count(cells, cited) == 0)
        cells.push_back(cited);
    }
    return fmt::format("\n  row:    {}", fmt::join(cells, ", "));
  }

  void RaiseFailures(const raw::Rows& rows) {
    if (const auto doubt = evaluator_.Reader().TakeDoubt())
      host_.Doubt(doubt->first, doubt->second);
    std::ranges::sort(failures_, {}, &std::pair<uint16_t, Value>::first);
    for (const auto& failure : failures_) {
      host_.MapEach({&rows.texts[failure.first], 1}, [&](size_t /*row*/) {
        try {
          evaluator_.Raise(failure.second, failure.first);
        } catch (const BadRecord& error) {
          throw BadRecord(error.what() + NameOfRow(rows, failure.first));
        }
      });
    }
  }

  void RefuseSize(const raw::Rows& row) const {
    host_.MapEach({row.texts, 1}, [&](size_t /*row*/) {
      throw FatalError(fmt::format("the texts and lists of one row's expressions are over the "
                                   "limit of {}, an eighth of --memory{}",
                                   FormatSize(host_.MaxRecordSize()), NameOfRow(row, 0)),
                       "raise --memory, or keep less, as with right(text, 1000)");
    });
  }

  const RowPlan& rows_;
  const Calculation& plan_;
  raw::Host host_;
  RowSink& next_;
  expressions::Evaluator evaluator_;
  // Filters come first, so that a row which is left out costs little, and need not suit the others.
  std::vector<Calculation::Action> actions_;
  std::vector<Verdicts> verdicts_;                // For each action.
  std::vector<std::vector<uint32_t>> schedules_;  // For each action.
  size_t most_rows_ = raw::kBatchRecords;

  std::vector<ScanRegisters> scans_;
  std::vector<uint32_t> by_batch_;
  std::vector<uint32_t> by_row_;
  Carried carried_;
  std::unique_ptr<Arena> carried_memory_;
  std::unique_ptr<Arena> spare_memory_;  // The last batch's rows may still borrow from it.

  std::array<uint16_t, raw::kBatchRecords> selected_{};
  size_t count_ = 0;
  std::vector<std::pair<uint16_t, Value>> failures_;
  std::array<raw::Record, raw::kBatchRecords> texts_{};
  std::vector<Cell> cells_;
  std::vector<raw::Codes> codes_;
  std::vector<uint32_t> codes_of_rows_;
};

}  // namespace

std::unique_ptr<RowSink> MakeCalculator(const Stage& stage, raw::Host host, RowSink& next) {
  return std::make_unique<Calculator>(stage, host, next);
}

}  // namespace faro::query

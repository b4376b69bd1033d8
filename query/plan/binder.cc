#include "query/plan/binder.h"

#include <fmt/format.h>

#include "common/errors/error.h"
#include "formats/values/cell_reader.h"

namespace faro::query {
namespace {

using Guess = Use::Guess;
using Operator = raw::CellTest::Operator;

// Numbers may count seconds or milliseconds, and a bare 30 may mean seconds or minutes.
void CheckClock(const Column& column, const std::string& flag, const Gap& gap) {
  if (column.type == (gap.is_time ? ColumnType::kDate : ColumnType::kNumber)) return;
  const std::string start = fmt::format("{} measures gaps in {}, which ", flag, column.name);
  const double size = std::strtod(gap.number.c_str(), nullptr);
  if (column.type == ColumnType::kNumber) {
    throw UsageError(
        start + "holds numbers of no known unit",
        flag == "--rolling"
            ? "if they are Unix seconds, add --time-format %s, or for milliseconds %Q"
            : fmt::format(
                  "give {0} {1:.15g} if they count seconds, or {0} {2:.15g} if milliseconds", flag,
                  size, 1000 * size));
  }
  if (column.type == ColumnType::kDate)
    throw UsageError(start + "holds dates",
                     fmt::format("give the gap a unit, as in {0:.15g}s or {0:.15g}m", size));
  throw UsageError(start + "is sorted as text", "sort by a date or a number first");
}

ColumnType TypeFor(raw::CellKind kind) {
  using enum raw::CellKind;
  if (kind == kText || kind == kBool) return ColumnType::kText;
  return kind == kDate || kind == kTime ? ColumnType::kDate : ColumnType::kNumber;
}

// A pattern is about text, and so is equality with a word.
Guess GuessFor(const raw::CellTest& test) {
  if (test.op == Operator::kMatches || test.op == Operator::kDiffers) return Guess::kNone;
  if (test.op != Operator::kEqual && test.op != Operator::kUnequal) return Guess::kAny;
  if (test.value.empty()) return Guess::kLoosely;
  CellReader reader;
  const auto fits = [&](ColumnType type) {
    return reader.ReadBothWays(type, Trim(test.value)).Fits();
  };
  return fits(ColumnType::kNumber) || fits(ColumnType::kDate) ? Guess::kAny : Guess::kNone;
}

}  // namespace

KeyColumn Binder::Key(const ColumnSpec& spec, const Use& use) {
  return {Request(spec, use), spec.descending.value_or(false), spec.bucket};
}

raw::ColumnRequest Binder::Wanted(ColumnSpec spec, const Use& use) const {
  if (const auto given = catalog_.GivenKind(spec.index);
      given && !spec.type && use.takes_type && !use.is_arithmetic)
    spec.type = TypeFor(*given);
  const std::string& name = catalog_[spec.index].name;
  const Column& own = catalog_.AsItIs(spec.index);
  const bool has_bucket = static_cast<bool>(spec.bucket);
  const bool is_text = spec.type && IsReadAsText(*spec.type);
  const bool wrong_type = has_bucket ? !use.takes_bucket
                                     : spec.type && spec.type != use.fallback &&
                                           (!use.takes_type || (use.is_arithmetic && is_text));
  if (wrong_type || (spec.descending && !use.takes_direction)) {
    throw UsageError(fmt::format("{} cannot take that {} for {}", use.Name(),
                                 wrong_type ? "type" : "direction", name),
                     "give the column alone");
  }
  return {
      .index = spec.index,
      .type = spec.type.value_or(use.fallback),
      .guess = spec.type ? Guess::kNone : use.guess,
      .remedy = use.is_arithmetic || has_bucket ? ""
                : use.is_in_expression
                    ? "; to make such a cell null, use try_cast"
                    : fmt::format("; if the column is text, in which 10 comes before 9, give {}{}",
                                  use.flag, ShellQuote(name + ":text")),
      .spelling = spec.type || use.is_in_expression ? "" : use.flag + ShellQuote(name),
      .takes_binary =
          IsBinary(own) && !use.needs_text && !is_text &&
          (use.passes_cells || use.is_arithmetic || spec.type || use.guess != Guess::kNone),
      .keeps_nulls = use.passes_cells && options_.writes_text && !own.nulls.empty(),
      .bucket = spec.bucket.unit,
      .time_zone = has_bucket ? options_.time_zone : "",
      .bucket_width = spec.bucket.count};
}

Column Binder::Add(raw::ColumnRequest request) {
  const auto cell = static_cast<uint32_t>(requests_.size());
  cells_.emplace(request.index, cell);
  requests_.push_back(std::move(request));
  return {.cell = cell, .name = catalog_[requests_.back().index].name};
}

Column Binder::Request(const ColumnSpec& spec, const Use& use) {
  const raw::ColumnRequest wanted = Wanted(spec, use);
  const bool needs_no_type = !use.takes_type && !use.is_arithmetic && !spec.type;
  for (auto [same, end] = cells_.equal_range(wanted.index); same != end; ++same) {
    const raw::ColumnRequest& other = requests_[same->second];
    // Binary cells are printed for a type that is not their own.
    const bool keeps_form = !other.takes_binary || other.guess != Guess::kNone;
    if (other.keeps_nulls == wanted.keeps_nulls && other.takes_binary == wanted.takes_binary &&
        Period::Of(other) == spec.bucket && other.test.op == Operator::kNone &&
        ((needs_no_type && keeps_form) ||
         (other.type == wanted.type && other.guess == wanted.guess)))
      return same->second < settled_.size()
                 ? settled_[same->second]
                 : Column{.cell = same->second, .name = catalog_[spec.index].name};
  }
  return Add(wanted);
}

uint32_t Binder::Pass(AttributeId id) {
  const uint32_t cell = Request({id}, Use::Passing("")).cell;
  if (cell == settled_.size()) Keep(catalog_.AsItIs(id));
  return cell;
}

std::vector<Column> Binder::Resolve(std::string_view text, const Use& use) {
  std::vector<Column> columns;
  for (const ColumnSpec& spec : ParseColumns(names_, text, use.Name()))
    columns.push_back(Request(spec, use));
  return columns;
}

Column Binder::Test(TestSpec spec, const std::string& flag, bool filters) {
  const bool orders = spec.test.op >= Operator::kLess && spec.test.op <= Operator::kAtLeast;
  if (orders && spec.test.value.empty())
    throw UsageError("nothing is less or greater than a missing value",
                     "give a value, or write COLUMN= or COLUMN!=");
  raw::ColumnRequest request = Wanted(
      spec.column,
      {.flag = flag, .guess = GuessFor(spec.test), .takes_type = true, .takes_bucket = true});
  request.test = std::move(spec.test);
  request.test.filters = filters;
  request.time_zone = options_.time_zone;
  return Add(std::move(request));
}

void Binder::RequirePresent(const Column& column) {
  requests_[column.cell].test.op = Operator::kUnequal;
}

Computed Binder::Measured(const Column& column, std::span<const std::string_view> accumulators,
                          std::string_view prefix) {
  Computed computed{.heading = std::string(prefix) + column.name, .column = column};
  std::vector<Measure>& all = plan_.measures;
  for (const std::string_view name : accumulators) {
    if (name.empty()) continue;
    const auto same = std::ranges::find_if(all, [&](const Measure& measure) {
      return measure.accumulator == name && measure.column.cell == column.cell;
    });
    computed.measures.push_back(static_cast<uint32_t>(same - all.begin()));
    if (same == all.end())
      all.push_back({std::string(name), column, RequestOf(column).guess == Guess::kLoosely,
                     options_.makes_lists});
  }
  return computed;
}

std::vector<Computed> Binder::FromEach(std::string_view text, const Use& use,
                                       std::string_view prefix) {
  std::vector<Computed> all;
  std::vector<RowInput>& inputs = plan_.inputs;
  for (const Column& column : Resolve(text, use)) {
    const auto same = std::ranges::find_if(inputs, [&](const RowInput& input) {
      return input.is_operand == use.is_arithmetic && input.column.cell == column.cell;
    });
    all.push_back({.heading = std::string(prefix) + column.name,
                   .column = column,
                   .input = static_cast<uint32_t>(same - inputs.begin())});
    if (same == inputs.end()) inputs.push_back({column, use.is_arithmetic});
  }
  return all;
}

void Binder::UseClock(const std::string& flag, const Gap& gap) {
  if (plan_.sort.empty())
    throw UsageError(flag + " measures time in the first --sort column", "add --sort TIME");
  gaps_.emplace_back(flag, gap);
  plan_.clock = plan_.sort[0].column;
  raw::ColumnRequest& clock = requests_[plan_.sort[0].column.cell];
  clock.remedy.clear();
  if (clock.guess == Guess::kNone) return;
  clock.guess = gap.is_time ? Guess::kDateOrNumber : Guess::kNumberOrDate;
  clock.type = ColumnType::kNumber;
}

void Binder::Keep(const Column& settled) {
  const raw::ColumnRequest& request = requests_[settled_.size()];
  ChosenColumn chosen{request, settled, catalog_.AsItIs(request.index).cell_type.form};
  chosen.column.cell = static_cast<uint32_t>(settled_.size());
  if (Derivation::IsNeeded(chosen)) std::ignore = Derivation(chosen);
  settled_.push_back(AsDerived(chosen));
  plan_.input.push_back(std::move(chosen));
}

void Binder::Settle() {
  const size_t first = settled_.size();
  for (const Column& column :
       catalog_.Infer({requests_.begin() + std::ssize(settled_), requests_.end()}))
    Keep(column);
  const auto settle = [&](Column& column) {
    if (!column.name.empty() && column.cell >= first) column = settled_[column.cell];
  };
  for (auto* keys : {&plan_.by, &plan_.sort}) {
    for (KeyColumn& key : *keys) settle(key.column);
  }
  std::ranges::for_each(plan_.folders, settle);
  std::ranges::for_each(plan_.measures, settle, &Measure::column);
  std::ranges::for_each(plan_.inputs, settle, &RowInput::column);
  std::ranges::for_each(plan_.aggregates, settle, &Computed::column);
  std::ranges::for_each(plan_.added, settle, &Computed::column);
  if (plan_.clock) settle(*plan_.clock);
  for (const auto& [flag, gap] : gaps_) CheckClock(plan_.sort[0].column, flag, gap);
}

}  // namespace faro::query

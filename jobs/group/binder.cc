#include "jobs/group/binder.h"

#include <fmt/format.h>

#include "common/errors/error.h"
#include "formats/values/cell_reader.h"
#include "formats/values/kinds.h"
#include "jobs/group/options.h"

namespace faro::group {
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
            ? "if they are Unix seconds, add --time-format %s"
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

// For the formats that keep types. A given one counts if it holds the values as they are written.
void Widen(raw::CellType& type, raw::CellKind given) {
  if (!type.stored.empty() || WiderKind(type.kind, given) != given) return;
  type.kind = given;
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

Binder::Binder(raw::Table& table, const Options& options, Query& query)
    : table_(table),
      names_{[&table](std::string_view name) { return table.Find(name); },
             [&table](std::string_view name, std::string_view flag) { table.Require(name, flag); }},
      time_zone_(options.time_zone),
      query_(query) {
  for (const auto& [name, kind] : options.types) {
    // A later step need not have the column, and one side of a join may lack it.
    const bool is_needed = options.is_first && !options.join;
    if (const auto index = is_needed ? table.Require(name, "--types") : table.Find(name))
      given_[*index] = kind;
  }
}

std::optional<raw::CellKind> Binder::GivenKind(uint32_t index) const {
  const auto found = given_.find(index);
  return found != given_.end() ? std::optional(found->second) : std::nullopt;
}

std::vector<KeyColumn> Binder::ResolveKeys(const std::vector<std::string>& texts, const Use& use) {
  std::vector<KeyColumn> keys;
  for (const std::string& text : texts) {
    for (const ColumnSpec& spec : ParseColumns(names_, text, use.Name()))
      keys.push_back({Request(spec, use), spec.descending.value_or(false), spec.bucket});
  }
  return keys;
}

void Binder::BindKeys(const std::vector<std::string>& by, const std::vector<std::string>& sort,
                      bool drops_marks) {
  Use use{.flag = "--by ",
          .guess = Guess::kDeclared,
          .takes_type = true,
          .takes_direction = true,
          .takes_bucket = true,
          .drops_marks = drops_marks};
  query_.by = ResolveKeys(by, use);
  use.flag = "--sort ";
  use.guess = Guess::kAny;
  query_.sort = ResolveKeys(sort, use);
}

raw::ColumnRequest Binder::Wanted(ColumnSpec spec, const Use& use) const {
  if (const auto given = GivenKind(spec.index);
      given && !spec.type && use.takes_type && !use.is_arithmetic)
    spec.type = TypeFor(*given);
  const std::string& name = Info().names[spec.index];
  const bool has_bucket = spec.bucket != raw::TimeUnit::kNone;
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
      .remedy = use.is_arithmetic || has_bucket
                    ? ""
                    : fmt::format("; if the column is text, in which 10 comes before 9, give {}{}",
                                  use.flag, ShellQuote(name + ":text")),
      .spelling = spec.type ? "" : use.flag + ShellQuote(name),
      .marked = !use.drops_marks,
      .keeps_nulls = use.passes_cells && Info().may_keep_nulls,
      .bucket = spec.bucket,
      .time_zone = has_bucket ? time_zone_ : ""};
}

Column Binder::Add(raw::ColumnRequest request) {
  requests_.push_back(std::move(request));
  return {.cell = static_cast<uint32_t>(requests_.size() - 1),
          .name = Info().names[requests_.back().index]};
}

Column Binder::Request(const ColumnSpec& spec, const Use& use) {
  const raw::ColumnRequest wanted = Wanted(spec, use);
  const bool needs_no_type = !use.takes_type && !use.is_arithmetic;
  const auto same = std::ranges::find_if(requests_, [&](const raw::ColumnRequest& other) {
    return other.index == wanted.index && other.keeps_nulls == wanted.keeps_nulls &&
           other.marked == wanted.marked && other.bucket == wanted.bucket &&
           other.test.op == Operator::kNone &&
           (needs_no_type || (other.type == wanted.type && other.guess == wanted.guess));
  });
  if (same == requests_.end()) return Add(wanted);
  return {.cell = static_cast<uint32_t>(same - requests_.begin()),
          .name = Info().names[spec.index]};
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
  return Add(std::move(request));
}

void Binder::Filter(const std::string& condition) {
  const std::optional<TestSpec> spec = ParseTest(names_, condition, "a condition");
  if (!spec) {
    throw UsageError(fmt::format("the condition {} compares nothing", ShellQuote(condition)),
                     "write 'COLUMN OP VALUE' with = != < <= > >= ~ or !~, in quotes, since the "
                     "shell takes < and > itself");
  }
  Test(*spec, "", true);
}

void Binder::RequirePresent(const Column& column) {
  requests_[column.cell].test.op = Operator::kUnequal;
}

std::string Binder::Write(const Column& column) {
  query_.written.push_back(column.cell);
  requests_[column.cell].written = true;
  return Info().headings.empty() ? "" : Info().headings[IndexOf(column)];
}

Computed Binder::Compute(const Column& column, std::span<const Part::Kind> kinds,
                         std::string_view prefix) {
  raw::ColumnRequest& request = requests_[column.cell];
  request.written = request.test.op == Operator::kNone;
  Computed computed{.heading = std::string(prefix) + column.name, .column = column};
  for (const Part::Kind kind : kinds) {
    const auto same = std::ranges::find_if(query_.parts, [&](const Part& part) {
      return part.kind == kind && part.column.cell == column.cell;
    });
    computed.parts.push_back(static_cast<uint32_t>(same - query_.parts.begin()));
    if (same == query_.parts.end())
      query_.parts.push_back({kind, column, request.guess == Guess::kLoosely});
  }
  return computed;
}

std::vector<Computed> Binder::ComputeEach(std::string_view text, const Use& use, Part::Kind kind,
                                          std::string_view prefix) {
  std::vector<Computed> all;
  for (const Column& column : Resolve(text, use))
    all.push_back(Compute(column, {&kind, 1}, prefix));
  return all;
}

void Binder::UseClock(const std::string& flag, const Gap& gap) {
  if (query_.sort.empty())
    throw UsageError(flag + " measures time in the first --sort column", "add --sort TIME");
  gaps_.emplace_back(flag, gap);
  query_.clock = query_.sort[0].column;
  raw::ColumnRequest& clock = requests_[query_.sort[0].column.cell];
  clock.remedy.clear();
  if (clock.guess == Guess::kNone) return;
  clock.guess = gap.is_time ? Guess::kDateOrNumber : Guess::kNumberOrDate;
  clock.type = ColumnType::kNumber;
}

std::vector<Column> Binder::Settle(bool whole) {
  std::vector<Column> settled = table_.Choose(requests_, whole);
  for (Column& column : settled) {
    const raw::ColumnRequest& request = requests_[column.cell];
    if (const auto given = GivenKind(request.index);
        given && request.written && request.bucket == raw::TimeUnit::kNone &&
        column.cell_type.kind != raw::CellKind::kUnknown)
      Widen(column.cell_type, *given);
  }
  passes_rows_ = std::ranges::any_of(
      settled, [](const Column& column) { return column.cell_type.kind == raw::CellKind::kRow; });
  const auto settle = [&](Column& column) {
    if (!column.name.empty()) column = settled[column.cell];
  };
  for (auto* keys : {&query_.by, &query_.sort}) {
    for (KeyColumn& key : *keys) settle(key.column);
  }
  std::ranges::for_each(query_.folders, settle);
  std::ranges::for_each(query_.parts, settle, &Part::column);
  std::ranges::for_each(query_.aggregates, settle, &Computed::column);
  std::ranges::for_each(query_.added, settle, &Computed::column);
  if (query_.clock) settle(*query_.clock);
  for (const auto& [flag, gap] : gaps_) CheckClock(query_.sort[0].column, flag, gap);
  return settled;
}

}  // namespace faro::group

#include "jobs/group/python/binding.h"

#include <charconv>
#include <deque>

#include "formats/values/kinds.h"
#include "jobs/group/python/values.h"

namespace faro::group {
namespace {

using raw::CellKind;

constexpr uint64_t kRowsForKinds = 5'000;

// What the values of one column have shown.
class KindSurvey {
 public:
  // With `is_exact` it has to see every value, and one that does not fit makes the column text.
  KindSurvey(Passed& passed, bool is_exact, bool for_arrow)
      : passed_(passed), column_(passed.column), is_exact_(is_exact), for_arrow_(for_arrow) {
    const CellKind stored = column_.cell_type.kind;
    if (stored == CellKind::kReal || stored == CellKind::kDecimal) kind_ = stored;
    if (stored == CellKind::kText && column_.cell_type.declared) kind_ = stored;
    passed_.places = column_.cell_type.places;
  }

  bool WantsMore(bool in_sample) const {
    if (passed_.is_given)
      return passed_.kind == CellKind::kDecimal ? for_arrow_
                                                : passed_.kind == CellKind::kTime && in_sample;
    if (kind_ == CellKind::kText) return false;
    if (in_sample) return true;
    if (kind_ == CellKind::kUnknown) return !IsReadAsText(column_.type);
    return is_exact_ && !column_.cell_type.declared;
  }

  void See(std::string_view cell) try {
    // Times are many, and alike.
    if (ShortNumber seconds;
        kind_ >= CellKind::kTime && kind_ <= CellKind::kZonedTime && !IsReadAsText(column_.type) &&
        cell.find_first_of("Z+-", 10) == std::string_view::npos && moments_(cell, seconds))
      return;
    const CellKind own = KindOfCell(cells_, column_, cell);
    if (passed_.is_given && passed_.kind == CellKind::kDecimal && own != CellKind::kUnknown)
      passed_.places = std::max(passed_.places,
                                static_cast<uint32_t>(std::max(
                                    -cells_.Read(column_, cell).value_or(Number()).exponent, 0)));
    if (kind_ == CellKind::kDecimal && own == CellKind::kReal) return;
    const bool is_too_long = for_arrow_ && own == CellKind::kInteger &&
                             kind_ != CellKind::kDecimal &&
                             cell.size() > ShortNumber::kMostDigits && !FitsWord(cell);
    kind_ = WiderKind(kind_, is_too_long ? CellKind::kText : own);
  } catch (const Error& error) {
    if (is_exact_ || passed_.is_key) kind_ = CellKind::kText;
    if (ambiguity_.empty() &&
        cells_.ReadBothWays(column_.type, ValueOf(column_, cell), column_).Differ())
      ambiguity_ = error.what();
  }

  void Conclude() const {
    const CellKind stored = column_.cell_type.declared ? column_.cell_type.kind : CellKind::kText;
    const bool is_value = stored >= CellKind::kInteger && stored <= CellKind::kDecimal;
    if (!passed_.is_given)
      passed_.kind = kind_ != CellKind::kUnknown ? kind_ : is_value ? stored : CellKind::kText;
    if (passed_.kind == CellKind::kTime && kind_ == CellKind::kZonedTime) passed_.kind = kind_;
    if (!passed_.is_given && passed_.kind == CellKind::kText) passed_.ambiguity = ambiguity_;
  }

 private:
  bool FitsWord(std::string_view cell) const {
    int64_t whole = 0;
    const std::string_view value = ValueOf(column_, cell);
    return std::from_chars(value.begin(), value.end(), whole).ec != std::errc::result_out_of_range;
  }

  Passed& passed_;
  const Column& column_;
  bool is_exact_;
  bool for_arrow_;
  CellKind kind_ = CellKind::kUnknown;
  std::string ambiguity_;  // Of the first value that only a flag can say how to read.
  CellReader cells_;
  IsoMomentParser moments_;
};

void SurveyKinds(const ApplyOption& apply, raw::Host host, std::vector<Passed>& columns) {
  std::deque<KindSurvey> surveys;
  for (Passed& passed : columns)
    surveys.emplace_back(passed, apply.takes_columns || apply.function.empty(),
                         apply.takes_columns);
  uint64_t seen = 0;
  const auto wants_more = [&](const KindSurvey& survey) {
    return survey.WantsMore(seen < kRowsForKinds);
  };
  const auto is_open = [&] { return std::ranges::any_of(surveys, wants_more); };
  host.SetInput({.plan_reads_all = true});
  while (is_open() && host.NextInput()) {
    for (raw::Rows rows{}; is_open() && (rows = host.ReadRows()).count != 0;) {
      for (size_t row = 0; row < rows.count; ++row, ++seen) {
        for (size_t i = 0; i < columns.size(); ++i) {
          if (wants_more(surveys[i])) surveys[i].See(rows[row][columns[i].column.cell].View());
        }
      }
    }
  }
  std::ranges::for_each(surveys, &KindSurvey::Conclude);
}

class PassingBuilder {
 public:
  PassingBuilder(const Options& options, raw::Table& table, Query& query)
      : options_(options),
        query_(query),
        passing_(query.passing.emplace()),
        binder_(table, options, query) {}

  void Build(const ApplyOption& apply, raw::Host host) {
    query_.top = options_.top;
    binder_.BindKeys(options_.by, options_.sort, false);
    for (const std::string& condition : options_.where) binder_.Filter(condition);
    for (const std::string& text : options_.selected) {
      for (const ColumnSpec& spec : ParseColumns(binder_.Names(), text, "--select")) Pass(spec);
    }
    for (const uint32_t index : binder_.Info().whole) Pass({index});
    passing_.row_width = static_cast<uint32_t>(passing_.columns.size());
    for (const KeyColumn& key : query_.by) PassKey(key);

    const std::vector<Column> settled = binder_.Settle(options_.WritesWholeRows());
    for (Passed& passed : passing_.columns) {
      passed.column = settled[passed.column.cell];

      FollowKeys(passed);
    }
    SurveyKinds(apply, host, passing_.columns);
    for (size_t i = 0; i < query_.by.size(); ++i)
      GroupByValue(query_.by[i], passing_.columns[passing_.keys[i]]);
    if (!query_.by.empty() && query_.by[0].column.type == ColumnType::kText &&
        !query_.by[0].descending)
      passing_.columns[passing_.keys[0]].opens_key = true;
    for (const Passed& passed : passing_.columns) {
      if (!passed.opens_key) query_.written.push_back(passed.column.cell);
      if (apply.skips_bad_records && passed.kind != CellKind::kText &&
          !IsReadAsText(passed.column.type))
        query_.checked.push_back(passed.column);
    }
  }

 private:
  void Pass(const ColumnSpec& spec) {
    const std::optional<CellKind> given = spec.type ? std::nullopt : binder_.GivenKind(spec.index);
    passing_.columns.push_back({.column = binder_.Request(spec, Use::Loosely("--select ")),
                                .kind = given.value_or(CellKind::kText),
                                .is_given = given.has_value()});
  }

  // A row has the whole of a time, and the key its bucket.
  void PassKey(const KeyColumn& key) {
    const uint32_t index = binder_.IndexOf(key.column);
    const auto is_it = [&](const Passed& passed) {
      return binder_.IndexOf(passed.column) == index &&
             binder_.BucketOf(passed.column) == key.bucket;
    };
    const auto place = static_cast<uint32_t>(std::ranges::find_if(passing_.columns, is_it) -
                                             passing_.columns.begin());
    if (place == passing_.columns.size())
      key.bucket == raw::TimeUnit::kNone ? Pass({index}) : passing_.columns.push_back({key.column});
    passing_.columns[place].is_key = true;
    passing_.keys.push_back(place);
  }

  // A column is read as it is sorted, and as it is grouped if it has a type for that.
  void FollowKeys(Passed& passed) const {
    passed.column.remedy.clear();
    passed.column.spelling.clear();
    for (const auto* keys : {&query_.by, &query_.sort}) {
      for (const auto& [column, descending, bucket] : *keys) {
        if (passed.is_given || binder_.IndexOf(column) != binder_.IndexOf(passed.column) ||
            bucket != binder_.BucketOf(passed.column) ||
            (keys == &query_.by && !column.spelling.empty()))
          continue;
        const uint32_t cell = std::exchange(passed.column, column).cell;
        passed.column.cell = cell;
        passed.is_sorted = true;
        passed.column.remedy.clear();
      }
    }
  }

  // Otherwise 1.5 and 1.50 would be two groups with one key.
  static void GroupByValue(KeyColumn& key, const Passed& passed) {
    if (key.column.type != ColumnType::kText || key.column.spelling.empty() ||
        passed.kind <= CellKind::kInteger || passed.kind == CellKind::kBool)
      return;
    const std::string remedy = std::exchange(key.column, passed.column).remedy;
    key.column.remedy = remedy;
  }

  const Options& options_;
  Query& query_;
  Passing& passing_;
  Binder binder_;
};

}  // namespace

void BindPassing(const Options& options, raw::Host host, raw::Table& table, Query& query) {
  if (table.Info().has_rows) PassingBuilder(options, table, query).Build(*options.apply, host);
}

}  // namespace faro::group

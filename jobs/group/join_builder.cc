// Binds a step with --join or --as-of to its two tables.
#include <fmt/format.h>

#include "common/errors/error.h"
#include "jobs/group/join.h"
#include "jobs/group/query_builder.h"

namespace faro::group {
namespace {

constexpr std::string_view kClashPrefix = "joined_";
constexpr uint32_t kFirstJoined = uint32_t{1} << 30;  // Added to an index into the joined columns.

raw::TableChoice ChoiceOfJoined(const Options& options, const JoinOption& join) {
  std::set<std::string> names;
  for (const std::string& text : options.by) AddPossibleNames(text, names);
  return {
      .expected = {names.begin(), names.end()}, .whole = true, .spread = true, .label = join.label};
}

class JoinBuilder {
 public:
  JoinBuilder(const Options& options, const JoinOption& option, raw::Host host, raw::Table& table,
              Query& query, Join& join)
      : options_(options),
        option_(option),
        flag_(option.is_as_of ? "--as-of" : "--join"),
        query_(query),
        join_(join),
        own_(table, options, query),
        joined_table_(host, ChoiceOfJoined(options, option)),
        joined_(joined_table_, options, join.joined) {}

  Result Build() {
    own_.BindKeys(options_.by, options_.sort, true);
    if (option_.is_as_of) query_.sort[0].descending = false;
    if (option_.within) own_.UseClock("--within", *option_.within);
    for (const std::string& condition : options_.where) own_.Filter(condition);
    if (joined_.Info().has_rows) NameJoinedColumns();
    ChooseColumns();

    // The joined keys are read as the others have proved to be.
    std::array<std::vector<Column>, 2> settled{own_.Settle(options_.WritesWholeRows())};
    if (joined_.Info().has_rows) {
      BindJoinedKeys();
      settled[1] = joined_.Settle(false);
    }
    for (const auto& [side, cell] : written_)
      result_.types.push_back(settled.at(side)[cell].cell_type);
    result_.order = KeysInResult(query_, own_, own_places_);
    query_.key_end = std::string(1, kOwnSide);
    join_.joined.key_end = std::string(1, kJoinedSide);
    join_.is_as_of = option_.is_as_of;
    join_.is_inner = option_.is_inner;
    join_.within = option_.within.value_or(Gap()).number;
    join_.counter =
        fmt::format("Rows with no match in {}",
                    option_.file.substr(option_.file.rfind('/', option_.file.size() - 2) + 1, 200));
    return std::move(result_);
  }

 private:
  uint32_t IndexInJoined(const KeyColumn& key) {
    return joined_table_.Require(key.column.name, flag_);
  }

  void NameJoinedColumns() {
    std::set<uint32_t> keys;
    for (const KeyColumn& key : query_.by) keys.insert(IndexInJoined(key));
    std::set<std::string> taken;
    for (const std::string& name : own_.Info().names) taken.insert(Fold(name));
    for (const uint32_t index : joined_.Info().whole) {
      if (keys.contains(index)) continue;
      std::string name = joined_.Info().names[index];
      while (!taken.insert(Fold(name)).second) name.insert(0, kClashPrefix);
      offered_.emplace_back(index, name);
    }
  }

  std::optional<uint32_t> Find(std::string_view name) const {
    if (const auto index = own_.Names().find(name)) return index;
    for (uint32_t i = 0; i < offered_.size(); ++i) {
      if (Fold(offered_[i].second) == Fold(name) ||
          name == std::to_string(own_.Info().names.size() + i + 1))
        return kFirstJoined + i;
    }
    return std::nullopt;
  }

  void ChooseColumns() {
    std::string offered;
    for (const auto& [index, name] : offered_) offered += (offered.empty() ? "" : ", ") + name;
    const ColumnNames both{[this](std::string_view name) { return Find(name); },
                           [&](std::string_view name, std::string_view flag) {
                             own_.Names().require(
                                 name, fmt::format("{}, and {} adds only {}", flag, flag_,
                                                   offered.empty() ? "rows" : offered));
                           }};
    for (const std::string& text : options_.selected) {
      for (const ColumnSpec& spec : ParseColumns(both, text, "--select")) Write(spec);
    }
    if (!options_.selected.empty()) return;
    for (const uint32_t index : own_.Info().whole) Write({index});
    for (uint32_t i = 0; i < offered_.size(); ++i) Write({kFirstJoined + i});
  }

  void Write(ColumnSpec spec) {
    const Use select = Use::Passing("--select ");
    const bool is_joined = spec.index >= kFirstJoined;
    Column column;
    if (is_joined) {
      const auto& [index, name] = offered_[spec.index - kFirstJoined];
      spec.index = index;
      column = joined_.Request(spec, select);
      joined_.Write(column);
      result_.headings.push_back(name);
    } else {
      own_places_.push_back(written_.size());
      column = ShownColumn(options_, query_, own_, spec, select);
      result_.headings.push_back(own_.Write(column));
    }
    written_.emplace_back(is_joined ? 1 : 0, column.cell);
    if (join_.runs.empty() || join_.runs.back().is_joined != is_joined)
      join_.runs.push_back({is_joined});
    ++join_.runs.back().cells;
  }

  KeyColumn JoinedKey(const KeyColumn& key) {
    const Use use{.flag = "--by ",
                  .takes_type = true,
                  .takes_bucket = true,
                  .is_arithmetic = !IsReadAsText(key.column.type),
                  .drops_marks = true};
    return {joined_.Request(
                {.index = IndexInJoined(key), .type = key.column.type, .bucket = key.bucket}, use),
            key.descending, key.bucket};
  }

  // As in SQL, a missing key matches nothing.
  void BindJoinedKeys() {
    Query& joined = join_.joined;
    for (const KeyColumn& key : query_.by)
      joined_.RequirePresent(joined.by.emplace_back(JoinedKey(key)).column);
    if (option_.is_as_of) joined.sort.push_back(JoinedKey(query_.sort[0]));
    if (option_.within) joined_.UseClock("--within", *option_.within);
  }

  const Options& options_;
  const JoinOption& option_;
  std::string flag_;
  Query& query_;
  Join& join_;
  Binder own_;
  raw::Table joined_table_;
  Binder joined_;
  std::vector<std::pair<uint32_t, std::string>> offered_;  // With their names in the result.
  std::vector<std::pair<size_t, uint32_t>> written_;       // Each column's side and cell.
  std::vector<size_t> own_places_;
  Result result_;
};

}  // namespace

Result BuildJoin(const Options& options, raw::Host host, raw::Table& table, StepPlan& plan) {
  const JoinOption option = options.join.value_or(JoinOption());
  return JoinBuilder(options, option, host, table, plan.query, plan.join.emplace()).Build();
}

}  // namespace faro::group

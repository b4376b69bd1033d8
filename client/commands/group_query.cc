#include "client/commands/group_query.h"

#include <fmt/format.h>

#include "client/options/format_options.h"
#include "client/options/job_options.h"
#include "client/session/input_copies.h"
#include "common/errors/error.h"
#include "common/files/file.h"
#include "common/files/installation.h"
#include "common/text/text.h"

namespace faro {
namespace {

constexpr std::string_view kAddingColumns = "Adding columns";

using Texts = google::protobuf::RepeatedPtrField<std::string>;

void AddAll(const Arguments& arguments, const std::string& flag, Texts& texts) {
  for (std::string& value : arguments.All(flag)) texts.Add(std::move(value));
}

std::optional<std::string> OnlyValue(const Arguments& step, const std::string& flag) {
  const std::vector<std::string> values = step.All(flag);
  if (values.empty()) return std::nullopt;
  if (values.size() > 1)
    throw UsageError(fmt::format("{} is given twice in one step", flag),
                     "give it once, or put --then between them");
  if (values[0].empty()) throw UsageError(fmt::format("{} is empty", flag));
  return values[0];
}

// NAME=TEXT, where the name may be in double quotes.
proto::Assignment ParseAssignment(std::string_view text, std::string_view flag,
                                  std::string_view example) {
  const bool is_quoted = text.starts_with('"') && text.find('"', 1) != std::string_view::npos;
  const size_t sign = text.find('=', is_quoted ? text.find('"', 1) : 0);
  std::string_view name = Trim(text.substr(0, sign));
  const bool is_comparison =
      sign == std::string_view::npos || text.substr(sign + 1).starts_with('=') ||
      (!is_quoted && flag != "--rename" && name.find_first_of("<>!('") != std::string_view::npos);
  if (is_quoted && name.ends_with('"')) name = name.substr(1, name.size() - 2);
  if (is_comparison || name.empty() || Trim(text.substr(sign + 1)).empty()) {
    throw UsageError(fmt::format("{} takes {}, not {}", flag,
                                 flag == "--rename" ? "OLD=NEW" : "NAME=EXPR", Legible(text, 200)),
                     fmt::format("write it as in {} {}", flag, example));
  }
  proto::Assignment assignment;
  assignment.set_name(std::string(name));
  assignment.set_text(std::string(Trim(text.substr(sign + 1))));
  return assignment;
}

// Of a list such as a=b,c=d. A name may itself have a comma, if there is only one pair.
std::vector<std::string> PairsIn(std::string_view text, bool has_only_pairs) {
  if (std::ranges::count(text, '=') <= (has_only_pairs ? 1 : 0)) return {std::string(text)};
  std::vector<std::string> pairs;
  for (size_t comma = 0; comma != std::string_view::npos; text.remove_prefix(comma + 1)) {
    comma = text.find(',');
    pairs.emplace_back(text.substr(0, comma));
  }
  return pairs;
}

void AddRename(const std::string& text, proto::Rename::Turn turn, proto::Query& query) {
  proto::Rename& rename = *query.add_operators()->mutable_rename();
  rename.set_turn(turn);
  for (const std::string& pair : PairsIn(text, true))
    *rename.add_columns() = ParseAssignment(pair, "--rename", "ts=time");
}

// These act on the step's input, in the order written.
void AddRowOperators(const Arguments& step, proto::Query& query) {
  for (const auto& [flag, text] : step.InOrder({"--add", "--filter", "--explode", "--rename"})) {
    if (flag == "--rename") {
      AddRename(text, proto::Rename::FIRST, query);
    } else if (flag == "--explode") {
      query.add_operators()->mutable_explode()->set_column(text);
    } else if (flag == "--filter") {
      query.add_operators()->mutable_calculate()->set_expression(text);
    } else {
      const proto::Assignment column = ParseAssignment(text, flag, "'total=price * qty'");
      proto::Calculate& calculate = *query.add_operators()->mutable_calculate();
      calculate.set_name(column.name());
      calculate.set_expression(column.text());
    }
  }
}

void AddScan(const Arguments& step, proto::Query& query) {
  if (!step.Has("--scan")) {
    if (step.Has("--start")) throw UsageError("--start only goes with --scan");
    return;
  }
  proto::Scan& scan = *query.add_operators()->mutable_scan();
  for (const std::string& text : step.All("--scan"))
    *scan.add_columns() = ParseAssignment(text, "--scan", "'debt=greatest(0, debt + cents)'");
  for (const std::string& text : step.All("--start"))
    *scan.add_starts() = ParseAssignment(text, "--start", "debt=0");
}

void AddJoin(const Arguments& step, proto::Query& query) {
  const std::optional<std::string> joined = OnlyValue(step, "--join");
  const std::optional<std::string> as_of = OnlyValue(step, "--as-of");
  if (step.Has("--within") && !as_of) throw UsageError("--within only goes with --as-of");
  if (!joined && !as_of) {
    for (const char* flag : {"--inner", "--on"}) {
      if (step.Has(flag))
        throw UsageError(fmt::format("{} only goes with --join or --as-of", flag));
    }
    return;
  }
  if (joined && as_of)
    throw UsageError("a step has one join", "put --then between --join and --as-of");
  proto::Join& join = *query.add_operators()->mutable_join();
  join.set_path(joined ? *joined : as_of.value_or(""));
  join.set_is_as_of(as_of.has_value());
  join.set_is_inner(step.Has("--inner"));
  join.set_within(OnlyValue(step, "--within").value_or(""));
  for (const std::string& keys : step.All("--on")) {
    for (std::string& key : PairsIn(keys, false)) join.add_on(std::move(key));
  }
  if (step.Has("--on") && step.Has("--sort")) join.set_time(step.All("--sort")[0]);
}

// With --agg, --session says what the rows are for.
proto::Window WindowOf(const Arguments& step) {
  proto::Window window;
  const std::vector<OptionGroup> groups = StepOptions();
  for (const Option& option :
       std::ranges::find(groups, kAddingColumns, &OptionGroup::title)->options) {
    if (option.name == "--session" && OnlyValue(step, option.name) && step.Has("--agg")) continue;
    for (const std::string& argument : step.All(option.name)) {
      proto::Window::Column& column = *window.add_columns();
      column.set_flag(option.name);
      if (!option.value.empty()) column.set_argument(argument);
    }
  }
  return window;
}

void CheckTogether(const Arguments& step, const proto::Window& window) {
  // With a scan, they are there for it to use.
  const std::string added =
      window.columns().empty() || step.Has("--scan") ? "" : window.columns(0).flag();
  if (step.Has("--agg") && (!added.empty() || step.Has("--select"))) {
    throw UsageError(fmt::format("{} is for rows, and --agg replaces them with one for each group",
                                 added.empty() ? "--select" : added),
                     "put --then between them, to make two steps");
  }
  if (step.Has("--apply") && (step.Has("--agg") || step.Has("--exec") || !added.empty())) {
    throw UsageError(
        fmt::format("--apply cannot share a step with {}", step.Has("--exec") ? "--exec"
                                                           : added.empty()    ? "--agg"
                                                                              : added),
        "put --then between them, and give the second its own --by and --sort");
  }
}

// However the flags are written, they act in this order.
void AddStep(const Arguments& step, proto::Query& query) {
  const proto::Window window = WindowOf(step);
  CheckTogether(step, window);
  const auto next = [&]() -> proto::Operator& { return *query.add_operators(); };
  const auto add_group = [&] {
    proto::Group& group = *next().mutable_group();
    AddAll(step, "--by", *group.mutable_by());
    AddAll(step, "--sort", *group.mutable_sort());
  };
  const auto add_select = [&] {
    if (!step.Has("--select")) return;
    proto::Select& select = *next().mutable_select();
    AddAll(step, "--select", *select.mutable_columns());
    select.set_keeps_added(step.Has("--scan"));
  };
  next().mutable_group();  // It ends the groups of the step before.
  AddRowOperators(step, query);
  if (!step.Has("--on")) add_group();
  if (step.Has("--where")) AddAll(step, "--where", *next().mutable_filter()->mutable_conditions());
  AddJoin(step, query);
  if (step.Has("--on")) add_group();  // So they may be by the joined columns.
  if (OnlyValue(step, "--top"))
    next().mutable_top()->set_rows(step.Number("--top", 1, UINT64_MAX).value_or(0));
  if (!step.Has("--scan")) add_select();
  if (!window.columns().empty()) *next().mutable_window() = window;
  AddScan(step, query);
  if (step.Has("--scan")) add_select();
  if (step.Has("--agg")) {
    proto::Aggregate& aggregate = *next().mutable_aggregate();
    AddAll(step, "--agg", *aggregate.mutable_calls());
    aggregate.set_session_gap(OnlyValue(step, "--session").value_or(""));
  }
  if (step.Has("--fill-gaps")) next().mutable_fill_gaps();
  for (const std::string& text : step.All("--rename"))
    AddRename(text, proto::Rename::SECOND, query);
  if (step.Has("--drop")) AddAll(step, "--drop", *next().mutable_drop()->mutable_columns());
  if (const auto command = OnlyValue(step, "--exec")) next().mutable_exec()->set_command(*command);
  if (const auto function = OnlyValue(step, "--apply"))
    next().mutable_apply()->set_function(*function);
  if (step.Has("--having")) {
    proto::Filter& filter = *next().mutable_filter();
    AddAll(step, "--having", *filter.mutable_conditions());
    filter.set_is_of_result(true);
  }
  if (OnlyValue(step, "--head"))
    next().mutable_head()->set_rows(step.Number("--head", 1, UINT64_MAX).value_or(0));
}

}  // namespace

std::vector<OptionGroup> StepOptions() {
  constexpr auto kAny = Option::Count::kRepeated;
  return {
      {"Expressions, in SQL's syntax",
       {{"--add", "NAME=EXPR", "Add a column, or replace one, as in 'total=price * qty'", kAny},
        {"--filter", "EXPR", "Keep the input rows for which it is true", kAny},
        {"--scan", "NAME=EXPR",
         "Add a column in whose EXPR its name is its value at the row before", kAny},
        {"--start", "NAME=EXPR", "What a scan has before a group's first row (default: missing)",
         kAny}}},
      {"Choosing and ordering rows",
       {{"--where", "'COLUMN OP VALUE'",
         "Keep the input rows for which it holds: = != < <= > >= ~ !~", kAny},
        {"--by", "COLUMNS",
         "Group by these: COLUMN[:text|num|date|natural|fold][:asc|desc], or TIME:day or TIME:15m",
         kAny},
        {"--sort", "COLUMNS", "Order each group by these, written as for --by", kAny},
        {"--top", "N", "Keep the first N rows of each group", kAny},
        {"--select", "COLUMNS", "Write only these columns", kAny},
        {"--drop", "COLUMNS", "Write all but these", kAny},
        {"--rename", "OLD=NEW", "Give a column another name", kAny},
        {"--explode", "COLUMN", "Make a row for each element of a list", kAny},
        {"--head", "N", "Keep the first N rows of the result", kAny},
        {"--having", "'COLUMN OP VALUE'", "Keep the result's rows for which it holds", kAny}}},
      {std::string(kAddingColumns),
       {{"--number", "", "Each row's number in its group"},
        {"--lag", "COLUMN", "Its value in the row before", kAny},
        {"--delta", "COLUMN", "Its change since the row before", kAny},
        {"--running-sum", "COLUMN", "Its sum so far", kAny},
        {"--session", "GAP", "A number that rises after a longer gap, such as 30m", kAny},
        {"--rank", "", "The row's number, with that of the first for rows that tie"},
        {"--lead", "COLUMN", "Its value in the row after", kAny},
        {"--fill", "COLUMN", "Its last value that was not missing", kAny},
        {"--rolling", "WINDOW:FUNCTION:COLUMN",
         "Over the last N rows, or a time such as 15m or 3mo", kAny}}},
      {"A row for each group or session",
       {{"--agg", "[NAME=]FUNCTION[:COLUMN]",
         "count, sum, mean, stddev, min, max, span, median, p95, distinct, mode, first, last "
         "or collect",
         kAny},
        {"--fill-gaps", "", "Add a row for each time bucket between those that have rows"}}},
      {"Joining",
       {{"--join", "FILE", "Add the columns of its rows with the same --by values", kAny},
        {"--as-of", "FILE", "Add those of its latest row by the first --sort column", kAny},
        {"--on", "KEYS", "Match by these, and not by --by: COLUMN, or MINE=THEIRS", kAny},
        {"--within", "GAP", "The greatest age of that row", kAny},
        {"--inner", "", "Leave out the rows with no match"}}},
      {"Going further",
       {{"--exec", "COMMAND", "Pipe whole groups, as a table, through a program that prints one",
         kAny},
        {"--apply", "FILE.py:FUNCTION", "Call a Python function with each group's key and rows",
         kAny},
        {"--then", "", "Start another step, on the result so far"}}}};
}

proto::Query QueryFrom(const Arguments& arguments) {
  proto::Query query;
  if (const auto file = arguments.Text("--query")) {
    if (!query.ParseFromString(ReadFile(*file))) throw UsageError(*file + " holds no query");
  } else {
    for (const Arguments& step : arguments.SplitAt("--then")) AddStep(step, query);
  }
  AddAll(arguments, "--partition-by", *query.mutable_partition_by());
  AddAll(arguments, "--types", *query.mutable_types());
  query.set_time_zone(arguments.Text("--time-zone").value_or(""));
  return query;
}

OptionGroup TableOptionsOfQuery() {
  return {"File options",
          {{"FILE", "FILE", "CSV, TSV, JSON Lines or Parquet files, folders or globs; - for stdin",
            Option::Count::kList, true},
           {"--time-zone", "NAME",
            "Whose clocks TIME:day, conditions and expressions go by, such as Europe/Oslo"},
           {"--types", "COLUMN=TYPE", "Read it as int, float, decimal, str, bool, date or datetime",
            Option::Count::kRepeated},
           {"--query", "FILE", ""}}};  // For the Python package.
}

void SetQuery(const Arguments& arguments, const proto::Query& query, proto::JobSpec& spec) {
  spec.set_name("group");
  spec.set_library(BundledJobsFolder().parent_path() / "group.so");
  for (const std::string& file : arguments.All("FILE")) {
    if (file.empty()) throw UsageError("a file's name is empty");
    spec.add_inputs(file);
  }
  // A joined table's label is the number of its operator.
  for (int number = 1; const proto::Operator& op : query.operators()) {
    if (op.has_join()) AddInput(op.join().path(), std::to_string(number), spec);
    ++number;
  }
  SetSetting(spec, "query", query.SerializeAsString());
  SetInputForm(arguments, spec);
}

}  // namespace faro

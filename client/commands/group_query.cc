#include "client/commands/group_query.h"

#include <fmt/format.h>

#include "common/errors/error.h"
#include "common/files/file.h"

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

void AddJoin(const Arguments& step, proto::Query& query) {
  const std::optional<std::string> joined = OnlyValue(step, "--join");
  const std::optional<std::string> as_of = OnlyValue(step, "--as-of");
  if (step.Has("--within") && !as_of) throw UsageError("--within only goes with --as-of");
  if (!joined && !as_of) {
    if (step.Has("--inner")) throw UsageError("--inner only goes with --join or --as-of");
    return;
  }
  if (joined && as_of)
    throw UsageError("a step has one join", "put --then between --join and --as-of");
  proto::Join& join = *query.add_operators()->mutable_join();
  join.set_path(joined ? *joined : as_of.value_or(""));
  join.set_is_as_of(as_of.has_value());
  join.set_is_inner(step.Has("--inner"));
  join.set_within(OnlyValue(step, "--within").value_or(""));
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
  const std::string added = window.columns().empty() ? "" : window.columns(0).flag();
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
  proto::Group& group = *next().mutable_group();
  AddAll(step, "--by", *group.mutable_by());
  AddAll(step, "--sort", *group.mutable_sort());
  if (step.Has("--where")) AddAll(step, "--where", *next().mutable_filter()->mutable_conditions());
  AddJoin(step, query);
  if (OnlyValue(step, "--top"))
    next().mutable_top()->set_rows(step.Number("--top", 1, UINT64_MAX).value_or(0));
  if (step.Has("--select")) AddAll(step, "--select", *next().mutable_select()->mutable_columns());
  if (!window.columns().empty()) *next().mutable_window() = window;
  if (step.Has("--agg")) {
    proto::Aggregate& aggregate = *next().mutable_aggregate();
    AddAll(step, "--agg", *aggregate.mutable_calls());
    aggregate.set_session_gap(OnlyValue(step, "--session").value_or(""));
  }
  if (const auto command = OnlyValue(step, "--exec")) next().mutable_exec()->set_command(*command);
  if (const auto function = OnlyValue(step, "--apply"))
    next().mutable_apply()->set_function(*function);
  if (step.Has("--having")) {
    proto::Filter& filter = *next().mutable_filter();
    AddAll(step, "--having", *filter.mutable_conditions());
    filter.set_is_of_result(true);
  }
}

}  // namespace

std::vector<OptionGroup> StepOptions() {
  constexpr auto kAny = Option::Count::kRepeated;
  return {{"Choosing and ordering rows",
           {{"--where", "'COLUMN OP VALUE'",
             "Keep the input rows for which it holds: = != < <= > >= ~ !~", kAny},
            {"--by", "COLUMNS",
             "Group by these: COLUMN[:text|num|date|natural|fold][:asc|desc], or TIME:day", kAny},
            {"--sort", "COLUMNS", "Order each group by these, written as for --by", kAny},
            {"--top", "N", "Keep the first N rows of each group", kAny},
            {"--select", "COLUMNS", "Write only these columns", kAny},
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
            {"--rolling", "WINDOW:FUNCTION:COLUMN", "Over the last N rows, or a time such as 15m",
             kAny}}},
          {"A row for each group or session",
           {{"--agg", "[NAME=]FUNCTION[:COLUMN]",
             "count, sum, mean, stddev, min, max, span, median, p95, distinct, mode, first, last "
             "or collect",
             kAny}}},
          {"Joining",
           {{"--join", "FILE", "Add the columns of its rows with the same --by values", kAny},
            {"--as-of", "FILE", "Add those of its latest row by the first --sort column", kAny},
            {"--within", "GAP", "The greatest age of that row", kAny},
            {"--inner", "", "Leave out the rows with no match"}}},
          {"Going further",
           {{"--exec", "COMMAND",
             "Pipe whole groups, as a table, through a program that prints one", kAny},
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

}  // namespace faro

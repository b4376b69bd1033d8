// `faro schema`: it runs the planning task of a query, and no job.

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "client/commands/commands.h"
#include "client/commands/group_query.h"
#include "client/options/format_options.h"
#include "client/report/report.h"
#include "client/session/cluster_choice.h"
#include "client/session/input_copies.h"
#include "client/session/lone_task.h"
#include "common/text/text.h"
#include "master/job/places.h"
#include "master/storage/input_listing.h"

namespace faro {
namespace {

proto::TaskResult PlanAlone(const proto::JobSpec& spec, uint64_t memory, Workspace& workspace) {
  proto::InputList inputs;
  *inputs.mutable_files() = ListInputs(spec);
  proto::TaskSpec task;
  task.set_kind(proto::TaskSpec::PLAN);
  task.set_job(1);
  task.set_attempt(1);
  task.set_workers(1);
  task.set_memory(memory);
  task.set_library(spec.library());
  task.set_side_folder(workspace.Folder());
  task.set_scratch_folder(workspace.Folder() / "task");
  task.set_input_list(workspace.Folder() / "inputs.list");
  *task.mutable_settings() = spec.settings();
  *task.mutable_spec() = spec;
  ReplaceFile(task.input_list(), inputs.SerializeAsString(), Disk::kScratch, false);
  proto::TaskResult result = RunAlone(task, 0, [&] { return workspace.Signals().Pending(); });
  workspace.StopIfInterrupted();
  return result;
}

std::string SchemaAsJson(const proto::Schema& schema) {
  nlohmann::ordered_json columns = nlohmann::ordered_json::array();
  for (const proto::Schema::Column& column : schema.columns()) {
    columns.push_back({{"name", column.name()},
                       {"type", column.type()},
                       {"kind", column.kind()},
                       {"source", column.source()}});
  }
  return nlohmann::ordered_json{{"columns", columns}}.dump(
             -1, ' ', false, nlohmann::json::error_handler_t::replace) +
         '\n';
}

std::string SchemaAsText(const proto::Schema& schema) {
  std::vector<std::array<std::string, 3>> rows = {{"column", "type", "how it was decided"}};
  for (const proto::Schema::Column& column : schema.columns())
    rows.push_back(
        {Legible(column.name(), 200), Legible(column.type(), 200), Printable(column.source())});
  std::array<size_t, 2> widths{};
  for (const auto& row : rows)
    widths = {std::max(widths[0], row[0].size()), std::max(widths[1], row[1].size())};
  std::string text;
  for (const auto& row : rows)
    text += fmt::format("{:<{}}  {:<{}}  {}\n", row[0], widths[0], row[1], widths[1], row[2]);
  return text;
}

int RunSchema(const Arguments& arguments) {
  proto::Query query = QueryFrom(arguments);
  query.set_result(proto::Query::SCHEMA);
  proto::JobSpec spec;
  spec.set_client_folder(fs::current_path());
  SetQuery(arguments, query, spec);
  const ClusterChoice cluster(arguments);
  Workspace workspace(cluster.Scratch());
  spec.set_output(workspace.Folder() / "none");
  CopyInputs(arguments, cluster.Memory(), workspace, spec);
  proto::TaskResult result = PlanAlone(spec, cluster.Memory(), workspace);

  proto::JobStatus status;
  status.set_state(result.has_problem() ? proto::JobStatus::FAILED : proto::JobStatus::SUCCEEDED);
  *status.mutable_warnings() = result.warnings();
  if (result.has_problem()) *status.mutable_problem() = result.problem();
  LocatePlaces(spec, status);
  workspace.Close();
  for (const std::string& note : result.notes()) PrintToStderr(Printable(note) + '\n');
  PrintToStderr(DescribeResult(status, {.quiet = true}));
  proto::Schema schema;
  if (!result.has_problem() && schema.ParseFromString(result.plan()))
    PrintToStdout(arguments.Has("--json") ? SchemaAsJson(schema) : SchemaAsText(schema));
  return ExitStatusOf(status);
}

}  // namespace

Command SchemaCommand() {
  return {.name = "schema",
          .summary = "Print a table's columns, their types, and how those were decided",
          .examples =
              "  faro schema sales.csv\n  faro schema access.log --pattern '^(?P<ip>\\S+) .* "
              "(?P<status>\\d{3}) '",
          .options = {TableOptionsOfQuery(),
                      InputOptions(),
                      {"Report options", {{"--json", "", "Print them as one JSON object"}}}},
          .run = RunSchema};
}

}  // namespace faro

// Jobs and clusters as JSON. The field names are part of Faro's public surface.
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <span>

#include "client/options/shown_command.h"
#include "client/report/report.h"
#include "client/report/verdict.h"
#include "common/errors/error.h"
#include "common/protocol/reporting.h"
#include "proto/timeline.pb.h"

namespace faro {
namespace {

using Json = nlohmann::ordered_json;

std::string Line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

void AddPlace(const proto::Place& place, Json& json) {
  if (!place.path().empty()) json["file"] = place.path();
  if (place.line() != 0) json[place.is_row() ? "row" : "line"] = place.line();
  if (place.has_text()) json["text"] = place.text();
}

std::string Hex(std::string_view bytes) {
  return fmt::format("{:02x}", fmt::join(std::as_bytes(std::span(bytes)), ""));
}

std::string OnOneLine(std::string text) {
  std::ranges::replace(text, '\n', ' ');
  return text;
}

Json ToJson(const proto::PhaseProgress& phase) {
  return {{"tasks", phase.tasks()}, {"done", phase.done()}};
}

Json ToJson(const proto::Warning& warning) {
  Json json = {{"code", warning.code()},
               {"message", warning.message()},
               {"evidence", warning.evidence()},
               {"count", warning.count()}};
  if (IsFinding(warning)) {
    json["message"] = OnOneLine(fmt::format("{}. Effect: {}. Fix: {}.", warning.message(),
                                            warning.effect(), warning.fix()));
    json["evidence"] = OnOneLine(warning.evidence());
  }
  AddPlace(warning.place(), json);
  return json;
}

Json ToJson(const proto::Problem& problem) {
  Json json = {{"message", problem.message()}};
  AddPlace(problem.place(), json);
  if (!problem.input().empty()) json["input"] = problem.input();
  if (!problem.log().empty()) json["stderr"] = problem.log();
  if (!problem.hint().empty()) json["hint"] = problem.hint();
  return json;
}

Json ToJson(const proto::JobStatus& status) {
  return {{"state", StateName(status.state())},
          {"id", status.id() != 0 ? Json(status.id()) : Json()},
          {"name", status.name()},
          {"output", status.output().empty() ? Json() : Json(status.output())},
          {"seconds", static_cast<double>(status.elapsed_ms()) / 1000},
          {"step", status.step() + 1},
          {"steps", std::max(status.steps(), 1U)},
          {"map", ToJson(status.map())},
          {"reduce", ToJson(status.reduce())}};
}

Json ToJson(const proto::Simulation& simulation) {
  Json json = {{"setting", simulation.setting()},
               {"phases", Json::array()},
               {"shuffled_bytes", simulation.shuffled_bytes()},
               {"work_seconds", simulation.work_seconds()},
               {"wasted_seconds", simulation.wasted_seconds()},
               {"bound_by", simulation.bound_by()},
               {"evidence", simulation.evidence()}};
  for (const proto::Simulation::Phase& phase : simulation.phases())
    json["phases"].push_back({{"step", phase.step() + 1},
                              {"name", phase.name()},
                              {"tasks", phase.tasks()},
                              {"seconds", phase.seconds()}});
  if (!simulation.swept().empty()) json["swept"] = simulation.swept();
  for (const proto::Simulation::Point& point : simulation.sweep()) {
    json["sweep"].push_back({{"label", point.label()},
                             {"value", static_cast<uint64_t>(point.value())},
                             {"state", point.succeeded() ? "succeeded" : "failed"},
                             {"seconds", point.seconds()},
                             {"shuffled_bytes", point.shuffled_bytes()},
                             {"wasted_seconds", point.wasted_seconds()},
                             {"bound_by", point.bound_by()}});
  }
  return json;
}

void AddDetails(const proto::JobStatus& status, Json& json) {
  if (status.has_simulation()) {
    json["simulated"] = true;
    json["simulation"] = ToJson(status.simulation());
  }
  json["warnings"] = Json::array();
  json["incidents"] = Json::array();
  json["counters"] = Json::object();
  for (const proto::Warning& warning : status.warnings())
    json["warnings"].push_back(ToJson(warning));
  for (const std::string& incident : status.incidents()) json["incidents"].push_back(incident);
  for (const proto::Counter& counter : status.counters())
    json["counters"][counter.name()] = counter.value();
  if (status.has_problem()) json["error"] = ToJson(status.problem());
  if (!status.chaos().empty()) json["chaos"] = status.chaos();
}

Json ToJson(const proto::ClusterStatus& cluster) {
  Json workers = Json::array();
  for (const proto::WorkerStatus& worker : cluster.workers()) {
    const Json task = {
        {"job", worker.job()}, {"kind", worker.task_kind()}, {"number", worker.task_number()}};
    workers.push_back({{"id", worker.id()},
                       {"pid", worker.pid()},
                       {"state", worker.state()},
                       {"task", worker.job() != 0 ? task : Json()}});
  }
  return {{"master",
           {{"pid", cluster.pid()}, {"address", "127.0.0.1:" + std::to_string(cluster.port())}}},
          {"page", cluster.page()},
          {"memory", cluster.size().memory()},
          {"scratch", cluster.size().scratch()},
          {"workers", workers}};
}

// The rest is for the job page.

Json Headline(const proto::JobStatus& status) {
  Json json = ToJson(status);
  json["submitted"] = status.submitted_ms();
  json["map"]["fraction"] = status.map().fraction();
  json["reduce"]["fraction"] = status.reduce().fraction();
  return json;
}

Json ToJson(const proto::Timeline::Attempt& attempt, bool has_steps) {
  using Attempt = proto::Timeline::Attempt;
  Json json = {{"worker", attempt.worker()},  {"kind", Attempt::Kind_Name(attempt.kind())},
               {"number", attempt.number()},  {"outcome", Attempt::Outcome_Name(attempt.outcome())},
               {"start", attempt.start_us()}, {"end", attempt.end_us()}};
  const auto add_if_set = [&]<class T>(const char* name, const T& value) {
    if (value != T()) json[name] = value;
  };
  if (has_steps) json["step"] = attempt.step() + 1;
  add_if_set("earlier", attempt.earlier());
  add_if_set("backup", attempt.backup());
  add_if_set("merged", attempt.merged());
  add_if_set("progress", attempt.outcome() == Attempt::RUNNING ? attempt.progress() : 0);
  add_if_set("input", attempt.input());
  add_if_set("bytes", attempt.input_bytes());
  add_if_set("records", attempt.input_records());
  add_if_set("groups", attempt.input_groups());
  add_if_set("emitted", attempt.output_records());
  add_if_set("emittedBytes", attempt.output_bytes());
  add_if_set("heaviest", attempt.heaviest_group());
  add_if_set("heaviestShare", attempt.heaviest_share());
  add_if_set("message", attempt.message());
  add_if_set("stderr", attempt.log());
  add_if_set("failedJob", attempt.failed_job());
  return json;
}

Json ToJson(const proto::Timeline::Shuffle& shuffle) {
  return {{"step", shuffle.step() + 1},
          {"mapsPerRow", shuffle.maps_per_row()},
          {"reducersPerColumn", shuffle.reducers_per_column()},
          {"columns", shuffle.columns()},
          {"cells", shuffle.cells()},
          {"partitions", shuffle.partitions()}};
}

Json ToJson(const proto::Timeline::Plan& plan) {
  Json operators = Json::array();
  for (const proto::StepOperator& op : plan.operators()) {
    operators.push_back({{"action", op.action()},
                         {"words", WithoutSecrets(op.words())},
                         {"inMaps", op.in_maps()},
                         {"inReduces", op.in_reduces()},
                         {"rowsIn", op.rows_in()},
                         {"rowsOut", op.rows_out()},
                         {"time", static_cast<double>(op.nanoseconds()) / 1000}});
  }
  return {{"step", plan.step() + 1}, {"operators", operators}};
}

// Without the attempts.
Json ToJson(const proto::Timeline& timeline) {
  Json json = {{"end", timeline.end_us()},
               {"workers", timeline.workers()},
               {"incidents", Json::array()},
               {"omittedAttempts", timeline.omitted_attempts()},
               {"omittedIncidents", timeline.omitted_incidents()}};
  for (const auto& incident : timeline.incidents()) {
    json["incidents"].push_back({{"kind", proto::Timeline::Incident::Kind_Name(incident.kind())},
                                 {"at", incident.at_us()},
                                 {"worker", incident.worker()},
                                 {"text", incident.text()}});
  }
  if (timeline.has_shuffle()) json["shuffle"] = ToJson(timeline.shuffle());
  for (const auto& shuffle : timeline.later_shuffles())
    json["laterShuffles"].push_back(ToJson(shuffle));
  for (const auto& plan : timeline.plans()) json["plans"].push_back(ToJson(plan));
  return json;
}

}  // namespace

std::string AsJson(const proto::JobStatus& status) {
  Json json = ToJson(status);
  AddDetails(status, json);
  return Line(json);
}

std::string AsJson(const Verdict& verdict) {
  Json json = {{"passed", verdict.Passed()}, {"runs", Json::array()}, {"warnings", Json::array()}};
  for (const auto& [name, flags, problem, difference, usual_cause] : verdict.runs) {
    Json run = {{"name", name},
                {"flags", flags},
                {"result", problem      ? "failed"
                           : difference ? "differs"
                                        : "same"}};
    if (problem) run["error"] = ToJson(*problem);
    if (difference) {
      run["difference"] = {
          {"where", difference->where},
          {"expected", difference->expected ? Json(*difference->expected) : Json()},
          {"found", difference->found ? Json(*difference->found) : Json()}};
    }
    json["runs"].push_back(std::move(run));
  }
  for (const proto::Warning& warning : verdict.warnings)
    json["warnings"].push_back(ToJson(warning));
  return Line(json);
}

std::string AsEvent(const proto::JobStatus& status) {
  return Line({{"progress", Headline(status)}, {"detail", Hex(status.problem().detail())}});
}

std::string AsEvent(const proto::Printed& printed) {
  return Line(
      {{"stdout", printed.out()}, {"stderr", printed.errors() + DescribeOmission(printed)}});
}

std::string AsJson(const proto::JobList& list) {
  Json jobs = Json::array();
  for (const proto::JobStatus& status : list.jobs()) jobs.push_back(ToJson(status));
  return Line({{"jobs", jobs}});
}

std::string AsJson(const proto::ClusterStatus& cluster) { return Line(ToJson(cluster)); }

std::string AsJson(const proto::ClusterStatus& cluster, const proto::JobList& list) {
  Json json = ToJson(cluster);
  json["jobs"] = Json::array();
  for (const proto::JobStatus& status : list.jobs()) json["jobs"].push_back(Headline(status));
  return Line(json);
}

std::string AsJson(const proto::JobView& view) {
  Json job = Headline(view.status());
  AddDetails(view.status(), job);
  job["command"] = view.status().command();
  // JavaScript would round large numbers, and reorder an object's keys.
  job["counters"] = Json::array();
  for (const proto::Counter& counter : view.status().counters())
    job["counters"].push_back(
        {{"name", counter.name()}, {"value", std::to_string(counter.value())}});

  proto::Timeline timeline;
  if (!timeline.ParseFromString(view.timeline()))
    throw FatalError(fmt::format("the timeline of job {} is not Faro's", view.status().id()));
  // One at a time, since a tree of them all would take ten times the memory.
  std::string attempts;
  for (const auto& attempt : timeline.attempts())
    attempts += (attempts.empty() ? "" : ",") + Line(ToJson(attempt, view.status().steps() > 1));
  return fmt::format(R"({{"job":{},"timeline":{},"attempts":[{}]}})", Line(job),
                     Line(view.timeline().empty() ? Json() : ToJson(timeline)), attempts);
}

}  // namespace faro

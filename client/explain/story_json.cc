#include <array>
#include <nlohmann/json.hpp>

#include "client/explain/story_output.h"
#include "client/report/report.h"

namespace faro::explain {
namespace {

using Json = nlohmann::ordered_json;
using Kind = Event::Kind;

constexpr std::array kStageNames = {"map", "sort", "merge", "reduce"};
constexpr std::array kCollectorNames = {"sort", "fold", "top"};
constexpr std::array kKindNames = {"line",     "emit",   "sort",  "combine", "merge",
                                   "boundary", "reduce", "write", "compare"};

Json RecordsOf(const Event& event, const Story& story) {
  const bool with_bytes =
      event.kind == Kind::kSort && story.with_comparisons && story.job.sorts_bytes();
  Json records = Json::array();
  const proto::RecordText* previous = nullptr;
  for (const RecordId id : event.records) {
    const auto& [text, partition] = story.records[id];
    Json record = {
        {"id", id}, {"key", text.key()}, {"fields", text.fields()}, {"partition", partition}};
    if (!text.value().empty()) record["value"] = text.value();
    if (with_bytes) record["key_bytes"] = KeyBytes(text);
    if (with_bytes && previous != nullptr) record["decided_by"] = DecidingField(*previous, text);
    records.push_back(std::move(record));
    previous = &text;
  }
  return records;
}

Json ToJson(const Event& event, const Story& story) {
  Json json = {{"event", kKindNames.at(static_cast<size_t>(event.kind))},
               {"stage", kStageNames.at(static_cast<size_t>(event.section))},
               {event.section < Section::kMerge ? "map" : "reducer", event.task}};
  switch (event.kind) {
    case Kind::kLine:
      json.update({{"file", event.file},
                   {"line", event.line != 0 ? Json(event.line) : Json()},
                   {"text", event.text}});
      if (event.skipped) json["skipped"] = *event.skipped;
      if (event.failed) json["failed"] = true;
      break;
    case Kind::kSort:
    case Kind::kCombine:
      json.update({{"spill", event.spill}, {"partition", event.partition}});
      break;
    case Kind::kMerge:
      json["runs"] = event.runs;
      break;
    case Kind::kReduce:
      json.update({{"call", event.call}, {"read", event.read}});
      break;
    case Kind::kCompare:
      json["comparator"] = event.by_group_comparator ? "grouping" : "sort";
      [[fallthrough]];
    case Kind::kBoundary:
      json.update({{"a", story.TextOf(event.records[0]).key()},
                   {"b", story.TextOf(event.records[1]).key()},
                   {"result", event.text}});
      return json;
    case Kind::kEmit:
    case Kind::kWrite:
      break;
  }
  json["records"] = RecordsOf(event, story);
  for (const OutputLine& line : event.output) {
    Json& written = json["output"].emplace_back(Json{{"text", line.text}, {"after", line.after}});
    if (!line.folder.empty()) written["folder"] = line.folder;
    if (line.passed_on) written["passed_on"] = true;
  }
  return json;
}

Json ToJson(const Story& story) {
  Json json = {{"reducers", story.job.reducers()},
               {"sort", story.job.sorts_bytes() ? "bytes" : "comparator"},
               {"collector", kCollectorNames.at(static_cast<size_t>(story.job.collector()))},
               {"events", Json::array()}};
  for (const Event& event : story.events) json["events"].push_back(ToJson(event, story));
  return json;
}

}  // namespace

std::string AsJson(const Stories& stories, const proto::JobStatus& status) {
  Json json = Json::parse(faro::AsJson(status));
  json["limited"] = stories[0].job.limited();
  if (stories[0].followed_key) json["key"] = *stories[0].followed_key;
  json.update(ToJson(stories[0]));
  for (size_t step = 1; step < stories.size(); ++step)
    json["later_steps"].push_back(ToJson(stories[step]));
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace faro::explain

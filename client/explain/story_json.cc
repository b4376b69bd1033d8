#include <array>
#include <nlohmann/json.hpp>
#include <ranges>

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

// How much of a story is told. An item is a record or a line of output.
struct Extent {
  std::ptrdiff_t items_of_event = PTRDIFF_MAX;
  size_t items_of_stage = SIZE_MAX;
  size_t events_of_stage = SIZE_MAX;
  bool always_has_key_bytes = false;
};

constexpr Extent kExtentOfPage{1000, 3000, 1000, true};

Json RecordsOf(const Event& event, const Story& story, const Extent& extent) {
  const bool with_bytes =
      story.job.sorts_bytes() &&
      (extent.always_has_key_bytes ? event.kind == Kind::kSort || event.kind == Kind::kMerge
                                   : event.kind == Kind::kSort && story.with_comparisons);
  Json records = Json::array();
  const proto::RecordText* previous = nullptr;
  for (const RecordId id : event.records | std::views::take(extent.items_of_event)) {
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

Json ToJson(const Event& event, const Story& story, const Extent& extent) {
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
  json["records"] = RecordsOf(event, story, extent);
  if (std::ssize(event.records) > extent.items_of_event)
    json["record_count"] = event.records.size();
  if (std::ssize(event.output) > extent.items_of_event) json["output_count"] = event.output.size();
  for (const OutputLine& line : event.output | std::views::take(extent.items_of_event)) {
    Json& written = json["output"].emplace_back(Json{{"text", line.text}, {"after", line.after}});
    if (!line.folder.empty()) written["folder"] = line.folder;
    if (line.passed_on) written["passed_on"] = true;
  }
  return json;
}

Json ToJson(const Story& story, const Extent& extent) {
  Json json = {{"reducers", story.job.reducers()},
               {"sort", story.job.sorts_bytes() ? "bytes" : "comparator"},
               {"collector", kCollectorNames.at(static_cast<size_t>(story.job.collector()))},
               {"events", Json::array()}};
  std::array<size_t, kStageNames.size()> events{};
  std::array<size_t, kStageNames.size()> items{};
  for (const Event& event : story.events) {
    const auto stage = static_cast<size_t>(event.section);
    if (!event.failed &&
        (events.at(stage) >= extent.events_of_stage || items.at(stage) >= extent.items_of_stage)) {
      json["abridged"] = true;
      continue;
    }
    const Json& told = json["events"].emplace_back(ToJson(event, story, extent));
    if (told.contains("record_count") || told.contains("output_count")) json["abridged"] = true;
    ++events.at(stage);
    items.at(stage) += std::min(event.records.size() + event.output.size(),
                                static_cast<size_t>(extent.items_of_event));
  }
  return json;
}

std::string JsonLineOf(const Stories& stories, const proto::JobStatus& status,
                       const Extent& extent) {
  Json json = Json::parse(faro::AsJson(status));
  json["limited"] = stories[0].job.limited();
  if (stories[0].followed_key) json["key"] = *stories[0].followed_key;
  json.update(ToJson(stories[0], extent));
  for (size_t step = 1; step < stories.size(); ++step)
    json["later_steps"].push_back(ToJson(stories[step], extent));
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace

std::string AsJson(const Stories& stories, const proto::JobStatus& status) {
  return JsonLineOf(stories, status, {});
}

std::string AsPageJson(const Stories& stories, const proto::JobStatus& status) {
  return JsonLineOf(stories, status, kExtentOfPage);
}

}  // namespace faro::explain

#include "tests/master/scheduler/transcript.h"

#include <fmt/core.h>

#include <array>
#include <map>
#include <sstream>
#include <stdexcept>

namespace faro {
namespace {

std::string Option(const char* name, uint64_t value) {
  return value == 0 ? "" : fmt::format(" {}={}", name, value);
}

std::string Text(const event::WorkerJoined& it) { return fmt::format("w{} joins", it.worker); }
std::string Text(const event::WorkerLost& it) { return fmt::format("w{} is-lost", it.worker); }
std::string Text(const event::WorkerDraining& it) { return fmt::format("w{} drains", it.worker); }
std::string Text(const event::JobAborted& it) { return fmt::format("j{} is-aborted", it.job); }
std::string Text(const event::Tick& /*tick*/) { return "tick"; }

std::string Text(const event::JobSubmitted& it) {
  return fmt::format("j{} is-submitted{}{}", it.job,
                     Option("timeout", static_cast<uint64_t>(it.task_timeout.count())),
                     Option("no-backups", it.backups ? 0 : 1));
}

std::string Text(const event::AttemptReported& it) {
  return fmt::format("a{} {}{}", it.attempt, it.advanced ? "advances" : "stalls",
                     Option("bytes", it.bytes_read));
}

std::string Text(const event::AttemptSucceeded& it) {
  return fmt::format("a{} succeeds{}{}{}{}", it.attempt, Option("bytes", it.bytes_read),
                     Option("maps", it.maps), Option("reduces", it.reduces),
                     Option("digest", it.output_digest));
}

std::string Text(const event::AttemptFailed& it) {
  if (it.cause == Cause::kInputLost) {
    return fmt::format("a{} cannot-fetch attempt={}", it.attempt, it.lost_map);
  }
  return fmt::format("a{} {}", it.attempt, it.cause == Cause::kFatal ? "fails-fatally" : "fails");
}

struct Phrase {
  std::string verb;
  std::string subject;
  std::string reason;
};

std::string NameOf(const Attempt& attempt) {
  const TaskId& task = attempt.task;
  const char* const kind = task.kind == TaskKind::kMap ? "map" : "reduce";
  return fmt::format(
      "a{} (j{} {} on w{})", attempt.id, task.job,
      task.kind == TaskKind::kPlan ? "plan" : fmt::format("{} {}", kind, task.number),
      attempt.worker);
}

std::string Because(Cause cause) {
  constexpr std::array kCauses{"failed",     "fatal",        "timed out", "worker lost",
                               "input lost", "output lost",  "outrun",    "preempted",
                               "job ended",  "input changed"};
  return fmt::format(": {}", kCauses.at(static_cast<size_t>(cause)));
}

Phrase Say(const action::Start& it) { return {it.backup ? "backup" : "start", NameOf(it.attempt)}; }
Phrase Say(const action::Kill& it) { return {"kill", NameOf(it.attempt), Because(it.cause)}; }
Phrase Say(const action::Commit& it) { return {"commit", NameOf(it.attempt)}; }
Phrase Say(const action::Discard& it) { return {"discard", NameOf(it.attempt)}; }
Phrase Say(const action::Retry& it) { return {"retry", NameOf(it.attempt), Because(it.cause)}; }
Phrase Say(const action::CompleteJob& it) { return {"complete", fmt::format("j{}", it.job)}; }
Phrase Say(const action::SetAside& it) { return {"set aside", fmt::format("w{}", it.worker)}; }
Phrase Say(const action::Retire& it) { return {"retire", fmt::format("w{}", it.worker)}; }
Phrase Say(const action::FailJob& it) {
  return {"fail the job", fmt::format("at try {}, {}", it.tries, NameOf(it.attempt)),
          Because(it.cause)};
}

Phrase PhraseOf(const Action& action) {
  return std::visit([](const auto& it) { return Say(it); }, action);
}

}  // namespace

Event ParseEvent(const std::string& line) {
  std::istringstream words(line);
  char letter = 0;
  uint32_t id = 0;
  std::string verb;
  words >> letter >> id >> verb;
  std::map<std::string, uint32_t> options;
  for (std::string name; std::getline(words >> std::ws, name, '=');) words >> options[name];

  for (const Event& event : std::initializer_list<Event>{
           event::Tick{},
           event::WorkerJoined{id},
           event::WorkerLost{id},
           event::WorkerDraining{id},
           event::JobSubmitted{id, Millis(options["timeout"]), options["no-backups"] == 0},
           event::JobAborted{id},
           event::AttemptReported{id, verb == "advances", options["bytes"]},
           event::AttemptSucceeded{id, options["bytes"], options["maps"], options["reduces"],
                                   options["digest"]},
           event::AttemptFailed{id, Cause::kFailed},
           event::AttemptFailed{id, Cause::kFatal},
           event::AttemptFailed{id, Cause::kInputLost, options["attempt"]},
       }) {
    if (LineOf(event) == line) return event;
  }
  throw std::invalid_argument("'" + line + "' is none of the events that transcript.h lists");
}

std::string LineOf(const Event& event) {
  return std::visit([](const auto& it) { return Text(it); }, event);
}

std::string LineOf(const Action& action) {
  const Phrase phrase = PhraseOf(action);
  return fmt::format("  -> {} {}{}", phrase.verb, phrase.subject, phrase.reason);
}

std::string KindOf(const Action& action) {
  const Phrase phrase = PhraseOf(action);
  return phrase.verb + phrase.reason;
}

}  // namespace faro

#include "worker/trace/tracer.h"

#include <faro/detail/merger.h>
#include <faro/detail/stable_sort.h>
#include <fmt/format.h>

#include "common/connections/frame.h"
#include "common/text/text.h"

namespace faro {
namespace {

using raw::Answer;
using raw::GroupedBy;
using raw::Record;
using raw::Records;
using raw::Relation;

constexpr uint64_t kLargestTrace = 64 * kMiB;
constexpr size_t kLongestText = 4 * kKiB;

std::string Words(Answer answer) {
  switch (answer.form) {
    case Answer::Form::kNumber:
      return std::to_string(answer.value);
    case Answer::Form::kBool:
      return answer.value != 0 ? "true" : "false";
    case Answer::Form::kUnordered:
      return "unordered";
    case Answer::Form::kOrdering:
      break;
  }
  if (answer.value == 0) return "equal";
  return answer.value < 0 ? "less" : "greater";
}

}  // namespace

struct Tracer::MergeOrder {
  using Head = Record;

  static uint64_t Load(const Record& record, Head& head) {
    head = record;
    return 0;
  }
  bool Less(const Record& a, const Record& b) const {
    return SaysBefore(tracer->Ask(Event::COMPARED, Relation::kSort, a, b));
  }

  Tracer* tracer;
};

Tracer::Tracer(OpenJob& job, OpenJob* next_step, const proto::TaskSpec& task,
               raw::Collector collector)
    : job_(job),
      next_step_(next_step),
      comparisons_(task.trace().comparisons()),
      file_(File::Create(fs::path(task.trace().folder()) / std::to_string(task.attempt()),
                         Disk::kScratch)) {
  const raw::StepTraits& traits = job.Traits();
  Event event;
  proto::TraceStart& start = *event.mutable_start();
  start.set_reduce(task.kind() == proto::TaskSpec::REDUCE);
  start.set_number(task.number());
  start.set_step(task.step());
  start.set_reducers(static_cast<uint32_t>(task.reducers()));
  start.set_limited(task.trace().has_cutoff());
  start.set_attempt(task.attempt());
  start.set_sorts_bytes(traits.sorts_bytes);
  start.set_grouped_by(static_cast<proto::TraceStart::GroupedBy>(traits.grouped_by));
  start.set_partitioned_by(static_cast<proto::TraceStart::PartitionedBy>(traits.partitioned_by));
  start.set_collector(static_cast<proto::TraceStart::Collector>(collector));
  start.set_piped(traits.pipes_map_and_reduce);
  Write(event);
}

void Tracer::Write(const Event& event) {
  const std::string frame = EncodeFrame(event);
  size_ += frame.size();
  if (size_ > kLargestTrace) {
    throw FatalError(
        fmt::format("there is too much to explain: a task's trace is over the limit of {}",
                    FormatSize(kLargestTrace)),
        "explain less input, with a lower --limit");
  }
  file_.Write(frame);
}

void Tracer::Write(Event::Kind kind, std::string_view text, uint64_t number) {
  Event event;
  event.set_kind(kind);
  event.set_text(std::string(text.substr(0, kLongestText)));
  event.set_number(number);
  Write(event);
}

Tracer::Event Tracer::About(Event::Kind kind, const Record& record, uint64_t number) {
  Event event;
  event.set_record(std::hash<std::string_view>()({record.data, record.Size()}) + record.key_size);
  if (described_.insert(event.record()).second) {
    event.set_kind(Event::DESCRIBED);
    *event.mutable_described() = job_.Describe(record);
    Write(event);
    event.clear_described();
  }
  event.set_kind(kind);
  event.set_number(number);
  return event;
}

void Tracer::Opened(std::string_view path) { Write(Event::OPENED, path); }
void Tracer::Read(std::string_view line, uint64_t offset) { Write(Event::READ, line, offset); }

void Tracer::InputEnded() { Write(Event::INPUT_ENDED); }
void Tracer::Skipped(std::string_view reason) { Write(Event::SKIPPED, reason); }

void Tracer::Mark(detail::Milestone what) {
  if (what == detail::Milestone::kCallBegins) Write(Event::CALL_BEGAN);
  if (what == detail::Milestone::kCallEnds) Write(Event::CALL_ENDED);
}

void Tracer::Emitted(Records records, const uint16_t* partitions) {
  for (const Record& record : records) Write(About(Event::EMITTED, record, *partitions++));
}

void Tracer::Sorted(Records records, uint32_t partition, bool to_combine) {
  if (records.empty()) last_.reset();
  for (const Record& record : records) {
    Write(About(to_combine ? Event::TO_COMBINE : Event::SORTED, record, partition));
    if (to_combine && comparisons_) CompareWithLast(record, job_.Traits().combines_groups);
  }
}

void Tracer::Combined(Records records, bool strays) {
  for (const Record& record : records) {
    Write(About(strays ? Event::STRAYED : Event::COMBINED, record));
  }
}

void Tracer::Spilled(uint64_t records) { Write(Event::SPILLED, {}, records); }

void Tracer::Wrote(std::string_view bytes, const std::string& folder) {
  std::string& line = lines_[folder];
  while (!bytes.empty()) {
    const size_t end = std::min(bytes.find('\n'), bytes.size());
    line += bytes.substr(0, std::min(end, kLongestText - line.size()));
    if (end == bytes.size()) return;
    Event event;
    event.set_kind(Event::WROTE);
    event.set_text(std::exchange(line, {}));
    event.set_folder(folder);
    Write(event);
    bytes.remove_prefix(end + 1);
  }
}

void Tracer::PassedOn(Records records) {
  for (const Record& record : records) {
    Event event;
    event.set_kind(Event::PASSED_ON);
    *event.mutable_described() = next_step_->Describe(record);
    Write(event);
  }
}

raw::RecordStream& Tracer::OneByOne(RecordStream& in) {
  in_ = &in;
  return *this;
}

Records Tracer::Next() {
  if (untaken_.empty()) untaken_ = in_->Next();
  if (untaken_.empty()) return {};
  const Records taken = std::exchange(untaken_, untaken_.subspan(1)).first(1);
  Event event = About(Event::TAKEN, taken[0]);
  if (const auto answer = CompareWithLast(taken[0], true)) {
    event.set_joins_group(answer->value == 0);
    event.set_text(Words(*answer));
  }
  Write(event);
  return taken;
}

// The job's loop over groups compares each key with the one before, once. It has no hook, which
// would slow every run, so this repeats the call to learn its result. 0 means together.
std::optional<Answer> Tracer::CompareWithLast(const Record& record, bool by_groups) {
  const GroupedBy grouped_by = job_.Traits().grouped_by;
  std::optional<Answer> answer;
  if (last_ && by_groups && grouped_by == GroupedBy::kGroupComparator) {
    answer = Ask(Event::COMPARED_NEIGHBOURS, Relation::kGroup, *last_, record);
  } else if (last_ && !job_.SortsBytes()) {
    answer = Tie(Event::COMPARED_NEIGHBOURS, *last_, record);
  } else if (last_) {
    answer = job_.Ask(Relation::kGroup, *last_, record);
  }
  last_ = last_bytes_.Hold(record);
  return answer;
}

Answer Tracer::Ask(Event::Kind why, Relation relation, const Record& a, const Record& b) {
  const Answer answer = job_.Ask(relation, a, b);
  if (!comparisons_) return answer;
  Event event = About(why, a);
  event.set_other(About(why, b).record());
  event.set_text(Words(answer));
  event.set_by_group_comparator(relation == Relation::kGroup);
  Write(event);
  return answer;
}

// Its value is 0 if the keys sort as equal. A comparator for "less" may take two calls to say so.
Answer Tracer::Tie(Event::Kind why, const Record& a, const Record& b) {
  const Answer answer = Ask(why, Relation::kSort, a, b);
  const bool undecided = answer.form == Answer::Form::kBool && answer.value == 0;
  return undecided ? Ask(why, Relation::kSort, b, a) : answer;
}

bool Tracer::Equal(const Record& a, const Record& b) {
  return Tie(Event::COMPARED, a, b).value == 0;
}

void Tracer::Sort(std::span<Record> records) {
  std::vector<Record> sorted(records.begin(), records.end());
  detail::StableSort(
      sorted, [this](const Record& a, const Record& b) { return MergeOrder{this}.Less(a, b); });
  std::ranges::copy(sorted, records.begin());
}

std::unique_ptr<raw::RecordStream> Tracer::Merge(const std::vector<RecordStream*>& inputs) {
  return std::make_unique<detail::Merger<MergeOrder>>(inputs, MergeOrder{this});
}

}  // namespace faro

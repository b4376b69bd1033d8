#include "tests/sdk/fake_engine.h"

#include <algorithm>
#include <stdexcept>

namespace faro::test {
namespace {

using detail::Batch;
using detail::Check;
using raw::Record;
using raw::Text;
using Run = std::vector<OwnedRecord>;

bool Fill(raw::RecordStream& stream, Batch* batch) {
  const raw::Records records = stream.Next();
  *batch = {records.data(), records.size()};
  return true;
}

detail::StreamRef Export(BatchedStream& stream) {
  return {&stream,
          [](void* self, Batch* batch) { return Fill(*static_cast<BatchedStream*>(self), batch); }};
}

detail::SinkRef Export(std::vector<Run>& runs) {
  return {&runs, [](void* self, Batch batch, const uint16_t* partitions) {
            for (size_t i = 0; i < batch.count; ++i) {
              static_cast<std::vector<Run>*>(self)
                  ->at(partitions != nullptr ? partitions[i] : 0)
                  .emplace_back(batch.records[i]);
            }
            return true;
          }};
}

class Task {
 public:
  Task(const Definition& define, const Request& request, Outcome& outcome, std::string& plan,
       int number)
      : request_(request), outcome_(outcome), plan_(plan) {
    if (!request.lines.empty()) files_.emplace_back("/in/lines.txt", request.lines);
    files_.insert(files_.end(), request.files.begin(), request.files.end());
    host_ = {.self = this,
             .pulse = &pulse_,
             .task = number,
             .reducers = request.reducers,
             .plan = Text::Of(plan),
             .side_folder = Text::Of("/"),
             .setting = Setting,
             .next_input = NextInput,
             .read_lines = ReadLines,
             .write = Write,
             .count = Count,
             .tally = Tally,
             .warn = Warn,
             .skip_line = SkipLine,
             .set_plan = SetPlan,
             .fail = Fail,
             .serve = Serve,
             .lend = Lend,
             .annotate = [](void* /*self*/, const InputPlace* /*place*/, raw::Text /*detail*/) {}};
    opening = &define;
    Check(detail::ExportedProgram::Open<Define>(&host_, &job_));
    outcome.traits = job_.traits;
  }
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  ~Task() { job_.close(job_.self); }

  void Plan() const { Check(job_.plan(job_.self)); }

  std::vector<Run> Map() {
    std::vector<Run> runs(static_cast<size_t>(request_.reducers));
    Check(job_.map(job_.self, Export(runs)));
    for (Run& run : runs) {
      ExpectDeclaredSizes(run);
      run = Sort(run);
      if (job_.traits.has_combiner) run = Combine(run);
    }
    if (runs.empty()) outcome_.parts.push_back(written_);
    return runs;
  }

  void Reduce(const Run& run) {
    BatchedStream in(run, request_.batch_size);
    Check(job_.reduce(job_.self, Export(in)));
    outcome_.parts.push_back(written_);
  }

 private:
  void ExpectDeclaredSizes(const Run& run) const {
    const auto fits = [](uint32_t declared, uint32_t size) {
      return declared == raw::kVariableSize || declared == size;
    };
    for (const OwnedRecord& record : run) {
      if (!fits(job_.traits.key_size, record.View().key_size) ||
          !fits(job_.traits.value_size, record.View().value_size)) {
        throw std::logic_error("a record's size is not the one that the job declared");
      }
    }
  }

  // A job's own order goes through both its sort and its merge.
  Run Sort(const Run& run) const {
    std::vector<Record> records;
    for (const OwnedRecord& record : run) records.push_back(record.View());
    if (job_.traits.sorts_bytes) {
      std::ranges::stable_sort(records, {}, &Record::KeyBytes);
      return {records.begin(), records.end()};
    }
    const auto sorted = [&](std::span<Record> some) {
      Check(job_.sort(job_.self, some.data(), some.size()));
      return BatchedStream({some.begin(), some.end()}, request_.batch_size);
    };
    BatchedStream first = sorted(std::span(records).first(records.size() / 2));
    BatchedStream second = sorted(std::span(records).subspan(records.size() / 2));
    const std::array inputs{Export(first), Export(second)};
    detail::StreamRef merged{};
    Check(job_.merge(job_.self, inputs.data(), inputs.size(), &merged));
    Run all;
    bool succeeded = true;
    for (Batch batch{}; (succeeded = merged.next(merged.self, &batch)) && batch.count != 0;) {
      for (size_t i = 0; i < batch.count; ++i) all.emplace_back(batch.records[i]);
    }
    job_.end_merge(merged);
    Check(succeeded);
    return all;
  }

  // Only strays cause another sort, so disorder in the rest shows in the output.
  Run Combine(const Run& run) {
    BatchedStream in(run, request_.batch_size);
    std::vector<Run> ordered(1);
    std::vector<Run> strays(1);
    Check(job_.combine(job_.self, Export(in), Export(ordered), Export(strays)));
    for (const OwnedRecord& stray : strays[0]) {
      outcome_.strays.emplace_back(stray.View().KeyBytes());
      ordered[0].push_back(stray);
    }
    return strays[0].empty() ? ordered[0] : Sort(ordered[0]);
  }

  static Task& Of(void* self) { return *static_cast<Task*>(self); }
  static raw::Steps Define(const Settings& /*settings*/) { return (*opening)(); }

  static Text Setting(void* self, Text name) {
    const auto& settings = Of(self).request_.settings;
    const auto found = settings.find(name.View());
    return found == settings.end() ? Text{} : Text::Of(found->second);
  }
  static bool NextInput(void* self, raw::InputInfo* input) {
    Task& task = Of(self);
    if (task.next_file_ == task.files_.size()) return true;
    const auto& [path, lines] = task.files_[task.next_file_++];
    Run records;
    for (const std::string& line : lines) records.emplace_back(line, "");
    task.lines_ = BatchedStream(records, task.request_.batch_size);
    input->path = Text::Of(path);
    return true;
  }
  static bool ReadLines(void* self, Batch* lines) { return Fill(Of(self).lines_, lines); }
  static bool Write(void* self, Text bytes, uint64_t records) {
    Of(self).written_ += bytes.View();
    Of(self).outcome_.records_written += records;
    return true;
  }
  static bool Count(void* self, Text /*group*/, Text name, int64_t amount) {
    Of(self).outcome_.counters[std::string(name.View())] += amount;
    return true;
  }
  static bool Tally(void* self, detail::Tallied what, uint64_t amount) {
    if (what == detail::Tallied::kHashedRecords) Of(self).outcome_.hashed += amount;
    if (what == detail::Tallied::kGroups) Of(self).outcome_.groups += amount;
    return true;
  }
  static bool Warn(void* self, Text code, Text /*message*/, Text evidence) {
    Of(self).outcome_.warnings.push_back(
        std::string(code.View()).append(": ").append(evidence.View()));
    return true;
  }
  static bool SkipLine(void* self, Text reason) {
    Task& task = Of(self);
    if (task.request_.skip_bad_lines) {
      task.outcome_.skipped.emplace_back(reason.View());
    } else {
      const detail::Failure failure{detail::FailureKind::kBadRecord, reason};
      Fail(self, &failure);
    }
    return task.request_.skip_bad_lines;
  }
  static bool Serve(void* /*self*/, detail::Service /*service*/, Text /*argument*/,
                    Text* /*result*/) {
    return true;
  }
  static bool Lend(void* self, char** memory, size_t* size) {
    Task& task = Of(self);
    task.table_.assign(memory != nullptr ? task.request_.table_size / sizeof(uint64_t) : 0,
                       0x2323232323232323);
    task.outcome_.gave_up_table = memory == nullptr;
    if (memory != nullptr && !task.table_.empty())
      std::tie(*memory, *size) =
          std::pair(reinterpret_cast<char*>(task.table_.data()), task.request_.table_size);
    return true;
  }
  static bool SetPlan(void* self, Text plan) {
    Of(self).plan_ = plan.View();
    return true;
  }
  static void Fail(void* self, const detail::Failure* failure) {
    Of(self).outcome_.fault = failure->kind;
    Of(self).outcome_.failure = failure->message.View();
  }

  static inline const Definition* opening = nullptr;  // The C interface takes no closure.

  const Request& request_;
  Outcome& outcome_;
  std::string& plan_;
  std::vector<std::pair<std::string, Lines>> files_;
  size_t next_file_ = 0;
  BatchedStream lines_{{}, 1};
  std::string written_;
  std::vector<uint64_t> table_;
  detail::Pulse pulse_{};
  detail::HostApi host_{};
  detail::JobApi job_{};
};

}  // namespace

OwnedRecord::OwnedRecord(std::string_view key, std::string_view value)
    : bytes_(key.size() + value.size() + raw::kPadding, '7'),
      key_size_(static_cast<uint32_t>(key.size())),
      value_size_(static_cast<uint32_t>(value.size())) {
  std::ranges::copy(value, std::ranges::copy(key, bytes_.begin()).out);
}

OwnedRecord::~OwnedRecord() { std::ranges::fill(bytes_, '#'); }

raw::Records BatchedStream::Next() {
  batch_.clear();
  views_.clear();
  while (next_ < records_.size() && batch_.size() < batch_size_)
    batch_.push_back(records_[next_++]);
  for (const OwnedRecord& record : batch_) views_.push_back(record.View());
  return views_;
}

Outcome RunDefinition(const Definition& define, const Request& request) {
  Outcome outcome;
  std::string plan;
  try {
    Task(define, request, outcome, plan, 0).Plan();
    int number = 0;
    for (const Run& run : Task(define, request, outcome, plan, 0).Map()) {
      Task(define, request, outcome, plan, number++).Reduce(run);
    }
  } catch (const detail::Aborted&) {
    if (!outcome.fault) throw std::logic_error("the job stopped without lodging a failure");
  }
  return outcome;
}

}  // namespace faro::test

#include "worker/pipeline/run_task.h"

#include <fmt/format.h>

#include "common/files/checksum.h"
#include "common/protocol/problem.h"
#include "common/protocol/task_counts.h"
#include "common/text/text.h"
#include "worker/check/map_checks.h"
#include "worker/check/reduce_checks.h"
#include "worker/pipeline/map_output.h"
#include "worker/pipeline/taps.h"
#include "worker/pipeline/task_uploads.h"
#include "worker/sort/tie_shuffler.h"
#include "worker/trace/tracer.h"

namespace faro {
namespace {

// --reducers is for the last step, and for an earlier one that has no number of its own.
int ChooseReducers(const proto::TaskSpec& task, const raw::StepTraits& traits, bool is_last_step,
                   proto::StepRules& rules) {
  const proto::JobSpec& spec = task.spec();
  const bool open = traits.reducers == raw::StepTraits::kReducersFromInputSize;
  rules.set_partitions_by_range(traits.partitioned_by == raw::PartitionedBy::kRange);
  if (spec.one_file() && rules.partitions_by_range())
    rules.set_reducers(proto::StepRules::BY_SIZE_FOR_ONE_FILE);
  if (!open)
    rules.set_reducers(is_last_step && traits.can_reduce ? proto::StepRules::OWN
                                                         : proto::StepRules::FIXED);
  int reducers = open ? DefaultReducers(rules, task.input_size(), task.workers()) : traits.reducers;
  if (spec.has_reducers() && (is_last_step || (open && spec.reducers() != 0)))
    reducers = spec.reducers();
  if (reducers <= 0 && !is_last_step) {
    throw UsageError(fmt::format("step {} has no reducers to feed the next one", task.step() + 1),
                     "give it keys and a reducer, or make it the last");
  }
  if (reducers > kMaxReducers) {
    throw UsageError(fmt::format("the job asks for {}, and the limit is {}",
                                 Plural(static_cast<uint64_t>(reducers), "reducer"),
                                 FormatCount(kMaxReducers)));
  }
  if (reducers > 0 && !traits.can_reduce) {
    throw UsageError("this job is map-only: it has no keys for reducers", "leave out --reducers");
  }
  return reducers;
}

void Plan(OpenJob& job, TaskHost& host, proto::TaskResult& result) {
  const bool is_last_step = host.Task().step() + 1 == job.Steps();
  result.set_steps(job.Steps());
  host.SetReducers(
      ChooseReducers(host.Task(), job.Traits(), is_last_step, *result.mutable_rules()));
  result.set_program(job.Program());
  job.Plan();
  host.FinishPlan();
}

// For the job page. Whoever fetches a segment verifies its index entry.
void AddPartitionBytes(const proto::TaskSpec& task, const Run& run, proto::TaskResult& result) {
  std::vector<IndexEntry> index(static_cast<size_t>(task.reducers()));
  File::Open(SpillPath(task.scratch_folder(), run.number))
      .ReadAt(IndexEntryOffset(0),
              {reinterpret_cast<char*>(index.data()), std::span(index).size_bytes()});
  while (result.partition_bytes_size() < task.reducers()) result.add_partition_bytes(0);
  auto total = result.mutable_partition_bytes()->begin();
  for (const IndexEntry& entry : index) *total++ += entry.size;
}

void Map(OpenJob& job, TaskHost& host, std::span<char> memory, proto::TaskResult& result) try {
  MapOutput output(job, host, memory);
  // A trace follows each record, and --check tries the combiner on them, so both have them sorted.
  if (host.Collector() != raw::Collector::kSort && host.Trace() == nullptr &&
      !host.Task().check_all() && host.Task().reducers() != 0) {
    host.OnLend([&](bool lends) { return output.LendToTable(lends); });
  }
  job.Map(output);
  host.OnLend({});
  const std::vector<Run> runs = output.Finish();
  CheckPartitioner(job, host, runs, memory);
  for (const Run& run : runs) {
    proto::Spill& spill = *result.add_spills();
    spill.set_number(run.number);
    spill.set_largest_block(run.largest_block);
    result.set_output_digest(ChainChecksums(result.output_digest(), run.digest));
    AddPartitionBytes(host.Task(), run, result);
  }
} catch (const Error&) {
  host.ConfirmStart();
  throw;
}

class CountedStream final : public raw::RecordStream {
 public:
  explicit CountedStream(std::unique_ptr<RecordStream> stream) : stream_(std::move(stream)) {}

  raw::Records Next() override {
    const raw::Records records = stream_->Next();
    count_ += records.size();
    return records;
  }

  // Reads what the job left unread, so that all of it is verified and counted.
  uint64_t Total() {
    while (!Next().empty()) {
    }
    return count_;
  }

 private:
  std::unique_ptr<RecordStream> stream_;
  uint64_t count_ = 0;
};

void Reduce(OpenJob& job, TaskHost& host, const TaskResources& resources) {
  const proto::TaskSpec& task = host.Task();
  const proto::SpillList& spills = task.spills();
  std::vector<Run> runs;
  runs.reserve(static_cast<size_t>(spills.number_size()));
  for (int i = 0; i < spills.number_size(); ++i) {
    runs.push_back({spills.number(i), spills.largest_block(i), spills.port(i), spills.attempt(i)});
  }

  proto::Tally& tally = host.Tally();
  SpillFolder folder(task.scratch_folder());
  RunMerger merger({.order = OrderOf(job, host),
                    .shape = job.Shape(),
                    .memory = resources.sort_memory,
                    .folder = folder,
                    .partitions = 1,
                    .fetch = resources.fetch,
                    .fetched_partition = task.number(),
                    .on_spilled = [&](size_t records) {
                      tally.set_spilled_records(tally.spilled_records() + records);
                      host.Vitals().Beat();
                    }});
  CountedStream merged(merger.Open(merger.Shrink(runs, kMostMergedRuns), 0));
  ReduceChecks checks(job, host);
  TappedStream checked(merged, [&](raw::Records records) { checks.Observe(records); });
  const auto reduce = [&](raw::RecordStream& in) {
    job.Reduce(host.Trace() != nullptr ? host.Trace()->OneByOne(in) : in);
  };
  if (task.has_shuffle_ties_seed()) {
    TieShuffler shuffled(
        checked, [&](const auto& a, const auto& b) { return job.Equal(a, b); },
        task.shuffle_ties_seed() * kMaxReducers + task.number());
    reduce(shuffled);
  } else {
    reduce(checked);
  }
  tally.set_input_records(merged.Total());
  checks.Finish({runs, resources.peek, resources.sort_memory});
}

void MapOrReduce(OpenJob& job, TaskHost& host, const TaskResources& resources,
                 proto::TaskResult& result) {
  const proto::TaskSpec& task = host.Task();
  std::optional<OpenJob> next_step;
  std::optional<Tracer> tracer;
  if (task.has_trace()) {
    if (task.step() + 1 < job.Steps()) next_step.emplace(resources.job, host, task.step() + 1);
    tracer.emplace(job, next_step ? &*next_step : nullptr, task, host.Collector());
  }
  host.BeginOutput(tracer ? &*tracer : nullptr);
  if (task.kind() == proto::TaskSpec::MAP) {
    Map(job, host, resources.sort_memory, result);
  } else {
    Reduce(job, host, resources);
  }
  host.FinishOutput();
  UploadOutput(task, [&] { host.Vitals().Beat(); }, result);
}

}  // namespace

proto::TaskResult RunTask(const proto::TaskSpec& task, const TaskResources& resources) {
  proto::TaskResult result;
  try {
    TaskHost host(task, resources.vitals, result);
    OpenJob job(resources.job, host);
    if (task.kind() == proto::TaskSpec::PLAN) {
      Plan(job, host, result);
    } else {
      MapOrReduce(job, host, resources, result);
    }
  } catch (...) {
    *result.mutable_problem() = ProblemOf(std::current_exception());
    if (!task.object_stage().empty()) BlameScratchDisk(*result.mutable_problem());
  }
  result.set_attempt(task.attempt());
  return result;
}

}  // namespace faro

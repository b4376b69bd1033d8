#include "worker/check/map_checks.h"

#include <fmt/format.h>

#include "common/protocol/reporting.h"
#include "worker/check/key_checks.h"
#include "worker/check/reduce_checks.h"

namespace faro {
namespace {

using raw::Record;

constexpr uint32_t kMapsThatCheckPartitioner = 2;  // Without --check.

proto::Warning UnstableFinding(const proto::RecordText& text, int64_t first, int64_t second) {
  return Finding(
      kPartitionerUnstable, "the partitioner gave one record two partitions",
      fmt::format("{}{} got partition {}, and then {}", text.key(),
                  text.value().empty() ? "" : " with the value " + text.value(), first, second),
      "a group is scattered over reducers, and a retried map can change the output",
      "make it a function of the record alone: no counter, random number, clock\n"
      "or address. faro::Mod(faro::Hash(key.field), reducers) is one");
}

}  // namespace

void CheckPartitioner(OpenJob& job, TaskHost& host, std::span<const Run> runs,
                      std::span<char> memory) {
  const proto::TaskSpec& task = host.Task();
  if (task.reducers() < 2 || (!task.check_all() && task.number() >= kMapsThatCheckPartitioner))
    return;
  const auto open = [&](const Run& run, uint32_t partition) {
    return OpenLocalSegment(
        std::make_shared<File>(File::Open(SpillPath(task.scratch_folder(), run.number))),
        partition);
  };
  if (task.map_seeks_split_groups()) SeekSplitGroup(job, host, {runs, open, memory});
  if (job.Traits().partitioned_by != raw::PartitionedBy::kFunction) return;
  const auto is_stable = [&](const Record& record, uint32_t partition) {
    // What a combiner emits stays where it is, whatever the partitioner would say of it.
    const int64_t first = job.Traits().has_combiner ? job.PartitionOf(record) : partition;
    const int64_t second = job.PartitionOf(record);
    if (first != second) host.Report(UnstableFinding(job.Describe(record), first, second));
    return first == second;
  };
  host.Check([&] {
    Browse({task.check_all() || runs.empty() ? runs : runs.first(1), open, memory},
           static_cast<uint32_t>(task.reducers()), job.Shape(), task.check_all(), is_stable);
  });
}

}  // namespace faro

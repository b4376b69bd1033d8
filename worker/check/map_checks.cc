#include "worker/check/map_checks.h"

#include <fmt/format.h>

#include "common/protocol/reporting.h"
#include "worker/check/key_checks.h"
#include "worker/check/reduce_checks.h"

namespace faro {
namespace {

using raw::Record;

constexpr uint32_t kMapsThatCheckPartitioner = 2;  // Without --check.
constexpr size_t kGivenKeyBytes = 64 * kKiB;
constexpr size_t kEmittedRecords = 512;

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

proto::Warning ChangedKeyFinding(std::string evidence, std::string fix) {
  return Finding(kCombinerChangesKey,
                 "the combiner emitted a key outside the group that it was given",
                 std::move(evidence),
                 "the record stays in the old key's partition, and a combiner may run on any\n"
                 "share of the records or on none, so the output can vary with --memory",
                 std::move(fix));
}

CombinerCheck::CombinerCheck(OpenJob& job, TaskHost& host)
    : job_(job),
      host_(host),
      room_(host.Task().check_all() ? MaxRecordSize(host.Task().memory()) / 2 : kGivenKeyBytes),
      unchecked_(host.Task().check_all() ? SIZE_MAX : kEmittedRecords) {
  if (!job.Traits().pipes_combine || host.HasFound(kCombinerChangesKey)) unchecked_ = 0;
}

void CombinerCheck::Given(raw::Records records) {
  if (unchecked_ == 0 || !kept_all_) return;
  for (const Record& record : records) {
    if (!given_.empty() && detail::EqualPadded(given_.back().Key(), record.KeyBytes())) continue;
    const size_t size = record.Size() + raw::kPadding + 2 * sizeof(Kept);
    kept_all_ = size <= room_;
    if (!kept_all_) return;
    room_ -= size;
    given_.push_back(
        {std::string(record.data, record.Size()).append(raw::kPadding, '\0'), record.key_size});
  }
}

void CombinerCheck::Emitted(raw::Records records) {
  for (const Record& record : records) {
    if (unchecked_ == 0 || given_.empty()) return;
    --unchecked_;
    const auto next = std::ranges::lower_bound(given_, record.KeyBytes(), {}, &Kept::Key);
    if (next == given_.end() ? !kept_all_ : next->Key() == record.KeyBytes()) continue;

    const Kept& near = next == given_.begin() ? *next : *std::prev(next);
    const auto size = static_cast<uint32_t>(near.padded.size() - raw::kPadding);
    host_.Report(ChangedKeyFinding(
        fmt::format("it emitted {}, which was not among its keys, such as {}",
                    job_.Describe(record).key(),
                    job_.Describe({near.padded.data(), near.key_size, size - near.key_size}).key()),
        "print each key as it came, and change keys in the mapper or the reducer"));
    unchecked_ = 0;
  }
}

}  // namespace faro

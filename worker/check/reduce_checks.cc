#include "worker/check/reduce_checks.h"

#include <fmt/format.h>

#include "common/protocol/reporting.h"
#include "common/text/text.h"
#include "worker/check/key_checks.h"

namespace faro {
namespace {

using raw::GroupedBy;
using raw::PartitionedBy;
using raw::Record;

constexpr uint64_t kLeastRecordsForSkew = 1000;
constexpr size_t kHeavyGroupsNamed = 3;
constexpr uint32_t kKeysSearchedForField = 128;

bool CanSplitGroups(const raw::StepTraits& traits) {
  return traits.partitioned_by == PartitionedBy::kFunction ||
         traits.grouped_by == GroupedBy::kGroupComparator ||
         (traits.grouped_by == GroupedBy::kSortComparator &&
          traits.partitioned_by == PartitionedBy::kHash);
}

// Passes over a repeat of the last key. A declared order keeps the rest of its key in the value.
void AddIfNew(Sample& sample, const Record& record, uint32_t partition, bool sorts_bytes) {
  const auto bytes = [&](const Record& of) {
    return sorts_bytes ? std::string_view(of.data, of.Size()) : of.KeyBytes();
  };
  if (const uint32_t size = sample.Size(); size != 0 && sample.PartitionOf(size - 1) == partition &&
                                           bytes(sample[size - 1]) == bytes(record)) {
    return;
  }
  sample.Add(record, partition);
}

std::string Percent(double share) {
  return share < 0.01 ? "under 1%" : fmt::format("{:.0f}%", 100 * share);
}

std::string NameGroup(const proto::RecordText& text, GroupedBy grouped_by) {
  if (grouped_by == GroupedBy::kGroupComparator) return "the group of " + text.key();
  std::string list;
  int count = 0;
  for (const proto::SortField& field : text.sort_fields()) {
    if (field.groups()) list += (count++ == 0 ? "" : ", ") + field.text();
  }
  if (count == 0) return text.key();
  return count == 1 ? list : '(' + list + ')';
}

struct Group {
  uint32_t first;
  uint32_t size;
};

std::vector<Group> HeaviestFirst(OpenJob& job, const Sample& sample) {
  std::vector<Group> groups;
  for (uint32_t i = 0; i < sample.Size(); ++i) {
    if (i == 0 || !GroupTogether(job, sample[i - 1], sample[i])) groups.push_back({i, 0});
    ++groups.back().size;
  }
  std::ranges::stable_sort(groups, std::greater(), &Group::size);
  return groups;
}

// What a partitioner that looks at part of the key may have gone by.
std::string NameCommonField(OpenJob& job, const Sample& sample) {
  const uint32_t keys = std::min(sample.Size(), kKeysSearchedForField);
  std::map<std::pair<int, std::string>, uint32_t> counts;
  for (uint64_t i = 0; i < keys; ++i) {
    const auto text = job.Describe(sample[static_cast<uint32_t>(i * sample.Size() / keys)]);
    for (int field = 0; field < text.fields_size(); ++field) ++counts[{field, text.fields(field)}];
  }
  for (const auto& [field, count] : counts) {
    if (2 * count <= keys) continue;
    return fmt::format(";\nmost of its keys have {} as their {} field", field.second,
                       Ordinal(static_cast<size_t>(field.first) + 1));
  }
  return {};
}

}  // namespace

ReduceChecks::ReduceChecks(OpenJob& job, TaskHost& host)
    : job_(job),
      host_(host),
      thorough_(host.Task().check_all()),
      even_(static_cast<uint32_t>(std::max(128, 512 / host.Task().reducers()))) {
  if (thorough_ && job.Traits().grouped_by != GroupedBy::kFields) {
    window_.emplace(ThoroughBudget(host.Task().memory()));
  }
}

void ReduceChecks::Observe(raw::Records records) {
  even_.Observe(records);
  if (!window_) return;
  for (const Record& record : records) {
    AddIfNew(*window_, record, 0, job_.SortsBytes());
    if (!window_->Full()) continue;
    CheckOrder(*window_);
    window_->Thin();
  }
}

void ReduceChecks::Finish(const Spills& spills) {
  if (window_) CheckOrder(*window_);
  window_.reset();
  CheckOrder(even_.Kept());
  host_.Check([&] { CheckSkew(); });
  if (spills.open && host_.Task().number() == 0) SeekSplitGroup(job_, host_, spills);
}

void ReduceChecks::CheckOrder(const Sample& sample) {
  if (host_.HasFound(kComparatorInconsistent)) return;
  host_.Check([&] {
    auto finding = FindInconsistency(job_, sample, thorough_);
    if (!finding && !host_.HasFound(kGroupNotAdjacent)) {
      finding = FindGroupApart(job_, sample, thorough_);
    }
    if (finding) host_.Report(std::move(*finding));
  });
}

void SeekSplitGroup(OpenJob& job, TaskHost& host, const Spills& spills) {
  if (host.Task().reducers() < 2 || !CanSplitGroups(job.Traits())) return;
  const bool thorough = host.Task().check_all();
  host.Check([&] {
    Sample sample(thorough ? ThoroughBudget(host.Task().memory()) : kSampleBudget);
    std::optional<proto::Warning> finding;
    Browse(spills, static_cast<uint32_t>(host.Task().reducers()), job.Shape(), thorough,
           [&](const Record& record, uint32_t partition) {
             AddIfNew(sample, record, partition, job.SortsBytes());
             if (!sample.Full()) return true;
             finding = FindSplitGroup(job, sample, thorough);
             sample.Thin();
             return !finding;
           });
    if (!finding) finding = FindSplitGroup(job, sample, thorough);
    if (finding) host.Report(std::move(*finding));
  });
}

// One of two or three reducers gets half by chance, so it must also be well over its fair share. A
// lone reducer has it all anyway, so only --check points out that more would not help.
void ReduceChecks::CheckSkew() {
  const proto::TaskSpec& task = host_.Task();
  const Sample& sample = even_.Kept();
  const uint64_t mine = host_.Tally().input_records();
  const uint64_t total = task.shuffled_records();
  if (total < kLeastRecordsForSkew || sample.Size() == 0) return;
  const double share = static_cast<double>(mine) / static_cast<double>(total);
  const bool alone = task.reducers() == 1;
  const double fair = 1.0 / task.reducers();
  const bool is_skewed =
      alone ? thorough_ : share > std::min(0.25 + fair, std::max(0.1, 10 * fair));
  if (!is_skewed && share < 2 * fair) return;

  const std::vector<Group> groups = HeaviestFirst(job_, sample);
  host_.SetHeaviestGroup(
      NameGroup(job_.Describe(sample[groups[0].first]), job_.Traits().grouped_by),
      static_cast<float>(groups[0].size) / static_cast<float>(sample.Size()));
  if (!is_skewed) return;
  const auto share_of = [&](const Group& group) { return share * group.size / sample.Size(); };
  if (alone && (groups.size() == 1 || share_of(groups[0]) <= 0.75)) return;
  const bool one_group = 2 * groups[0].size > sample.Size();

  std::string evidence =
      fmt::format("reducer {} got {} of the {} ({});\nheaviest{}: ", task.number(),
                  FormatCount(static_cast<int64_t>(mine)), Plural(total, "record"), Percent(share),
                  even_.KeptAll() ? "" : " in a sample");
  for (size_t i = 0; i < std::min(groups.size(), kHeavyGroupsNamed); ++i) {
    if (i != 0 && share_of(groups[i]) < 0.01) break;
    evidence +=
        fmt::format("{}{} with {}", i == 0 ? "" : ", ",
                    NameGroup(job_.Describe(sample[groups[i].first]), job_.Traits().grouped_by),
                    Percent(share_of(groups[i])));
  }
  if (!one_group) evidence += NameCommonField(job_, sample);
  host_.Report(
      Finding(kSkew,
              fmt::format("one {} holds {} of the data", one_group ? "group" : "reducer",
                          share > 0.5 ? "most" : "far more than its share"),
              std::move(evidence), "the output is right, but the job waits for this one reducer",
              one_group ? "reducers cannot share a group: drop this one if it stands for missing\n"
                          "data, shrink it in the maps with a combiner, or group by more fields"
                        : "partition by something with more values, such as a hash of all that\n"
                          "a group's keys have in common"));
}

}  // namespace faro

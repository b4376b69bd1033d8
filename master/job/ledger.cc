#include "master/job/ledger.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/errors/stated_limits.h"
#include "common/text/text.h"

namespace faro {

using proto::Tally;

namespace {

using Counters = google::protobuf::RepeatedPtrField<proto::Counter>;

// By group and name.
class CounterTotals {
 public:
  void Add(const std::string& group, const std::string& name, int64_t value) {
    int64_t& total = totals_[{group, name}];
    total = WrappingSum(total, value);
  }

  void Add(const Counters& counters) {
    for (const proto::Counter& counter : counters)
      Add(counter.group(), counter.name(), counter.value());
  }

  Counters InOrder() const {
    Counters counters;
    for (const auto& [key, value] : totals_) {
      proto::Counter& counter = *counters.Add();
      counter.set_group(key.first);
      counter.set_name(key.second);
      counter.set_value(value);
    }
    return counters;
  }

 private:
  std::map<std::pair<std::string, std::string>, int64_t> totals_;
};

uint64_t BytesOf(const google::protobuf::RepeatedPtrField<proto::SharedValue>& values) {
  uint64_t bytes = 0;
  for (const proto::SharedValue& shared : values)
    bytes += sizeof shared.type() + shared.value().size();
  return bytes;
}

// The fix for a mere symptom would mislead.
bool FollowsFromAnother(const proto::Warning& warning, const Warnings& all) {
  const auto found = [&](std::string_view code) {
    return std::ranges::count(all, code, &proto::Warning::code) != 0;
  };
  if (warning.code() == kGroupNotAdjacent) return found(kComparatorInconsistent);
  if (warning.code() == kCombinerInconsistent) return found(kCombinerChangesKey);
  return warning.code() == kGroupSplit &&
         (found(kPartitionerUnstable) || found(kCombinerChangesKey));
}

}  // namespace

void Ledger::BeginStep(uint32_t step, uint32_t steps) {
  step_ = step;
  steps_ = steps;
  for (const proto::Counter& counter : earlier_.of_job())
    counter_names_.emplace(counter.group(), counter.name());
}

void Ledger::EndStep() {
  earlier_ = Accounts();
  tallies_.clear();
  cluster_counters_.clear();
  skipped_ = 0;
  warnings_.clear();
  shared_.clear();
  shared_bytes_ = 0;
}

void Ledger::StartAgain() {
  EndStep();
  proto::Accounts kept;
  *kept.mutable_of_cluster() = earlier_.of_cluster();
  earlier_ = std::move(kept);
}

void Ledger::Record(const TaskId& task, const proto::TaskResult& result) {
  settings_read_.insert(result.settings_read().begin(), result.settings_read().end());
  if (task.kind == TaskKind::kPlan) {
    // Whatever else it saw of the sample, the maps see again.
    for (const proto::Warning& warning : result.warnings()) {
      if (warning.code() == detail::kDoubtCode) *warnings_[task].Add() = warning;
    }
    return;
  }

  Tally& tally = tallies_[task];
  skipped_ += result.tally().skipped_records() - tally.skipped_records();
  tally = result.tally();
  warnings_.erase(task);
  if (!result.warnings().empty()) warnings_[task] = result.warnings();

  if (const auto earlier = shared_.extract(task)) shared_bytes_ -= BytesOf(earlier.mapped());
  if (!result.shared().empty()) shared_bytes_ += BytesOf(shared_[task] = result.shared());
  if (shared_bytes_ > kMaxSharedBytes) throw TooMuchShared();

  for (const proto::Counter& counter : result.tally().counters()) {
    counter_names_.emplace(counter.group(), counter.name());
    if (counter_names_.size() > kMaxCounters) throw TooManyCounters(counter.name());
  }
  if (skipped_ <= spec_.skip_bad_records()) return;
  for (const proto::Warning& warning : result.warnings()) {
    if (warning.code() != kSkippedRecordsCode) continue;
    throw ErrorAt(warning.place().path(), warning.place().offset(),
                  BadRecordError(warning.evidence(), spec_.skip_bad_records()));
  }
}

void Ledger::HandOver(detail::Handover& handover) const {
  CounterTotals totals;
  for (const auto& [task, tally] : tallies_) totals.Add(tally.counters());
  for (const proto::Counter& counter : totals.InOrder())
    handover.counters.emplace_back(counter.name(), counter.value());
  for (const auto& [task, values] : shared_) {
    for (const proto::SharedValue& shared : values)
      handover.results.emplace_back(shared.type(), shared.value());
  }
}

// A warning's example is that of the earliest task, so it does not depend on timing.
Warnings Ledger::MergedWarnings() const {
  Warnings all;
  for (const auto& [task, warnings] : warnings_) {
    for (const proto::Warning& warning : warnings) {
      proto::Warning& merged = FindOrAddWarning(all, warning.code(), warning.message());
      if (merged.count() == 0) {
        merged.set_evidence(warning.evidence());
        merged.set_effect(warning.effect());
        merged.set_fix(warning.fix());
        if (warning.has_place()) *merged.mutable_place() = warning.place();
      }
      merged.set_count(IsFinding(warning) ? 1 : merged.count() + warning.count());
    }
  }
  Warnings causes;
  for (const proto::Warning& warning : all) {
    if (!FollowsFromAnother(warning, all)) *causes.Add() = warning;
  }
  return causes;
}

uint64_t Ledger::Total(TaskKind kind, uint64_t (Tally::*field)() const) const {
  uint64_t total = 0;
  for (const auto& [task, tally] : tallies_) total += task.kind == kind ? (tally.*field)() : 0;
  return total;
}

void Ledger::ExpectContractsKept() const {
  std::string codes;
  for (const proto::Warning& warning : MergedWarnings()) {
    if (!BreaksContract(warning)) continue;
    codes += (codes.empty() ? "" : ", ") + warning.code();
  }
  if (codes.empty()) return;
  throw FatalError(fmt::format("--strict refuses the output, since the checks found {}", codes),
                   "apply the warning's fix, or leave out --strict to keep the output as it is");
}

void Ledger::ExpectNothingLost() const {
  const uint64_t shuffled = ShuffledRecords();
  const uint64_t merged = Total(TaskKind::kReduce, &Tally::input_records);
  if (shuffled == merged) return;
  throw FatalError(fmt::format("the maps wrote {} but the reducers merged {}",
                               Plural(shuffled, "record"), Plural(merged, "record")),
                   "this is a fault in Faro: please report it");
}

proto::Accounts Ledger::Accounts() const {
  using enum TaskKind;
  proto::Accounts accounts = earlier_;
  const auto find = [&](const std::string& name) -> proto::Counter& {
    Counters& counters = *accounts.mutable_standard();
    const auto found = std::ranges::find(counters, name, &proto::Counter::name);
    proto::Counter& counter = found != counters.end() ? *found : *counters.Add();
    counter.set_name(name);
    return counter;
  };
  const auto add = [&](const std::string& name, uint64_t value) {
    proto::Counter& counter = find(name);
    counter.set_value(counter.value() + static_cast<int64_t>(value));
  };
  // The first two are about the job's own input.
  add("Bytes Read", step_ != 0 ? 0 : Total(kMap, &Tally::input_bytes));
  add("Map input records", step_ != 0 ? 0 : Total(kMap, &Tally::input_records));
  add("Map output records", Total(kMap, &Tally::output_records));
  add("Map output bytes", Total(kMap, &Tally::output_bytes));
  add("Combine input records", Total(kMap, &Tally::combine_input_records));
  add("Combine output records", Total(kMap, &Tally::combine_output_records));
  add("Hashed records", Total(kMap, &Tally::hashed_records));
  add("Spilled Records",
      Total(kMap, &Tally::spilled_records) + Total(kReduce, &Tally::spilled_records));
  add("Reduce shuffle bytes", Total(kReduce, &Tally::input_bytes));
  add("Reduce input groups", Total(kReduce, &Tally::input_groups));
  add("Reduce input records", Total(kReduce, &Tally::input_records));
  add("Reduce output records", Total(kReduce, &Tally::output_records));
  add("Bytes Written", Total(kMap, &Tally::written_bytes) + Total(kReduce, &Tally::written_bytes));
  add("Skipped bad records", skipped_);
  proto::Counter& peak = find("Peak task memory (bytes)");
  for (const auto& [task, tally] : tallies_)
    peak.set_value(std::max(peak.value(), static_cast<int64_t>(tally.peak_memory())));

  CounterTotals of_cluster;
  of_cluster.Add(earlier_.of_cluster());
  for (const auto& [name, value] : cluster_counters_) of_cluster.Add({}, name, value);
  *accounts.mutable_of_cluster() = of_cluster.InOrder();
  CounterTotals of_job;
  of_job.Add(earlier_.of_job());
  for (const auto& [task, tally] : tallies_) of_job.Add(tally.counters());
  *accounts.mutable_of_job() = of_job.InOrder();

  for (const proto::Warning& warning : MergedWarnings()) {
    proto::Warning& added = *accounts.add_warnings() = warning;
    if (steps_ > 1) added.set_message(fmt::format("step {}: {}", step_ + 1, warning.message()));
  }
  for (const std::string& name : settings_read_) {
    if (std::ranges::count(earlier_.settings_read(), name) == 0) accounts.add_settings_read(name);
  }
  return accounts;
}

void Ledger::Report(proto::JobStatus& status) const {
  const proto::Accounts accounts = Accounts();
  std::set<std::string> taken;
  for (const Counters* counters :
       {&accounts.standard(), &accounts.of_cluster(), &accounts.of_job()}) {
    for (const proto::Counter& counter : *counters) {
      std::string& name = *(*status.add_counters() = counter).mutable_name();
      // The names are flat, so a job's counter must not pass for one of Faro's.
      while (!taken.insert(name).second)
        name += fmt::format(" ({})", counter.group().empty() ? "job" : counter.group());
    }
  }
  *status.mutable_warnings() = spec_.warnings();
  status.mutable_warnings()->MergeFrom(accounts.warnings());
  if (status.state() != proto::JobStatus::SUCCEEDED) return;
  for (const proto::Setting& setting : spec_.settings()) {
    if (std::ranges::count(accounts.settings_read(), setting.name()) != 0) continue;
    proto::Warning& warning = *status.add_warnings();
    warning.set_code("unused-setting");
    warning.set_message(
        fmt::format("the job never read -D {}: check its spelling", setting.name()));
    warning.set_count(1);
  }
}

}  // namespace faro

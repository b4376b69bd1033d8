#include "master/store/job_history.h"

#include <fmt/format.h>

#include <algorithm>

#include "master/journal.h"

namespace faro {

JobHistory JobHistory::Read(const fs::path& journal) {
  JobHistory history;
  if (!StatEntry(journal)) return history;
  const std::string bytes = ReadFile(journal);
  for (const std::string_view payload : DecodeJournal(bytes, journal)) {
    proto::JournalRecord record;
    if (!record.ParseFromArray(payload.data(), static_cast<int>(payload.size()))) {
      throw FatalError(
          fmt::format("the journal {} holds a record that is not Faro's", journal.string()));
    }
    history.Apply(record);
  }
  return history;
}

std::optional<JobId> JobHistory::Apply(const proto::JournalRecord& record) {
  last_job_id = std::max({last_job_id, record.last_job_id(), record.accepted().id()});
  if (record.has_running_as()) running_as = record.running_as();
  if (record.has_accepted()) unfinished[record.accepted().id()] = {record.accepted()};
  if (const auto job = unfinished.find(record.committing().status().id());
      job != unfinished.end()) {
    job->second.committing = record.committing();
  }
  if (const auto job = unfinished.find(record.finished_steps().job()); job != unfinished.end()) {
    job->second.finished_steps = record.finished_steps();
  }
  if (!record.has_ended()) return std::nullopt;
  unfinished.erase(record.ended().id());
  ended.push_back(record.ended());
  if (ended.size() <= kMostEnded) return std::nullopt;
  const JobId oldest = ended.front().id();
  ended.pop_front();
  return oldest;
}

std::string JobHistory::Encode() const {
  std::string bytes = JournalHeader();
  proto::JournalRecord record;
  const auto add = [&] { bytes += EncodeJournalRecord(record.SerializeAsString()); };
  record.set_last_job_id(last_job_id);
  add();
  for (const proto::JobStatus& status : ended) {
    *record.mutable_ended() = status;
    add();
  }
  for (const auto& [id, job] : unfinished) {
    *record.mutable_accepted() = job.accepted;
    add();
    if (job.finished_steps.count() != 0) {
      *record.mutable_finished_steps() = job.finished_steps;
      add();
    }
    if (!job.committing) continue;
    *record.mutable_committing() = *job.committing;
    add();
  }
  *record.mutable_running_as() = running_as;
  add();
  return bytes;
}

std::optional<proto::JobStatus> JobHistory::Find(JobId job) const {
  if (const auto found = unfinished.find(job); found != unfinished.end()) {
    return StatusOf(found->second.accepted);
  }
  const auto found = std::ranges::find(ended, job, &proto::JobStatus::id);
  return found != ended.end() ? std::optional(*found) : std::nullopt;
}

proto::JobList JobHistory::List() const {
  proto::JobList list;
  for (const proto::JobStatus& status : ended) *list.add_jobs() = Brief(status);
  for (const auto& [id, job] : unfinished) *list.add_jobs() = StatusOf(job.accepted);
  std::sort(list.mutable_jobs()->pointer_begin(), list.mutable_jobs()->pointer_end(),
            [](const auto* a, const auto* b) { return a->id() < b->id(); });
  return list;
}

proto::JobStatus Brief(proto::JobStatus status) {
  status.clear_counters();
  status.clear_warnings();
  status.clear_incidents();
  status.clear_problem();
  status.clear_notes();
  return status;
}

Error NoSuchJob(JobId job) {
  return UsageError(fmt::format("the cluster has no job {}", job),
                    fmt::format("`faro job list` shows its jobs; it keeps the last {} that ended",
                                JobHistory::kMostEnded));
}

proto::JobStatus StatusOf(const proto::AcceptedJob& job) {
  proto::JobStatus status;
  status.set_id(job.id());
  status.set_name(job.spec().name());
  status.set_command(job.spec().command());
  status.set_output(job.destination().path());
  status.set_submitted_ms(job.submitted_ms());
  return status;
}

}  // namespace faro

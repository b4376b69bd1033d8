#include "master/job_lifecycle.h"

#include <fmt/format.h>

#include "common/protocol/problem.h"
#include "common/protocol/reporting.h"
#include "master/job/deadline.h"
#include "master/store/timeline_file.h"

namespace faro {
namespace {

using proto::JobStatus;

}  // namespace

JobLifecycle::JobLifecycle(EventLoop& loop, const ScratchFolder& scratch, ClusterStore* store,
                           const proto::WorkerConfig& workers)
    : loop_(loop), store_(store), storage_(scratch, store), dispatcher_(loop, workers, *this) {}

void JobLifecycle::ResumeJobs() {
  if (store_ == nullptr) return;
  const JobHistory history = store_->Inspect(std::identity());
  last_id_ = history.last_job_id;
  for (const auto& [id, unfinished] : history.unfinished) Resume(unfinished);
}

JobId JobLifecycle::Submit(const proto::JobSpec& spec, const std::shared_ptr<Watcher>& watcher) {
  const JobId id = ++last_id_;
  Entry& entry = entries_[id];
  entry.watchers.push_back(watcher);
  const uint32_t workers = dispatcher_.Pool().Size();
  loop_.InBackground(
      [this, id, spec, workers, &entry] { entry.job = storage_.Admit(id, spec, workers); },
      [this, id, &entry](const std::exception_ptr& thrown) {
        if (!thrown) {
          entry.status = StatusOf(entry.job->Accepted());
          Begin(entry);
          return;
        }
        proto::Reply reply;
        *reply.mutable_refusal() = ProblemOf(thrown);
        Send(entry, reply);
        Forget(id);
      });
  return id;
}

void JobLifecycle::Resume(const JobHistory::Unfinished& unfinished) {
  Entry& entry = entries_[unfinished.accepted.id()];
  entry.state = State::kResuming;
  entry.status = StatusOf(unfinished.accepted);
  const auto result = std::make_shared<JobStatus>();
  loop_.InBackground(
      [this, unfinished, result, &entry] { entry.job = storage_.Resume(unfinished, *result); },
      [this, result, &entry](const std::exception_ptr&) {
        if (!entry.job) {
          Announce(entry, *result);
          return;
        }
        const uint32_t step = entry.job->Step();
        OnIncident(entry.status.id(),
                   step == 0
                       ? "the master died, so the job was started again"
                       : fmt::format("the master died, so the job went on from step {}", step + 1));
        Begin(entry);
      });
}

void JobLifecycle::Begin(Entry& entry) {
  entry.state = State::kRunning;
  entry.job->ShowProgress(entry.status);
  SendStatus(entry);
  if (entry.kill_wanted) {
    End(entry, JobStatus::KILLED, std::nullopt);
  } else {
    dispatcher_.Run(*entry.job);
  }
}

void JobLifecycle::Watch(JobId job, const std::shared_ptr<Watcher>& watcher) {
  proto::Reply reply;
  const auto find_ended = [job](const JobHistory& history) { return history.Find(job); };
  if (const auto found = entries_.find(job); found != entries_.end()) {
    found->second.watchers.push_back(watcher);
    // The journal may list it already. The watcher hears of it when its submitter does.
    if (found->second.state == State::kAdmitting) return;
    *reply.mutable_status() = found->second.status;
  } else if (const auto ended = store_ != nullptr ? store_->Inspect(find_ended) : std::nullopt) {
    *reply.mutable_status() = *ended;
  } else {
    *reply.mutable_refusal() = ProblemOf(NoSuchJob(job));
  }
  watcher->send(reply);
}

void JobLifecycle::View(JobId job, std::function<void(const proto::Reply&)> answer) {
  const auto reply = std::make_shared<proto::Reply>();
  proto::JobView& view = *reply->mutable_view();
  const auto find = [job](const JobHistory& history) { return history.Find(job); };
  if (const auto found = entries_.find(job);
      found != entries_.end() && found->second.state != State::kAdmitting) {
    const Entry& entry = found->second;
    *view.mutable_status() = entry.status;
    view.set_timeline(entry.state == State::kRunning
                          ? entry.job->Events().Snapshot(false).SerializeAsString()
                          : entry.timeline);
    if (entry.state == State::kRunning) entry.job->ReportSoFar(*view.mutable_status());
  } else if (const auto stored = store_ != nullptr ? store_->Inspect(find) : std::nullopt) {
    *view.mutable_status() = *stored;
    loop_.InBackground([&view, path = store_->Folder().JobTimeline(
                                   job)] { view.set_timeline(ReadTimelineFile(path)); },
                       [reply, answer = std::move(answer)](const std::exception_ptr& thrown) {
                         if (thrown) *reply->mutable_refusal() = ProblemOf(thrown);
                         answer(*reply);
                       });
    return;
  } else if (last_ended_.has_status() && last_ended_.status().id() == job) {
    view = last_ended_;
  } else {
    *reply->mutable_refusal() = ProblemOf(NoSuchJob(job));
  }
  answer(*reply);
}

void JobLifecycle::Kill(JobId job) {
  const auto found = entries_.find(job);
  if (found == entries_.end()) return;
  Entry& entry = found->second;
  entry.kill_wanted = true;
  if (entry.state != State::kRunning) return;
  dispatcher_.Abort(*entry.job);
  End(entry, JobStatus::KILLED, std::nullopt);
}

proto::JobList JobLifecycle::List() const {
  if (store_ == nullptr) return {};
  proto::JobList list = store_->Inspect([](const JobHistory& history) { return history.List(); });
  for (JobStatus& listed : *list.mutable_jobs()) {
    const auto found = entries_.find(listed.id());
    if (found != entries_.end() && found->second.state != State::kAdmitting)
      listed = Brief(found->second.status);
  }
  return list;
}

void JobLifecycle::OnTasksEnded(JobId job, std::optional<proto::Problem> failure) {
  Entry& entry = entries_.at(job);
  if (!entry.job->MayStartAgain(failure)) {
    EndStep(entry, std::move(failure));
    return;
  }
  Pause(entry, State::kBetweenSteps);
  const auto news = std::make_shared<std::optional<std::string>>();
  loop_.InBackground(
      [this, &entry, news, failure] { *news = storage_.StartAgainIfNeeded(*entry.job, failure); },
      [this, job, &entry, news, failure](const std::exception_ptr& thrown) {
        if (*news) {
          OnIncident(job, **news);
          Begin(entry);
        } else {
          EndStep(entry, thrown ? ProblemOf(thrown) : failure);
        }
      });
}

void JobLifecycle::EndStep(Entry& entry, std::optional<proto::Problem> failure) {
  if (failure || entry.job->IsLastStep()) {
    const JobStatus::State state = failure ? JobStatus::FAILED : JobStatus::SUCCEEDED;
    End(entry, state, std::move(failure));
    return;
  }
  Pause(entry, State::kBetweenSteps);
  loop_.InBackground([this, &entry] { storage_.BeginNextStep(*entry.job); },
                     [this, &entry](const std::exception_ptr& thrown) {
                       if (thrown) {
                         OnTasksEnded(entry.status.id(), ProblemOf(thrown));
                       } else {
                         Begin(entry);
                       }
                     });
}

// Keeps what is shown of the job while the background has it.
void JobLifecycle::Pause(Entry& entry, State state) {
  entry.state = state;
  entry.timeline = entry.job->Events().Snapshot(true).SerializeAsString();
  entry.job->ShowProgress(entry.status);
}

void JobLifecycle::End(Entry& entry, JobStatus::State state,
                       std::optional<proto::Problem> failure) {
  Pause(entry, State::kEnding);
  const auto result = std::make_shared<JobStatus>(entry.status);
  result->set_state(state);
  if (failure) *result->mutable_problem() = std::move(*failure);
  if (entry.incidents > kMostIncidents) {
    result->add_incidents(fmt::format("and {} more", entry.incidents - kMostIncidents));
  }
  loop_.InBackground(
      [this, &entry, result] {
        storage_.Conclude(*entry.job, entry.timeline, *result,
                          [&] { return entry.kill_wanted.load(); });
      },
      [this, &entry, result](const std::exception_ptr&) { Announce(entry, *result); });
}

void JobLifecycle::Announce(Entry& entry, const JobStatus& result) {
  proto::Reply reply;
  *reply.mutable_status() = result;
  Send(entry, reply);
  if (store_ == nullptr) {
    *last_ended_.mutable_status() = result;
    last_ended_.set_timeline(std::move(entry.timeline));
  }
  Forget(result.id());
}

void JobLifecycle::Forget(JobId job) {
  entries_.erase(job);
  if (closed_ && entries_.empty()) closed_();
}

void JobLifecycle::Tick() {
  dispatcher_.Tick();
  for (auto& [id, entry] : entries_) {
    if (entry.state != State::kRunning) continue;
    entry.job->ShowProgress(entry.status);
    dispatcher_.AddProgress(*entry.job, entry.status);
    SendStatus(entry);
    if (const auto late = PastDeadline(entry.job->Spec(), entry.status.elapsed_ms())) {
      dispatcher_.Abort(*entry.job);
      End(entry, JobStatus::FAILED, ProblemOf(*late));
    }
  }
}

void JobLifecycle::Close(std::function<void()> closed) {
  closed_ = std::move(closed);
  for (const auto& [id, entry] : entries_) Kill(id);
  if (entries_.empty()) closed_();
}

void JobLifecycle::OnLog(JobId job, const std::string& text) {
  if (store_ != nullptr) store_->Log(job, text);
  proto::Reply reply;
  reply.set_log(text);
  Send(entries_.at(job), reply);
}

void JobLifecycle::OnPrinted(JobId job, const proto::Printed& printed) {
  if (printed.out().empty() && printed.errors().empty()) return;
  proto::Reply reply;
  *reply.mutable_printed() = printed;
  Send(entries_.at(job), reply);
}

void JobLifecycle::OnIncident(JobId job, const std::string& text) {
  Entry& entry = entries_.at(job);
  if (++entry.incidents <= kMostIncidents) entry.status.add_incidents(text);
  OnLog(job, text);
}

void JobLifecycle::OnWorkerNews(const std::string& text) {
  if (store_ != nullptr) store_->Log(text);
}

void JobLifecycle::SendStatus(Entry& entry) {
  StampElapsed(entry.status);
  proto::Reply reply;
  *reply.mutable_status() = entry.status;
  Send(entry, reply);
}

void JobLifecycle::Send(Entry& entry, const proto::Reply& reply) {
  std::erase_if(entry.watchers, [](const auto& watcher) { return watcher.expired(); });
  for (const auto& weak : entry.watchers) {
    const auto watcher = weak.lock();
    if (watcher && (watcher->with_log || !reply.has_log())) watcher->send(reply);
  }
}

}  // namespace faro

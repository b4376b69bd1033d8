#include "worker/task_main.h"

#include <sys/prctl.h>

#include <cstdio>

#include "common/files/full_disk.h"
#include "common/files/mapping.h"
#include "common/protocol/problem.h"
#include "formats/arrow/arrow_link.h"
#include "proto/cluster.pb.h"
#include "worker/pipeline/open_job.h"
#include "worker/pipeline/run_task.h"
#include "worker/shuffle_client.h"
#include "worker/spill/inbox.h"

namespace faro {
namespace {

void KillOwnGroup(int /*signal*/) { ::kill(-::getpid(), SIGKILL); }

class TaskProcess {
 public:
  TaskProcess()
      : shared_(Fd(kVitalsDescriptor).Get(), sizeof(TaskVitals)),
        vitals_(shared_.As<TaskVitals>()),
        shuffle_(vitals_) {}

  proto::TaskResult Run(const proto::TaskSpec& task) {
    proto::TaskResult result;
    try {
      if (job_ == nullptr) Load(task);
      if (task.fault().fill_disk()) FillDisk();
      shuffle_.Begin(task);
      result = RunTask(task, ResourcesFor(task));
      if (task.kind() == proto::TaskSpec::REDUCE) {
        result.mutable_tally()->set_input_bytes(shuffle_.BytesFetched());
      }
    } catch (const std::exception& error) {
      result.set_attempt(task.attempt());
      *result.mutable_problem() = ProblemOf(error);
    }
    if (result.ByteSizeLong() > kMaxFrameSize - kMiB) {
      result.Clear();
      *result.mutable_problem() = ProblemOf(
          FatalError("what the task has to report is over the limit of 63 MiB",
                     "give the job fewer files with different columns, or make its plan smaller"));
    }
    if (task.fault().signal() != 0) Suffer(task);
    return result;
  }

 private:
  TaskResources ResourcesFor(const proto::TaskSpec& task) {
    TaskResources resources{*job_, vitals_, sort_memory_->Bytes()};
    if (task.has_inbox()) {
      resources.fetch = [&task](const faro::Run& run) { return OpenFromInbox(task.inbox(), run); };
      return resources;
    }
    resources.fetch = [this](const faro::Run& run) { return shuffle_.Open(run); };
    resources.peek = [this](const faro::Run& run, uint32_t partition) {
      return shuffle_.Peek(run, partition);
    };
    return resources;
  }

  // Whatever the task wrote is on disk by now, and must come to nothing.
  void Suffer(const proto::TaskSpec& task) {
    vitals_.running = task.kind() == proto::TaskSpec::REDUCE ? UserCode::kReduce : UserCode::kMap;
    ::prctl(PR_SET_DUMPABLE, 0);
    for (;;) std::ignore = std::raise(task.fault().signal());
  }

  void Load(const proto::TaskSpec& task) {
    if (::chdir(task.side_folder().c_str()) != 0) {
      FailOn(errno, "enter", task.side_folder(), Disk::kCluster);
    }
    sort_memory_.emplace(SortMemory(task.memory()));
    job_ = &LoadJob(task.library());
  }

  Mapping shared_;
  TaskVitals& vitals_;
  ShuffleClient shuffle_;
  std::optional<Mapping> sort_memory_;
  const detail::JobEntry* job_ = nullptr;
};

}  // namespace

int TaskMain() {
  Channel worker = Channel::ToParent();
  std::ignore = std::signal(kWorkerDeathSignal, KillOwnGroup);
  // What a job printed just before a crash is what its author most wants to see.
  std::ignore = std::setvbuf(stdout, nullptr, _IOLBF, 0);

  TaskProcess process;
  for (proto::TaskSpec task; worker.Receive(task);) {
    if (task.kind() == proto::TaskSpec::START_ARROW) {
      ArrowLink::StartAhead();
      continue;
    }
    const proto::TaskResult result = process.Run(task);
    std::ignore = std::fflush(stdout);
    worker.Send(result);
  }
  KillOwnGroup(0);
  return 0;
}

}  // namespace faro

#include "client/streaming/hadoop_log.h"

#include <fmt/chrono.h>

#include <map>

#include "client/report/progress.h"
#include "client/report/report.h"
#include "common/hadoop/config_values.h"
#include "common/text/text.h"

namespace faro::streaming {
namespace {

using proto::JobStatus;

void Log(std::string_view message) {
  using std::chrono::system_clock;
  const auto now = system_clock::now();
  const auto millis = duration_cast<std::chrono::milliseconds>(now.time_since_epoch()).count();
  PrintToStderr(fmt::format("{:%F %T},{:03} INFO mapreduce.Job: {}\n",
                            fmt::localtime(system_clock::to_time_t(now)), millis % 1000, message));
}

std::string GroupOf(const proto::Counter& counter) {
  if (!counter.group().empty()) return counter.group();
  if (counter.name() == "Bytes Read") return "File Input Format Counters";
  if (counter.name() == "Bytes Written") return "File Output Format Counters";
  for (const char* start : {"Map ", "Combine ", "Reduce ", "Spilled "}) {
    if (counter.name().starts_with(start)) return "Map-Reduce Framework";
  }
  return "Job Counters";
}

std::string Counters(const JobStatus& status) {
  std::map<std::string, std::string> groups;
  for (const proto::Counter& counter : status.counters()) {
    groups[GroupOf(counter)] +=
        fmt::format("\n\t\t{}={}", Printable(counter.name()), counter.value());
  }
  std::string text = fmt::format("Counters: {}", status.counters_size());
  for (const auto& [group, lines] : groups)
    text += fmt::format("\n\t{}{}", Printable(group), lines);
  return text;
}

}  // namespace

void HadoopLog::Show(const JobStatus& status) {
  if (job_.empty()) {
    job_ = fmt::format("{}_{:04}", config_.submitted, status.id());
    Log("Running job: job_" + job_);
  }
  const bool done = status.state() == JobStatus::SUCCEEDED;
  std::string progress = fmt::format(" map {}% reduce {}%", done ? 100 : Percent(status.map()),
                                     status.reduce().tasks() == 0 ? 0 : Percent(status.reduce()));
  if (progress != progress_) Log(progress);
  progress_ = std::move(progress);
}

void HadoopLog::Finish(const JobStatus& status, int warnings_shown) {
  Show(status);
  // The master's message starts with the task's name, as in "map task 3 failed".
  const std::vector<std::string> words = Pieces(status.problem().message(), " ");
  if (words.size() > 2 && words[1] == "task" && (words[0] == "map" || words[0] == "reduce")) {
    Log(fmt::format("Task Id : attempt_{}_{}_{:0>6}_0, Status : FAILED", job_, words[0][0],
                    words[2]));
  }
  PrintToStderr(DescribeResult(status, {.quiet = true, .warnings_shown = warnings_shown}));
  if (status.state() == JobStatus::SUCCEEDED) {
    Log(fmt::format("Job job_{} completed successfully", job_));
  } else {
    Log(fmt::format("Job job_{} failed with state {}", job_,
                    status.state() == JobStatus::KILLED ? "KILLED" : "FAILED"));
  }
  Log(Counters(status));
}

}  // namespace faro::streaming

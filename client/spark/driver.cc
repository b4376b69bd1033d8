#include "client/spark/driver.h"

#include <fcntl.h>

#include <sstream>

#include "common/errors/error.h"
#include "common/files/installation.h"
#include "common/processes/process.h"
#include "common/protocol/problem.h"
#include "common/text/text.h"

namespace faro::spark {
namespace {

constexpr size_t kLinesInError = 12;
constexpr size_t kKeptLog = 16 * kKiB;
constexpr std::chrono::seconds kPatienceOnStop{20};
// Spark's JVMs only pass bytes on, which does not repay their optimising compiler. It goes by
// variables, since a property would replace the user's own Java options.
constexpr const char* kJavaOption = "-XX:TieredStopAtLevel=1";

std::vector<std::string> ArgumentsFor(const Target& target, const Submission& submission) {
  std::vector<std::string> conf = {
      "spark.ui.showConsoleProgress=false",
      // PySpark passes on the shuffle's pieces only once its process is past half of this.
      "spark.python.worker.memory=2m",
      std::string("spark.executorEnv.JDK_JAVA_OPTIONS=") + kJavaOption};
  if (target.IsLocal()) {
    conf.push_back("spark.local.dir=" + submission.work_folder.string());
  }
  conf.insert(conf.end(), target.conf.begin(), target.conf.end());
  if (!submission.backups) conf.emplace_back("spark.speculation=false");

  std::vector<std::string> words = {"--deploy-mode", "client", "--name", "faro " + submission.name};
  if (target.master) words.insert(words.end(), {"--master", *target.master});
  for (const std::string& property : conf) words.insert(words.end(), {"--conf", property});
  words.insert(words.end(),
               {SparkDriver(), OwnProgram(), ArrowProgram(), PythonFolder(), submission.job_folder,
                submission.work_folder, submission.ships_arrow ? "ship" : "link"});
  return words;
}

}  // namespace

Driver::Driver(const Target& target, const Submission& submission, Listener listener)
    : work_folder_(submission.work_folder), listener_(std::move(listener)) {
  const fs::path orders = work_folder_ / "orders";
  if (::mkfifo(orders.c_str(), 0600) == 0) orders_ = Fd(::open(orders.c_str(), O_RDWR | O_CLOEXEC));
  if (!orders_) FailOn(errno, "create", orders, Disk::kScratch);
  AdoptOrphans();  // In local mode, Spark's Python workers leave its process group.
  ::setenv("SPARK_SUBMIT_OPTS", (kJavaOption + (' ' + Environment("SPARK_SUBMIT_OPTS"))).c_str(),
           1);
  Fd printed;
  std::tie(output_, printed) = MakePipe();
  spark_ = std::make_unique<Child>(
      SpawnOptions{.program = target.spark_submit,
                   .arguments = ArgumentsFor(target, submission),
                   .descriptors = {SpawnOptions::kNothing, printed.Get(), printed.Get()},
                   .signal_on_parent_death = SIGTERM});
}

// Either way, Spark releases its executors.
Driver::~Driver() {
  orders_ = Fd();
  output_ = Fd();
  if (in_step_) spark_->Signal(SIGTERM);
  if (!spark_->TryWait()) AwaitExit(spark_->Pid(), kPatienceOnStop);
  spark_.reset();
  EndOrphans();
}

bool Driver::Order(const std::string& words, Interrupts& interrupts) {
  const fs::path reports = work_folder_ / "reports";
  RemoveTree(reports);
  const std::string order = words + '\n';
  if (::write(orders_.Get(), order.data(), order.size()) < 0)
    throw SystemError(errno, "cannot write to Spark");
  for (in_step_ = true; in_step_; in_step_ = !StatEntry(reports)) {
    if (interrupts.Await(output_.Get())) return false;
    if (ReadOutput()) continue;
    proto::Problem problem = ProblemOf(FatalError("spark-submit " + spark_->Wait().Describe(),
                                                  "--verbose shows all of Spark's log"));
    problem.set_log(LastLines(log_, kLinesInError));
    throw ProblemError(std::move(problem));
  }
  return true;
}

bool Driver::ReadOutput() {
  const std::span<char> room = lines_.Room();
  const ssize_t got = TEMP_FAILURE_RETRY(::read(output_.Get(), room.data(), room.size()));
  lines_.AddAndVisit(static_cast<size_t>(std::max<ssize_t>(got, 0)),
                     [this](std::string_view line) { TakeLine(line.substr(0, kKeptLog)); });
  return got > 0;
}

void Driver::TakeLine(std::string_view line) {
  std::istringstream words{std::string(line)};
  std::string mark;
  uint32_t maps = 0;
  uint32_t reduces = 0;
  if (words >> mark >> maps >> reduces && mark == "faro-progress") {
    listener_.on_progress(maps, reduces);
    return;
  }
  listener_.on_log(line);
  const bool is_noise = line.starts_with("\tat ") || line.starts_with("\t... ") ||
                        line.find(" INFO ") != std::string::npos;
  if (!is_noise) log_.append(line).push_back('\n');
  log_.erase(0, log_.size() - std::min(log_.size(), kKeptLog));
}

}  // namespace faro::spark

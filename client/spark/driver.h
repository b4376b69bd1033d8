// Runs Faro's driver, python/spark/driver.py, under spark-submit.
#pragma once

#include "client/session/job_watch.h"
#include "client/spark/options.h"
#include "common/processes/process.h"
#include "common/text/line_splitter.h"

namespace faro::spark {

struct Submission {
  std::string name;
  fs::path job_folder;  // It is shipped to the executors.
  // For each step it holds `step`, an envelope for every task, and `maps`, one for each map task.
  // It gets `reports`, an envelope for each task or for the one that failed.
  fs::path work_folder;
  bool backups = true;
  bool ships_arrow = false;  // Otherwise executors run that program from where it is here.
};

struct Listener {
  std::function<void(uint32_t maps_done, uint32_t reduces_done)> on_progress;
  std::function<void(std::string_view line)> on_log;
};

// One Spark application, which runs all of a job's steps. It ends with this object.
class Driver {
 public:
  Driver(const Target& target, const Submission& submission, Listener listener);
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  ~Driver();

  // Both return false if they were interrupted. They throw Error, with Spark's own words, if they
  // fail for a reason other than a task's.
  bool RunStep(uint32_t reducers, Interrupts& interrupts) {
    return Order(std::to_string(reducers), interrupts);
  }
  // Runs the last step's reduces again, on the maps' output as Spark now has it.
  bool RunReducesAgain(Interrupts& interrupts) { return Order("again", interrupts); }

 private:
  bool Order(const std::string& words, Interrupts& interrupts);
  // Returns false at the end of what Spark prints.
  bool ReadOutput();
  void TakeLine(std::string_view line);

  fs::path work_folder_;
  Listener listener_;
  Fd orders_;  // A FIFO, since spark-submit does not pass its stdin on.
  Fd output_;
  std::unique_ptr<Child> spark_;
  bool in_step_ = false;
  LineSplitter lines_{0};
  std::string log_;  // The last of Spark's own lines.
};

}  // namespace faro::spark

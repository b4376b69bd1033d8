// What every step of one streaming task shares.
#pragma once

#include <faro/raw/host.h>

#include "jobs/streaming/launch.h"
#include "jobs/streaming/shipping.h"

namespace faro::streaming {

class TaskContext {
 public:
  explicit TaskContext(raw::Host host);

  raw::Host Host() const { return host_; }
  const Config& JobConfig() const { return config_; }
  const Properties& TaskProperties() const { return properties_; }

  // These add the properties that Hadoop gives a task, and a map's input.
  void BeginTask(bool is_map);
  void BeginInput(const raw::InputInfo& input);

  // From now on, commands' counter lines count for nothing.
  void DropCounts() { keeps_counts_ = false; }
  bool KeepsCounts() const { return keeps_counts_; }

  // Once its commands have ended.
  void WarnOfLeftovers() const;

  // Made when it is first needed.
  const std::string& WorkingFolder();

  // NAME=value: the worker's own, then the properties, the task's variables and -cmdenv.
  std::vector<std::string> Environment();

  // Throws an Error if the command cannot start.
  Launch LaunchFor(const RoleConfig& step);

 private:
  std::map<std::string, std::string> Variables();

  raw::Host host_;
  Properties properties_;
  Config config_;
  std::optional<WorkFolder> work_folder_;
  bool keeps_counts_ = true;
  bool is_map_ = true;
};

}  // namespace faro::streaming

// The contract checks of a combiner.
#pragma once

#include "worker/check/sample.h"
#include "worker/pipeline/open_job.h"

namespace faro {

proto::Warning ChangedKeyFinding(std::string evidence, std::string fix);

// Watches one pass of a piped combiner for a key that it was not given. Any other combiner is given
// a group at a time, and the job checks every key that it emits.
class CombinerKeyCheck {
 public:
  CombinerKeyCheck(OpenJob& job, TaskHost& host);

  void Given(raw::Records records);
  void Emitted(raw::Records records);

 private:
  struct Kept {
    std::string padded;
    uint32_t key_size;

    std::string_view Key() const { return {padded.data(), key_size}; }
  };

  OpenJob& job_;
  TaskHost& host_;
  size_t room_;       // For more keys.
  size_t unchecked_;  // How many more of the emitted records to look at.
  bool kept_all_ = true;
  std::vector<Kept> given_;  // The first records of the leading keys.
};

// For --check: keeps the first few records of some of the combiner's groups, to see whether it
// gives the same for them together as in two parts whose results it then combines.
class CombinerCutCheck {
 public:
  CombinerCutCheck(OpenJob& job, TaskHost& host);

  // Takes what the combiner is given, with the empty batch that ends each pass.
  void Given(raw::Records records);

  // It runs the combiner, so it comes after the map's last pass.
  void Run();

 private:
  bool ContinuesGroup(const raw::Record& record);
  void EndGroup();
  std::optional<proto::Warning> Try(std::vector<raw::Record> group);

  OpenJob& job_;
  TaskHost& host_;
  size_t most_groups_;
  Sample open_;                 // The start of the group that is passing.
  std::vector<Sample> groups_;  // Each has two records or more.
};

}  // namespace faro

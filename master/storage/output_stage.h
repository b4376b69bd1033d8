// Where a job's tasks put what they write, and how that becomes its output.
#pragma once

#include <vector>

#include "common/errors/checkpoint.h"
#include "common/protocol/input_file.h"
#include "master/scheduler/events.h"

namespace faro {

// While one exists, no other job on any cluster can have its destination. Everything here blocks,
// and throws Error.
class OutputStage {
 public:
  // What a committed attempt left.
  struct Written {
    AttemptId attempt = 0;
    uint64_t files = 0;
    uint64_t named_files = 0;  // Among those.
    bool empty_part = false;
    std::vector<proto::Upload> uploads;
  };

  // All that a job has written so far.
  struct Result {
    std::vector<Written> tasks;  // Of its current step.
    uint32_t earlier_steps = 0;
    uint64_t earlier_named_files = 0;
  };

  struct Assembled {
    uint64_t id;  // By which a later master knows this output.
    uint64_t part_files;
  };

  virtual ~OutputStage() = default;

  // Empty if it is on no disk. It does not block.
  virtual fs::path AttemptFolder(AttemptId attempt) const = 0;

  // Tells an attempt, whose number and step are set, where to write. It does not block.
  virtual void Direct(proto::TaskSpec& task) const = 0;

  // A file for the planning task.
  virtual fs::path InputList() const = 0;

  // Keeps the files of a step that is not the last, and returns those of its records, in order.
  virtual InputFiles GatherStep(uint32_t step, const std::vector<Written>& tasks, bool sync) = 0;
  virtual void RemoveRecordsOf(uint32_t step) const = 0;

  // Whether it still has what these tasks wrote, and the named outputs of the steps before them.
  virtual bool Holds(const Result& result) const = 0;

  // Tells of each part of the output in turn, once it and those before it have committed, so that
  // they can be assembled meanwhile. After a reduce is taken back, it starts from 0. It does not
  // block.
  virtual void OfferPart(size_t /*number*/, AttemptId /*attempt*/) {}

  // Makes the output ready, and shows none of it.
  virtual Assembled Assemble(const Result& result, bool sync, const Checkpoint& checkpoint) = 0;

  // Has the output appear, or replace the old.
  virtual void Publish(bool sync) = 0;

  virtual void Remove() noexcept = 0;
};

inline uint64_t CountNamedFiles(const std::vector<OutputStage::Written>& tasks) {
  uint64_t files = 0;
  for (const OutputStage::Written& task : tasks) files += task.named_files;
  return files;
}

// Beside named outputs, a part with no rows would be read as a table of another shape.
inline bool KeepsMainPart(const OutputStage::Written& task, uint64_t named_files) {
  return !task.empty_part || named_files == 0;
}

}  // namespace faro

// One step of a job: its input, how that is shared out, and what its tasks have produced.
#pragma once

#include "master/job/splitter.h"
#include "master/storage/output_stage.h"

namespace faro {

// The scheduler knows tasks by number. This knows what is in them.
class StepTasks {
 public:
  // `inputs` must outlive it. It looks at those that may be cut, so it blocks, and throws Error.
  StepTasks(const proto::AcceptedJob& job, const InputFiles& inputs, bool is_first_step = true);

  // How many maps there are if this result of the planning task commits.
  uint32_t MapCount(const proto::TaskResult& plan) const {
    return static_cast<uint32_t>(SplitsUnder(plan).size());
  }

  const proto::TaskResult& Plan() const { return plan_; }
  bool MapOnly() const { return reduces_.tasks.empty(); }

  // Whether its maps will read through the Arrow program, to judge by its first file.
  bool NeedsArrow() const { return needs_arrow_; }
  // How many of its tasks could run at once. Until it is planned, that is a guess.
  uint32_t Width() const {
    return static_cast<uint32_t>(std::max(maps_.tasks.size(), reduces_.tasks.size()));
  }

  // Adds what the task is to read, and what the plan has settled.
  void Describe(const TaskId& id, proto::TaskSpec& task) const;

  // The same in words.
  std::string InputOf(const TaskId& task) const;

  // `shuffle_port` is that of the attempt's worker.
  void Commit(const Attempt& attempt, uint32_t shuffle_port, const proto::TaskResult& result);

  // Forgets a map's spills, or a reduce's files. Does nothing, and returns false, unless the
  // attempt is committed.
  bool Uncommit(const Attempt& attempt);

  // Whether its files are part of the output. A map's stay so when its spills are lost, since it
  // need not run again.
  bool KeepsFilesOf(const Attempt& attempt) const;

  // `partial` is the progress of this kind's running tasks, added up.
  proto::PhaseProgress Progress(TaskKind kind, float partial) const;

  // Gives the stage those of the parts that are new, and have no gap before them.
  void OfferParts(OutputStage& stage);

  // Those of the maps in order, and then those of the reduces.
  std::vector<OutputStage::Written> Files() const;

 private:
  struct Committed {
    bool done = false;
    OutputStage::Written files;
    uint32_t shuffle_port = 0;
    std::vector<std::pair<uint32_t, uint32_t>> spills;  // Number and largest block.
  };

  struct Phase {
    std::vector<Committed> tasks;
    uint32_t done = 0;
  };

  const Phase& PhaseOf(TaskKind kind) const { return kind == TaskKind::kMap ? maps_ : reduces_; }
  std::vector<Split> SplitsUnder(const proto::TaskResult& plan) const;
  void AddSlices(const Split& split,
                 google::protobuf::RepeatedPtrField<proto::Slice>& slices) const;

  const proto::JobSpec& spec_;
  const InputFiles& inputs_;
  bool is_first_step_;
  uint32_t workers_;
  std::set<const proto::InputFile*> compressed_;  // Among those that are large enough to be cut.
  Split sample_;
  Split to_index_;
  proto::TaskResult plan_;
  std::vector<Split> splits_;
  Phase maps_;
  Phase reduces_;
  size_t offered_parts_ = 0;
  bool needs_arrow_ = false;
};

}  // namespace faro

// The engine's side of a planning task: it settles the IoPlan from what the job asks for, what the
// user said and what the files hold.
#pragma once

#include "formats/tables/table_planner.h"
#include "worker/pipeline/task_input.h"

namespace faro {

// Everything here throws Error.
class IoPlanner {
 public:
  IoPlanner(const proto::TaskSpec& task, IoPlan& plan, TaskInput& input);

  // The argument and the result are as detail::Service says.
  std::string Serve(detail::Service service, std::string_view argument);

  // Adds what the job has said of its input. Returns the number of reducers, if that changes it.
  std::optional<int> UpdateRules(proto::StepRules& rules) const;

  // Once the job has planned. The result has its steps and its reducers, which this may change.
  void Finish(proto::TaskResult& result);
  void IndexCompressedFiles(proto::TaskResult& result,
                            const std::function<void()>& on_progress) const;
  const std::vector<InferenceWarning>& Doubts() const { return findings_.doubts; }

 private:
  const Slices& WholeInput();
  TablePlanner& Tables();
  TableOptions TableFlags() const;
  TableOptions OptionsFor(const raw::TableChoice& choice) const;
  OutputFlags OutputFlagsOf(bool is_last_step) const;
  size_t FoldersInRows(const fs::path& file) const;
  void FindCutoff(proto::TaskResult& result);

  const proto::TaskSpec& task_;
  const proto::JobSpec& spec_;
  IoPlan& plan_;
  TaskInput& input_;
  raw::OutputOptions asked_output_;
  std::optional<Slices> whole_input_;
  std::optional<TablePlanner> tables_;
  std::optional<uint32_t> steps_;
  Findings findings_;
};

}  // namespace faro

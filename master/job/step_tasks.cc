#include "master/job/step_tasks.h"

#include <fmt/format.h>

#include "common/text/text.h"
#include "formats/source.h"

namespace faro {
namespace {

// Drops all past so many stored bytes of the files with that label.
void KeepFirstBytes(std::vector<Split>& splits, const InputFiles& inputs, std::string_view label,
                    uint64_t bytes) {
  for (Split& split : splits) {
    for (Piece& piece : split) {
      if (inputs[piece.file].label() != label) continue;
      const uint64_t size = std::min(piece.end, inputs[piece.file].size()) - piece.begin;
      if (size > bytes) piece.end = piece.begin + bytes;
      bytes -= std::min(size, bytes);
    }
    std::erase_if(split, [](const Piece& piece) { return piece.begin == piece.end; });
  }
  std::erase(splits, Split());
}

}  // namespace

StepTasks::StepTasks(const proto::AcceptedJob& job, const InputFiles& inputs, bool is_first_step)
    : spec_(job.spec()),
      inputs_(inputs),
      is_first_step_(is_first_step),
      workers_(job.workers()),
      sample_(ChooseSample(inputs, IsUncompressed)) {
  const uint64_t split_size = ChooseSplitSize(inputs, spec_.split_size(), workers_);
  const uint64_t total = TotalSize(inputs);
  for (int number = 0; number < inputs.size(); ++number) {
    const proto::InputFile& file = inputs[number];
    const Codec codec = MayBeCut(file, split_size) ? KindOf(file).codec : Codec::kNone;
    if (codec == Codec::kNone) continue;
    compressed_.insert(&file);
    // Cutting bzip2 takes twice the work, so it has to bring in more than twice the workers.
    const uint64_t share = total / workers_ * (codec == Codec::kBzip2 ? 2 : 1);
    if (file.etag().empty() && file.size() > split_size &&
        (spec_.split_size() != 0 || file.size() > share + 1))
      to_index_.push_back({number, 0, kEndOfFile});
  }
  maps_.tasks.resize(MapCount({}));
  needs_arrow_ = maps_.tasks.size() > 1 &&
                 (!inputs[0].etag().empty() || KindOf(inputs[0]).container == Container::kParquet);
}

std::vector<Split> StepTasks::SplitsUnder(const proto::TaskResult& plan) const {
  std::vector<Split> splits;
  for (const proto::Cut& cut : plan.cuts())
    splits.push_back({{static_cast<int>(cut.file()), cut.begin(), cut.end()}});
  std::set<const proto::InputFile*> whole = compressed_;
  for (const auto& [number, index] : plan.seek_indexes())
    whole.erase(&inputs_[static_cast<int>(number)]);
  const auto can_cut = [&](const proto::InputFile& file) {
    return file.size() > plan.uncut_size() && !whole.contains(&file);
  };
  const uint64_t split_size =
      ChooseSplitSize(inputs_, spec_.split_size(), workers_, plan.rules().has_large_splits());
  if (splits.empty()) splits = CutSplits(inputs_, split_size, can_cut, plan.separate_files());
  for (Split& split : splits) {
    std::erase_if(split, [&](const Piece& piece) {
      const std::string& label = inputs_[piece.file].label();
      return !label.empty() && std::ranges::count(plan.labels(), label) == 0;
    });
  }
  std::erase(splits, Split());
  if (plan.has_cutoff()) CutOff(splits, plan.cutoff());
  if (spec_.input_limit() != 0)
    KeepFirstBytes(splits, inputs_, is_first_step_ ? "" : raw::kJobInput, spec_.input_limit());
  // An input of no files gets one map too, so that every step has the same phases.
  if (splits.empty()) splits.emplace_back();
  return splits;
}

void StepTasks::Describe(const TaskId& id, proto::TaskSpec& task) const {
  if (id.kind == TaskKind::kPlan) {
    task.set_input_size(TotalSize(inputs_));
    task.set_workers(workers_);
    AddSlices(sample_, *task.mutable_slices());
    AddSlices(to_index_, *task.mutable_to_index());
    return;
  }
  task.set_reducers(plan_.reducers());
  task.set_maps(static_cast<uint32_t>(splits_.size()));
  task.set_plan(plan_.plan());
  task.set_io_plan(plan_.io_plan());
  if (plan_.has_cutoff()) *task.mutable_trace()->mutable_cutoff() = plan_.cutoff();
  if (id.kind == TaskKind::kMap) {
    AddSlices(splits_[id.number], *task.mutable_slices());
    return;
  }
  proto::SpillList& list = *task.mutable_spills();
  for (const Committed& map : maps_.tasks) {
    for (const auto& [number, largest_block] : map.spills) {
      list.add_port(map.shuffle_port);
      list.add_attempt(map.files.attempt);
      list.add_number(number);
      list.add_largest_block(largest_block);
    }
  }
}

void StepTasks::AddSlices(const Split& split,
                          google::protobuf::RepeatedPtrField<proto::Slice>& slices) const {
  for (const Piece& piece : split) {
    proto::Slice& slice = *slices.Add();
    *slice.mutable_file() = inputs_[piece.file];
    slice.set_file_number(static_cast<uint32_t>(piece.file));
    slice.set_begin(piece.begin);
    slice.set_end(piece.end);
    if (const auto index = plan_.seek_indexes().find(slice.file_number());
        index != plan_.seek_indexes().end())
      slice.set_seek_index(index->second);
  }
}

std::string StepTasks::InputOf(const TaskId& task) const {
  if (task.kind == TaskKind::kPlan) return {};
  if (task.kind == TaskKind::kReduce) {
    return fmt::format("partition {} of {}", task.number, Plural(splits_.size(), "map task"));
  }
  const Split& split = splits_[task.number];
  const auto describe = [this](const Piece& piece) {
    const proto::InputFile& file = inputs_[piece.file];
    std::string path = ShownPath(spec_, file.path());
    if (piece.begin == 0 && piece.end == kEndOfFile) return path;
    return fmt::format("{}, bytes {}-{}", path, piece.begin, std::min(piece.end, file.size()));
  };
  if (split.empty()) return {};
  if (split.size() == 1) return describe(split.front());
  return fmt::format("{}, from {} to {}", Plural(split.size(), "file"), describe(split.front()),
                     describe(split.back()));
}

void StepTasks::Commit(const Attempt& attempt, uint32_t shuffle_port,
                       const proto::TaskResult& result) {
  if (attempt.task.kind == TaskKind::kPlan) {
    plan_ = result;
    splits_ = SplitsUnder(result);
    maps_.tasks.resize(splits_.size());
    reduces_.tasks.resize(static_cast<size_t>(result.reducers()));
    return;
  }
  Phase& phase = attempt.task.kind == TaskKind::kMap ? maps_ : reduces_;
  Committed& task = phase.tasks[attempt.task.number];
  task = {true,
          {attempt.id,
           result.files(),
           result.named_files(),
           result.empty_part(),
           {result.uploads().begin(), result.uploads().end()}},
          shuffle_port,
          {}};
  for (const proto::Spill& spill : result.spills()) {
    task.spills.emplace_back(spill.number(), spill.largest_block());
  }
  ++phase.done;
}

bool StepTasks::Uncommit(const Attempt& attempt) {
  if (!KeepsFilesOf(attempt)) return false;
  Phase& phase = attempt.task.kind == TaskKind::kMap ? maps_ : reduces_;
  Committed& task = phase.tasks[attempt.task.number];
  if (!std::exchange(task.done, false)) return false;
  task.spills.clear();
  if (attempt.task.kind == TaskKind::kReduce) {
    task.files = {};
    offered_parts_ = 0;
  }
  --phase.done;
  return true;
}

bool StepTasks::KeepsFilesOf(const Attempt& attempt) const {
  return attempt.task.kind != TaskKind::kPlan &&
         PhaseOf(attempt.task.kind).tasks[attempt.task.number].files.attempt == attempt.id;
}

proto::PhaseProgress StepTasks::Progress(TaskKind kind, float partial) const {
  const Phase& phase = PhaseOf(kind);
  proto::PhaseProgress progress;
  progress.set_tasks(static_cast<uint32_t>(phase.tasks.size()));
  progress.set_done(phase.done);
  if (!phase.tasks.empty()) {
    progress.set_fraction((static_cast<float>(phase.done) + partial) /
                          static_cast<float>(phase.tasks.size()));
  }
  return progress;
}

void StepTasks::OfferParts(OutputStage& stage) {
  const std::vector<Committed>& writers = MapOnly() ? maps_.tasks : reduces_.tasks;
  for (; offered_parts_ < writers.size() && writers[offered_parts_].done; ++offered_parts_)
    stage.OfferPart(offered_parts_, writers[offered_parts_].files.attempt);
}

std::vector<OutputStage::Written> StepTasks::Files() const {
  std::vector<OutputStage::Written> files;
  for (const Committed& map : maps_.tasks) {
    if (MapOnly() || map.files.named_files != 0) files.push_back(map.files);
  }
  for (const Committed& reduce : reduces_.tasks) files.push_back(reduce.files);
  return files;
}

}  // namespace faro

#include "jobs/streaming/command_run.h"

#include <faro/raw.h>

namespace faro::streaming {
namespace {

constexpr size_t kFeedSize = size_t{128} << 10;

// Hadoop's buffer and its pipe hold this much. With more unread, it fails with a broken pipe.
constexpr uint64_t kUnreadThatHadoopAllows = size_t{192} << 10;

size_t Find(std::string_view padded, std::string_view separator, size_t from) {
  if (separator.size() != 1) return std::min(padded.find(separator, from), padded.size());
  const char* const end = padded.data() + padded.size();
  return static_cast<size_t>(
      raw::FindEither(padded.data() + from, end, separator[0], separator[0]) - padded.data());
}

}  // namespace

CommandRun::CommandRun(TaskContext& task, const RoleConfig& step, bool with_keys, PairSink& out,
                       std::function<Reproduction()> reproduce)
    : task_(task),
      step_(step),
      with_keys_(with_keys),
      out_(out),
      reproduce_(std::move(reproduce)),
      launch_(task.LaunchFor(step)),
      unfed_(kFeedSize),
      lines_(task.Host().MaxRecordSize()),
      reporter_(task.JobConfig().reporter_prefix, task.KeepsCounts(), task.Host()),
      process_({.program = launch_.program,
                .arguments = {launch_.words.begin() + 1, launch_.words.end()},
                .environment = task.Environment(),
                .folder = task.WorkingFolder(),
                .name = launch_.words[0]},
               *this, reporter_, task.Host()) {}

void CommandRun::Put(std::string_view key, std::string_view value) {
  const size_t size = key.size() + step_.input_separator.size() + value.size() + 1;
  if (unfed_size_ + size > kFeedSize) [[unlikely]] {
    Feed();
    unfed_.Reserve(size);
  }
  char* out = unfed_.Data() + unfed_size_;
  if (step_.reads_only_keys) {
    value = key;
  } else if (with_keys_) {
    out = raw::Copy(raw::CopyPadded(out, key.data(), key.size()), step_.input_separator);
  }
  out = raw::CopyPadded(out, value.data(), value.size());
  *out++ = '\n';
  unfed_size_ = static_cast<size_t>(out - unfed_.Data());
}

void CommandRun::Feed() { process_.Feed({unfed_.Data(), std::exchange(unfed_size_, 0)}); }

[[gnu::flatten]] void CommandRun::Take(size_t size) {
  lines_.AddAndVisit(size, [this](std::string_view line) { OnLine(line); });
  if (const uint64_t most = task_.Host().MaxRecordSize(); lines_.Unfinished().size() > most) {
    throw Error("the " + step_.role + " printed a line of more than " + std::to_string(most) +
                    " bytes, which is the limit: an eighth of --memory",
                "end each record with a newline, or raise --memory");
  }
}

// The key ends at the Nth separator. With fewer, the whole line is the key.
void CommandRun::OnLine(std::string_view line) {
  if (step_.writes_only_keys) {
    out_.Put(line, line.substr(line.size()));
    return;
  }
  const std::string& separator = step_.output_separator;
  size_t key_end = 0;
  size_t value_start = 0;
  for (uint32_t field = 0; field < step_.key_fields && key_end != line.size(); ++field) {
    key_end = Find(line, separator, value_start);
    value_start = std::min(key_end + separator.size(), line.size());
  }
  out_.Put(line.substr(0, key_end), line.substr(value_start));
}

void CommandRun::Finish() {
  Feed();
  const ExitStatus status = process_.Finish();
  std::string log = reporter_.Finish();
  if (!status.Succeeded() && task_.JobConfig().exit_status_matters) Fail(status, std::move(log));
  Take(0);
  if (process_.DroppedBytes() > kUnreadThatHadoopAllows) {
    task_.Host().Warn(
        "input-not-read",
        "the " + step_.role + " exited without reading all its input, and the rest was dropped",
        "Hadoop would fail this job with a broken pipe; read to the end to be safe on both");
  }
  if (process_.IsOutputOpen()) {
    task_.Host().Warn(
        "output-left-open",
        "the " + step_.role +
            " exited while a child of it could still print, and any later output was dropped",
        "have it wait for its children, or send their output elsewhere");
  }
}

void CommandRun::Fail(ExitStatus status, std::string log) const {
  const Reproduction reproduction = reproduce_();
  const std::string advice = AdviseOnExit(task_.JobConfig(), step_, launch_, status.raw);
  Error failure(
      "the " + step_.role + " " + raw::Quote(step_.command) + " " + status.Describe(),
      advice + (advice.empty() ? "" : "\n") + "to repeat the failure:\n" + reproduction.command,
      Error::Kind::kTransient);
  failure.input = reproduction.input;
  failure.log = std::move(log);
  throw failure;
}

}  // namespace faro::streaming

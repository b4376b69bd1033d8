#include "master/storage/joined_file.h"

#include <fmt/format.h>

namespace faro {

JoinedFile::JoinedFile(std::string name)
    : name_(std::move(name)), file_(std::async(std::launch::async, [this] { return Join(); })) {}

JoinedFile::~JoinedFile() {
  {
    const std::lock_guard lock(mutex_);
    is_abandoned_ = true;
  }
  changed_.notify_one();
  if (file_.valid()) file_.wait();
}

void JoinedFile::Add(fs::path folder) {
  const std::lock_guard lock(mutex_);
  waiting_.push_back(std::move(folder));
  changed_.notify_one();
}

fs::path JoinedFile::Finish(const Checkpoint& checkpoint) {
  {
    const std::lock_guard lock(mutex_);
    has_all_ = true;
  }
  changed_.notify_one();
  while (file_.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) checkpoint();
  return file_.get();
}

void JoinedFile::StopIfAbandoned() const {
  if (is_abandoned_) throw FatalError("the joining of " + name_ + " was given up");
}

// Returns nothing after the last.
std::optional<fs::path> JoinedFile::AwaitPart() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return !waiting_.empty() || has_all_ || is_abandoned_; });
  StopIfAbandoned();
  if (waiting_.empty()) return std::nullopt;
  const fs::path folder = std::move(waiting_.front());
  waiting_.pop_front();
  lock.unlock();
  for (const fs::directory_entry& part : fs::directory_iterator(folder)) return part.path();
  throw FatalError(fmt::format("cannot commit: the part in {} has gone", folder.string()),
                   "run the job again, and keep other programs out of that folder");
}

fs::path JoinedFile::Join() {
  const fs::path path = AwaitPart().value();
  const TableFormat* const format = FindTableFormat(FormatSuffixOf(path.native()));
  std::optional<fs::path> next = AwaitPart();
  if (!next) return path;

  const std::unique_ptr<PartJoiner> joiner =
      format != nullptr && format->join != nullptr ? format->join() : nullptr;
  const auto range_of = [&](const File& part) {
    return joiner ? joiner->Take(part) : PartJoiner::Range{0, part.Size()};
  };
  File file = File::OpenToAppend(path, Disk::kOutput);
  file.Truncate(range_of(File::Open(path)).end);
  for (; next; next = AwaitPart()) {
    const File part = File::Open(*next);
    const auto [begin, end] = range_of(part);
    file.Append(part, [this] { StopIfAbandoned(); }, begin, end);
    File::OpenToAppend(*next, Disk::kOutput).Truncate(0);
  }
  if (joiner) file.Write(Footer(*joiner));
  return path;
}

std::string JoinedFile::Footer(PartJoiner& joiner) const {
  constexpr int kMostTries = 4;  // As for a task.
  for (int tries = 1;; ++tries) {
    try {
      return joiner.Footer([this] { StopIfAbandoned(); });
    } catch (const Error& last) {
      if (last.kind != Error::Kind::kTransient) throw;
      if (tries < kMostTries) continue;
      Error error = FatalError(
          fmt::format("joining the parts of {} failed {} times: {}", name_, tries, last.what()),
          last.hint);
      error.log = last.log;
      throw Error(error);
    }
  }
}

}  // namespace faro

// Makes one file of its parts while later ones are still being written, so that little of that is
// left for the end of a job.
#pragma once

#include <condition_variable>
#include <deque>
#include <future>

#include "formats/table_format.h"

namespace faro {

// The file grows in the place of its first part, on a thread of its own. Each other part is emptied
// once it is copied, so the disk holds little twice. Compressed parts become members of one file.
class JoinedFile {
 public:
  // `name` is for errors.
  explicit JoinedFile(std::string name);
  ~JoinedFile();

  // Takes a folder that holds the next part and nothing else. It does not block.
  void Add(fs::path folder);

  // Waits until all have been joined, and returns the file. Throws Error.
  fs::path Finish(const Checkpoint& checkpoint);

 private:
  fs::path Join();
  std::optional<fs::path> AwaitPart();
  std::string Footer(PartJoiner& joiner) const;
  void StopIfAbandoned() const;

  std::string name_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<fs::path> waiting_;
  bool has_all_ = false;
  std::atomic<bool> is_abandoned_ = false;
  std::future<fs::path> file_;
};

}  // namespace faro

// The lock on a stage on S3. Nothing there ends with a process, so its holder keeps rewriting it.
#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace faro {

// Everything here throws Error.
class ObjectLease {
 public:
  static constexpr const char* kName = "/lock";  // After the stage's URL.

  // It takes over from a process of this host that has ended, and from any other holder once that
  // has been silent for 30 s. `output` is for the error.
  ObjectLease(const std::string& stage, const std::string& output);

  // Returns false if another job has taken over.
  bool Renew();

  void Release();

  // Whether the stage's holder was a process of this host, and has ended.
  static bool IsAbandoned(const std::string& stage);

 private:
  bool Write();
  void RenewUntil(const std::stop_token& stop);

  std::string url_;
  std::string holder_;  // The text of the object, but for a count at its end.
  std::string etag_;
  uint64_t writes_ = 0;
  std::mutex mutex_;
  std::jthread renewer_;
};

}  // namespace faro

#include "master/storage/object_lease.h"

#include <fmt/format.h>

#include <csignal>
#include <sstream>

#include "common/connections/token.h"
#include "common/errors/error.h"
#include "formats/objects/object_store.h"

namespace faro {
namespace {

// The lines after it are the holder's host, its process, a random word, and a count.
constexpr std::string_view kLeaseFormat = "faro-lock 1";
constexpr std::chrono::seconds kRenewalInterval{4};
constexpr std::chrono::seconds kLongestSilence{30};

struct Lease {
  std::string etag;  // Empty if there is none.
  std::string text;
};

// It may be rewritten at any moment, so no version is asked for.
Lease ReadLease(const std::string& url) {
  for (int tries = 1;; ++tries) {
    const objects::Object found = objects::Find(url);
    try {
      return {found.etag, found.size == 0 ? "" : objects::Get({found, 0, found.size})};
    } catch (const Error&) {
      if (tries == 3 || objects::Find(url).etag == found.etag) throw;
    }
  }
}

bool HasEnded(const Lease& lease) {
  std::istringstream lines(lease.text);
  std::string format;
  std::string host;
  pid_t process = 0;
  std::getline(std::getline(lines, format), host) >> process;
  return format == kLeaseFormat && host == HostSignature() && process > 0 &&
         ::kill(process, 0) != 0 && errno == ESRCH;
}

bool StaysSilent(const std::string& url, const std::string& etag) {
  const auto end = std::chrono::steady_clock::now() + kLongestSilence;
  while (objects::Find(url).etag == etag) {
    if (std::chrono::steady_clock::now() >= end) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
  }
  return false;
}

}  // namespace

ObjectLease::ObjectLease(const std::string& stage, const std::string& output)
    : url_(stage + kName),
      holder_(fmt::format("{}\n{}\n{}\n{}\n", kLeaseFormat, HostSignature(), ::getpid(),
                          RandomHex(8))) {
  const Lease found = ReadLease(url_);
  etag_ = found.etag;
  if (!(etag_.empty() || HasEnded(found) || StaysSilent(url_, etag_)) || !Write()) {
    throw FatalError(fmt::format("another job is writing to {}", output),
                     "wait for it, or choose another --output");
  }
  renewer_ = std::jthread([this](const std::stop_token& stop) { RenewUntil(stop); });
}

bool ObjectLease::Write() {
  std::string etag = objects::Put({url_, fmt::format("{}{}\n", holder_, ++writes_), true, etag_});
  if (etag.empty()) {
    // A request of ours may have worked, and lost its reply.
    const Lease found = ReadLease(url_);
    if (!found.text.starts_with(holder_)) return false;
    etag = found.etag;
  }
  etag_ = etag;
  return true;
}

bool ObjectLease::Renew() {
  const std::scoped_lock lock(mutex_);
  return Write();
}

void ObjectLease::RenewUntil(const std::stop_token& stop) {
  std::condition_variable_any sleeper;
  std::unique_lock lock(mutex_);
  while (!sleeper.wait_for(lock, stop, kRenewalInterval, [&] { return stop.stop_requested(); })) {
    try {
      if (!Write()) return;
    } catch (const std::exception&) {
      continue;  // The commit finds out whether it is still ours.
    }
  }
}

void ObjectLease::Release() {
  renewer_ = {};
  objects::Remove({url_});
}

bool ObjectLease::IsAbandoned(const std::string& stage) {
  return HasEnded(ReadLease(stage + kName));
}

}  // namespace faro

// How S3 is reached, how long it is waited for, and the words for its refusals.
#pragma once

#include <aws/s3/S3Client.h>

#include <mutex>

#include "common/errors/error.h"
#include "formats/arrow/program/s3_credentials.h"
#include "formats/objects/messages.h"

namespace faro::arrow_program::s3 {

// Any thread may use one.
class Bucket {
 public:
  // That of the URL, which lasts until the process ends. Throws Error.
  static Bucket& At(const std::string& url);

  const Encryption& ServerEncryption() const { return settings_.ServerEncryption(); }

  // Returns `send(client)`. If the store answers that the bucket is in another region, that is
  // where this request and all later ones go.
  auto Send(const auto& send) {
    const auto client = Client();
    auto outcome = send(*client);
    if (!outcome.IsSuccess() && FollowToRegion(outcome.GetError(), client))
      outcome = send(*Client());
    return outcome;
  }

  // "cannot `verb` `url`", and why.
  Error Refusal(const Aws::S3::S3Error& error, std::string_view verb, const std::string& url) const;

 private:
  using SharedClient = std::shared_ptr<const Aws::S3::S3Client>;

  explicit Bucket(std::string_view name);

  SharedClient Client();
  void Connect(const std::string& region);
  bool FollowToRegion(const Aws::S3::S3Error& error, const SharedClient& refused);
  std::string RemedyFor(const Aws::S3::S3Error& error) const;

  BucketSettings settings_;
  Provider credentials_;
  std::mutex mutex_;  // For the two below.
  std::string region_;
  SharedClient client_;
};

// While one exists, a store that does not answer is not waited for.
struct Impatience {
  Impatience();
  Impatience(const Impatience&) = delete;
  Impatience& operator=(const Impatience&) = delete;
  ~Impatience();
};

}  // namespace faro::arrow_program::s3

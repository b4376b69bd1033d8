// How S3 is reached, how long it is waited for, and the words for its refusals.
#pragma once

#include <aws/s3/S3Client.h>

#include "common/errors/error.h"
#include "formats/objects/messages.h"

namespace faro::arrow_program::s3 {

const Aws::S3::S3Client& Client();

// While one exists, a store that does not answer is not waited for.
struct Impatience {
  Impatience();
  Impatience(const Impatience&) = delete;
  Impatience& operator=(const Impatience&) = delete;
  ~Impatience();
};

// "cannot `verb` `url`", and why.
Error Refusal(const Aws::S3::S3Error& error, std::string_view verb, const std::string& url);

// As objects::Access.
std::vector<objects::Variable> Access();

}  // namespace faro::arrow_program::s3

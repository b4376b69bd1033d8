// Whose credentials sign the requests to a bucket. Both functions throw Error.
#pragma once

#include <aws/core/auth/AWSCredentialsProvider.h>
#include <aws/core/client/ClientConfiguration.h>

#include "formats/arrow/program/s3_settings.h"

namespace faro::arrow_program::s3 {

using Provider = std::shared_ptr<Aws::Auth::AWSCredentialsProvider>;

// Null if there are none, and requests go unsigned. `network` is for asking STS for a role.
Provider CredentialsFor(const BucketSettings& settings,
                        const Aws::Client::ClientConfiguration& network);

// Those of the user's variables or profile, as against those of this host's own role. Null if
// there are none.
Provider UserCredentials(const Aws::Client::ClientConfiguration& network);

}  // namespace faro::arrow_program::s3

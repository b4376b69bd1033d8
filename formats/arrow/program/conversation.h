// What the parts of the Arrow program share.
#pragma once

#include <arrow/api.h>
#include <faro/raw/bytes.h>

#include "common/errors/error.h"
#include "formats/arrow/frame_channel.h"

namespace faro::arrow_program {

namespace protocol = arrow_protocol;

// A failure that Arrow reported. Whoever knows the file words it as an Error.
struct ArrowFailure : std::runtime_error {
  explicit ArrowFailure(const arrow::Status& status)
      : std::runtime_error(status.message()),
        lacks_memory(status.IsOutOfMemory()),
        is_of_io(status.IsIOError()) {}

  bool lacks_memory;
  bool is_of_io;
};

inline void Check(const arrow::Status& status) {
  if (!status.ok()) throw ArrowFailure(status);
}

template <class T>
T Checked(arrow::Result<T> result) {
  Check(result.status());
  return std::move(result).ValueUnsafe();
}

// Each call's reply is valid until the next. Both throw Error.
class Conversation {
 public:
  virtual ~Conversation() = default;

  virtual std::string Opening() const { return {}; }  // The reply to the call that begins it.
  virtual std::string_view More(std::string_view request) = 0;
  virtual std::string_view Finish() { return {}; }
};

std::vector<raw::CellType> Describe(const protocol::Reading& reading);
std::vector<protocol::Bounds> FindBounds(const protocol::Reading& reading);
std::unique_ptr<Conversation> BeginReading(const protocol::Reading& reading,
                                           protocol::FrameChannel& channel);
std::unique_ptr<Conversation> BeginWriting(const protocol::Writing& writing);
std::string JoinFooters(const protocol::JoinedParts& parts);

}  // namespace faro::arrow_program

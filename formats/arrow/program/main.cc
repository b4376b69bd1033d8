// faro-arrow: answers the frames of formats/arrow/protocol.h, from stdin to stdout.
#include <iostream>

#include "formats/arrow/pipe_io.h"
#include "formats/arrow/program/conversation.h"
#include "formats/arrow/program/s3.h"
#include "formats/arrow/program/s3_client.h"

namespace faro::arrow_program {
namespace {

using protocol::Code;

protocol::Failure FailureOf(const std::exception& thrown) {
  if (const auto* const error = dynamic_cast<const Error*>(&thrown))
    return {error->what(), error->hint, error->kind == Error::Kind::kTransient};
  const auto* const failure = dynamic_cast<const ArrowFailure*>(&thrown);
  if (dynamic_cast<const std::bad_alloc*>(&thrown) != nullptr ||
      (failure != nullptr && failure->lacks_memory)) {
    return {"the program for Parquet and S3 ran out of memory",
            "lower --memory or --workers, or raise ulimit -v", true};
  }
  return {thrown.what()};
}

class Server {
 public:
  std::string_view Answer(Code code, std::string_view request) {
    if (code == Code::kMore) return conversation_->More(request);
    if (code == Code::kFinish) return conversation_->Finish();
    conversation_.reset();
    reply_.clear();
    if (code == Code::kDescribe) Call(Describe, request);
    if (code == Code::kBounds) Call(FindBounds, request);
    if (code == Code::kRead) conversation_ = BeginReading(raw::Decode<protocol::Reading>(request));
    if (code == Code::kWrite) conversation_ = BeginWriting(raw::Decode<protocol::Writing>(request));
    if (conversation_) reply_ = conversation_->Opening();
    if (code == Code::kJoin) Join(raw::Decode<protocol::Joining>(request));
    AnswerForS3(code, request);
    return reply_;
  }

  bool Serve(Code code, std::string_view request) try {
    return SendFrame(STDOUT_FILENO, Code::kDone, Answer(code, request));
  } catch (const std::exception& thrown) {
    return SendFrame(STDOUT_FILENO, Code::kFailed, raw::Encode(FailureOf(thrown)));
  }

 private:
  template <class Reply, class Request>
  void Call(Reply (*function)(const Request&), std::string_view request) {
    if constexpr (std::is_void_v<Reply>) {
      function(raw::Decode<Request>(request));
      reply_ = raw::Encode(std::string());
    } else {
      reply_ = raw::Encode(function(raw::Decode<Request>(request)));
    }
  }

  void AnswerForS3(Code code, std::string_view request) {
    if (code == Code::kReach) Call(s3::Reach, request);
    if (code == Code::kFind) Call(s3::Find, request);
    if (code == Code::kList) Call(s3::List, request);
    if (code == Code::kPut) Call(s3::Put, request);
    if (code == Code::kRemove) Call(s3::Remove, request);
    if (code == Code::kBeginUploads) Call(s3::BeginUploads, request);
    if (code == Code::kSendPart) Call(s3::SendPart, request);
    if (code == Code::kCompleteUploads) Call(s3::CompleteUploads, request);
    if (code == Code::kListUploads) Call(s3::ListUploads, request);
    if (code == Code::kAbortUploads) Call(s3::AbortUploads, request);
    if (code == Code::kAccess) reply_ = raw::Encode(s3::Access());
    if (code == Code::kGet) {
      const auto range = raw::Decode<objects::Range>(request);
      reply_.resize(range.size);
      s3::Get(range, reply_.data());
    }
  }

  std::unique_ptr<Conversation> conversation_;
  std::string reply_;
};

}  // namespace
}  // namespace faro::arrow_program

int main(int argc, char** argv) {
  namespace protocol = faro::arrow_protocol;
  if (argc != 2 || std::string_view(argv[1]) != protocol::kVersion) {
    std::cerr << "faro-arrow is for the faro that it was built with to run\n";
    return 2;
  }
  faro::arrow_program::Server server;
  faro::raw::PaddedBuffer request;
  for (protocol::FrameHeader header{}; ReceiveFrame(STDIN_FILENO, header, request);) {
    if (!server.Serve(header.code, {request.Data(), header.size})) break;
  }
  std::_Exit(0);  // The AWS library may have threads, which must not see statics destroyed.
}

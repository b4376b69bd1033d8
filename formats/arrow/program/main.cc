// faro-arrow: answers the frames of formats/arrow/protocol.h, from stdin to stdout.
#include <malloc.h>
#include <sys/mman.h>

#include <iostream>

#include "formats/arrow/program/conversation.h"
#include "formats/arrow/program/s3.h"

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
  explicit Server(std::span<char> shared)
      : channel_(protocol::FrameChannel::End::kProgram, STDIN_FILENO, STDOUT_FILENO, shared) {}

  // Until Faro has gone.
  void Run() {
    Code code{};
    for (std::string_view request; channel_.Receive(code, request) && Serve(code, request);) {
    }
  }

 private:
  std::string_view Answer(Code code, std::string_view request) {
    if (code == Code::kMore) return conversation_->More(request);
    if (code == Code::kFinish) return conversation_->Finish();
    conversation_.reset();
    reply_.clear();
    if (code == Code::kDescribe) Call(Describe, request);
    if (code == Code::kBounds) Call(FindBounds, request);
    if (code == Code::kRead)
      conversation_ = BeginReading(raw::Decode<protocol::Reading>(request), channel_);
    if (code == Code::kWrite) conversation_ = BeginWriting(raw::Decode<protocol::Writing>(request));
    if (conversation_) reply_ = conversation_->Opening();
    if (code == Code::kFooter) reply_ = JoinFooters(raw::Decode<protocol::JoinedParts>(request));
    AnswerForS3(code, request);
    return reply_;
  }

  bool Serve(Code code, std::string_view request) try {
    return channel_.Send(Code::kDone, Answer(code, request));
  } catch (const std::exception& thrown) {
    return channel_.Send(Code::kFailed, raw::Encode(FailureOf(thrown)));
  }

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

  protocol::FrameChannel channel_;
  std::unique_ptr<Conversation> conversation_;
  std::string reply_;
};

}  // namespace
}  // namespace faro::arrow_program

int main(int argc, char** argv) {
  namespace protocol = faro::arrow_protocol;
  if (argc != 2 || std::string_view(argv[1]) != protocol::kVersion) {
    std::cerr << "faro-arrow is for the faro that it was built with to run\n";
    return protocol::kOtherVersionStatus;
  }
  // Buffers of some megabytes come and go with each page and row group. The heap keeps them, since
  // fresh memory costs more than decoding does.
  ::setenv("ARROW_DEFAULT_MEMORY_POOL", "system", 1);
  ::mallopt(M_MMAP_THRESHOLD, 32 << 20);
  ::mallopt(M_TRIM_THRESHOLD, 128 << 20);

  const int memory = protocol::kSharedMemoryDescriptor;
  const auto size = static_cast<size_t>(::lseek(memory, 0, SEEK_END));
  void* const shared = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
  if (shared == MAP_FAILED) {
    std::cerr << "faro-arrow cannot map the memory that it shares with faro\n";
    return 2;
  }
  faro::arrow_program::Server({static_cast<char*>(shared), size}).Run();
  std::_Exit(0);  // The AWS library may have threads, which must not see statics destroyed.
}

#include "client/session/input_copies.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <iconv.h>

#include <cstring>

#include "common/protocol/problem.h"
#include "common/text/text.h"
#include "formats/storage/input_stream.h"
#include "master/storage/file_system.h"

namespace faro {
namespace {

constexpr size_t kChunk = 256 * kKiB;

bool IsStdin(const std::string& input) { return input == "-" || input == "/dev/stdin"; }

bool IsStream(const std::string& input) {
  std::error_code error;
  return IsStdin(input) || input.starts_with("/dev/fd/") || fs::is_fifo(input, error);
}

InputFiles FilesOf(const std::string& input, const proto::JobSpec& job) {
  proto::JobSpec spec;
  spec.set_client_folder(job.client_folder());
  spec.set_recursive(job.recursive());
  spec.add_inputs(input);
  return ListInputs(spec);
}

class InputCopier {
 public:
  InputCopier(const std::optional<std::string>& encoding, uint64_t memory, Workspace& workspace,
              proto::JobSpec& spec)
      : encoding_(encoding.value_or("")), memory_(memory), workspace_(workspace), spec_(spec) {
    if (!encoding) return;
    iconv_t opened = ::iconv_open("UTF-8", encoding_.c_str());
    if (reinterpret_cast<intptr_t>(opened) == -1) {
      throw UsageError(fmt::format("there is no encoding named {}", ShellQuote(encoding_)),
                       "`iconv -l` lists them");
    }
    converter_.reset(opened);
  }

  // What stands for an input: itself, or its copies.
  std::vector<std::string> Replace(const std::string& input) {
    if (IsStream(input)) {
      const std::string copy = CopyStream(input);
      return {converter_ ? Convert(copy) : copy};
    }
    if (!converter_) return {input};
    std::vector<std::string> copies;
    for (const proto::InputFile& file : FilesOf(input, spec_))
      copies.push_back(Convert(file.path()));
    return copies;
  }

 private:
  // It has the original's own name, by which a job may choose its mapper.
  File NewCopy(const std::string& original, const fs::path& name) {
    const fs::path folder = workspace_.Folder() / fmt::format("input-{}", spec_.copies_size());
    MakeFolder(folder, Disk::kScratch);
    proto::InputCopy& copy = *spec_.add_copies();
    copy.set_path(folder / name.filename());
    copy.set_name(original);
    return File::Create(copy.path(), Disk::kScratch);
  }

  fs::path CopyStream(const std::string& input) {
    // Opening a FIFO would otherwise wait for its writer, deaf to Ctrl-C.
    const Fd stream(IsStdin(input) ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                   : ::open(input.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    if (!stream) throw SystemError(errno, "cannot open " + input);
    const std::string name = input == "-" ? "stdin" : input;
    File copy = NewCopy(name, name);
    std::vector<char> buffer(kChunk);
    for (;;) {
      workspace_.AwaitInput(stream.Get());
      const ssize_t got = ::read(stream.Get(), buffer.data(), buffer.size());
      if (got == 0) return copy.Path();
      if (got > 0) copy.Write({buffer.data(), static_cast<size_t>(got)});
      if (got < 0 && errno != EAGAIN) throw SystemError(errno, "cannot read " + input);
    }
  }

  std::string Convert(const std::string& path) {
    const std::string name = ShownPath(spec_, path);
    InputStream source(path, 0, memory_, Expected::kText);
    File copy = NewCopy(name, WithoutCodecSuffix(path));
    std::vector<char> in(kChunk);
    std::vector<char> out(16 * kChunk);  // One byte can stand for four characters.
    size_t left = 0;
    uint64_t read = 0;
    for (bool at_end = false; !at_end;) {
      workspace_.StopIfInterrupted();
      const size_t got = source.Read(std::span(in).subspan(left));
      at_end = got == 0;
      read += got;
      left += got;
      char* from = in.data();
      char* to = out.data();
      size_t room = out.size();
      const bool stopped =
          ::iconv(converter_.get(), left == 0 ? nullptr : &from, &left, &to, &room) == SIZE_MAX;
      if (stopped && (errno != EINVAL || at_end)) {
        throw FatalError(fmt::format("{} is not {} text at byte {}", name, encoding_, read - left),
                         "give --encoding the name of the one that it was saved in");
      }
      copy.Write({out.data(), to});
      std::memmove(in.data(), from, left);
    }
    return copy.Path();
  }

  std::string encoding_;
  std::unique_ptr<void, int (*)(iconv_t)> converter_{nullptr, ::iconv_close};
  uint64_t memory_;
  Workspace& workspace_;
  proto::JobSpec& spec_;
};

}  // namespace

Option EncodingOption() {
  return {"--encoding", "NAME", "Convert from this, such as UTF-16, to UTF-8"};
}

void AddInput(const std::string& path, const std::string& label, proto::JobSpec& spec) {
  if (label.empty()) {
    spec.add_inputs(path);
    return;
  }
  proto::LabelledInput& input = *spec.add_labelled_inputs();
  input.set_label(label);
  input.set_path(path);
}

void CopyInputs(const Arguments& arguments, uint64_t memory, Workspace& workspace,
                proto::JobSpec& spec) try {
  std::vector<std::string> inputs(spec.inputs().begin(), spec.inputs().end());
  std::vector<std::string> labels(inputs.size());
  for (const proto::LabelledInput& input : spec.labelled_inputs()) {
    inputs.push_back(input.path());
    labels.push_back(input.label());
  }
  if (!arguments.Has("--encoding") && std::ranges::none_of(inputs, IsStream)) return;
  if (std::ranges::count(inputs, "-") > 1) throw UsageError("stdin (-) is given twice");
  InputCopier copier(arguments.Text("--encoding"), memory, workspace, spec);
  InputFiles originals;
  for (const std::string& input : inputs) {
    if (!IsStream(input)) originals.MergeFrom(FilesOf(input, spec));
  }
  FileSystem::Of(spec.output(), "output").InspectDestination(spec, originals);
  spec.clear_inputs();
  spec.clear_labelled_inputs();
  for (size_t i = 0; i < inputs.size(); ++i) {
    for (const std::string& path : copier.Replace(inputs[i])) AddInput(path, labels[i], spec);
  }
} catch (const Error& error) {
  proto::Problem problem = ProblemOf(error);
  ShowOriginals(spec, problem);
  throw ProblemError(std::move(problem));
}

}  // namespace faro

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "client/commands/commands.h"
#include "client/report/report.h"
#include "common/errors/error.h"
#include "common/files/file.h"
#include "common/files/installation.h"
#include "common/text/text.h"

namespace faro {
namespace {

constexpr std::string_view kNameInTemplates = "my_job";

std::string Renamed(const std::string& text, const std::string& name) {
  return boost::algorithm::replace_all_copy(text, kNameInTemplates, name);
}

// It is put in source code, and in the names of CMake targets.
bool IsPlainName(const std::string& name) {
  const auto is_alphanumeric = [](char byte) {
    return std::isalnum(static_cast<unsigned char>(byte)) != 0;
  };
  return !name.empty() && is_alphanumeric(name[0]) && std::ranges::all_of(name, [&](char byte) {
    return is_alphanumeric(byte) || byte == '_' || byte == '-';
  });
}

int New(const Arguments& arguments) {
  const std::string language = arguments.Text("--lang").value_or("cpp");
  if (language != "cpp" && language != "python" && language != "python-api") {
    throw UsageError(
        fmt::format("--lang takes cpp, python or python-api, not {}", ShellQuote(language)));
  }
  const std::string given = arguments.Text("NAME").value_or("");
  const fs::path folder = (fs::path(given) / "").lexically_normal().parent_path();
  const std::string name = folder.filename();
  if (!IsPlainName(name)) {
    throw UsageError(fmt::format("a job cannot be named {}", ShellQuote(given)),
                     "use ASCII letters, digits, _ and -");
  }
  if (!MakeFolder(folder, Disk::kOutput, 0777) &&
      !(fs::is_directory(folder) && fs::is_empty(folder))) {
    throw FatalError(fmt::format("{} exists already", given), "choose another name");
  }

  for (const auto& source : fs::directory_iterator(TemplatesFolder() / language)) {
    if (source.is_directory()) continue;  // Python's cache.
    const mode_t mode = source.path().extension() == ".sh" ? 0777 : 0666;
    File::Create(folder / Renamed(source.path().filename(), name), Disk::kOutput, mode)
        .Write(Renamed(ReadFile(source), name));
  }
  const std::string run =
      language == "cpp"
          ? fmt::format("faro run {}.cc --input sample.txt --output out && cat out/part-*", name)
      : language == "python" ? "./run.sh && cat out/part-*"
                             : "python3 job.py sample.csv out.csv && cat out.csv";
  PrintToStderr(fmt::format("wrote a job, its sample input and its test in {}. Run it with:\n\n",
                            Printable(given)));
  PrintToStdout(fmt::format("  cd {} && {}\n", ShellQuote(folder.string()), run));
  return 0;
}

}  // namespace

Command NewCommand() {
  return {
      .name = "new",
      .summary = "Write a folder with a working job, its sample input and its test",
      .examples = "  faro new visits\n  faro new visits --lang python",
      .options = {{"Options",
                   {{"NAME", "NAME", "The job, and the folder to create", Option::Count::kOnce,
                     true},
                    {"--lang", "cpp|python|python-api",
                     "A C++ job (the default), a streaming one, or one for the faro package"}}}},
      .run = New};
}

}  // namespace faro

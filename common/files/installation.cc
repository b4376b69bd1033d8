#include "common/files/installation.h"

namespace faro {
namespace {

// The program is at the top of a build folder, and in bin/ once installed.
std::filesystem::path Prefix() {
  const auto folder = OwnProgram().parent_path();
  return exists(folder / "lib/faro") ? folder : folder.parent_path();
}

}  // namespace

std::filesystem::path OwnProgram() {
  // Read once, since the link changes if the file is replaced while we run.
  static const auto kProgram = std::filesystem::read_symlink("/proc/self/exe");
  return kProgram;
}

std::filesystem::path ArrowProgram() { return Prefix() / "lib/faro/faro-arrow"; }
std::filesystem::path BundledJobsFolder() { return Prefix() / "lib/faro/jobs"; }
std::filesystem::path IncludeFolder() { return Prefix() / "include"; }
std::filesystem::path PageFolder() { return Prefix() / "share/faro/page"; }
std::filesystem::path PythonFolder() { return Prefix() / "share/faro/python"; }
std::filesystem::path SparkDriver() { return Prefix() / "share/faro/spark/driver.py"; }
std::filesystem::path TemplatesFolder() { return Prefix() / "share/faro/templates"; }

}  // namespace faro

// Where Faro's own files are. All are found from the running program, so the tree can be moved.
#pragma once

#include <filesystem>

namespace faro {

std::filesystem::path OwnProgram();
std::filesystem::path ArrowProgram();  // It may be missing.
std::filesystem::path BundledJobsFolder();
std::filesystem::path IncludeFolder();
std::filesystem::path PageFolder();
std::filesystem::path PythonFolder();  // It holds the `faro` package.
std::filesystem::path SparkDriver();
std::filesystem::path TemplatesFolder();

// The first argument by which the one program takes each of its other roles.
inline constexpr const char* kMasterRole = "__master";
inline constexpr const char* kWorkerRole = "__worker";
inline constexpr const char* kTaskRole = "__task";
inline constexpr const char* kSparkTaskRole = "__spark_task";
inline constexpr const char* kManualRole = "__manual";

}  // namespace faro

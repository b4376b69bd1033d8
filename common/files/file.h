// Files and folders, with errors that name them. Everything here throws Error.
#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "common/files/fd.h"

namespace faro {

namespace fs = std::filesystem;

// What a file is for, which decides the remedy when its disk is full.
enum class Disk : uint8_t { kScratch, kOutput, kCluster };

class File {
 public:
  static File Open(const fs::path& path);
  // Fails if the file exists.
  static File Create(const fs::path& path, Disk disk, mode_t mode = 0666);
  static File OpenToAppend(const fs::path& path, Disk disk);

  // Fills `buffer`, unless the file ends first. Returns how much it read.
  size_t ReadAt(uint64_t offset, std::span<char> buffer) const;
  void Write(std::string_view bytes);
  void WriteAt(uint64_t offset, std::string_view bytes);
  void Append(const File& other);
  void Truncate(uint64_t size);
  void Sync();
  struct stat Stat() const;
  uint64_t Size() const { return static_cast<uint64_t>(Stat().st_size); }

  const fs::path& Path() const { return path_; }
  int Descriptor() const { return fd_.Get(); }

 private:
  File(fs::path path, int flags, mode_t mode, Disk disk);

  fs::path path_;
  Disk disk_;
  Fd fd_;
};

// Throws for the failure, in `error_number`, of an attempt to `verb` a path on `disk`.
[[noreturn]] void FailOn(int error_number, std::string_view verb, const fs::path& path, Disk disk);

std::string ReadFile(const fs::path& path);

// Writes a file that only its owner can read, and puts it in place with one rename.
void ReplaceFile(const fs::path& path, std::string_view bytes, Disk disk, bool sync);

// Returns false if it exists.
bool MakeFolder(const fs::path& path, Disk disk, mode_t mode = 0700);

// Flushes a file, or a folder's entries, to disk.
void SyncPath(const fs::path& path);

// Flushes all of the file system that holds `path`, which is quicker than many of its files.
void SyncFileSystem(const fs::path& path);

// At any depth, and 0 if the folder is missing.
uint64_t CountFiles(const fs::path& folder);

// Removes what it can, and follows no link.
void RemoveTree(const fs::path& path) noexcept;

// Follows no link. Returns nothing if there is no such entry.
std::optional<struct stat> StatEntry(const fs::path& path);

// Locks a folder until the descriptor closes or the process dies. Returns no descriptor if it is
// missing, a link, unreadable, or locked already.
Fd TryLockFolder(const fs::path& path);

// `path` from `base` if it lies within, or else whole.
std::string ShortPath(const fs::path& path, const fs::path& base);

}  // namespace faro

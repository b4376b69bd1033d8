// Takes the place of the s3*.cc files where Arrow comes from pyarrow, which hides its AWS library.
#include <filesystem>
#include <sstream>

#include "common/errors/error.h"
#include "formats/arrow/program/s3.h"

namespace faro::arrow_program::s3 {
namespace {

[[noreturn]] void Refuse() {
  std::ostringstream hint;
  hint << "put micromamba on the PATH, and run: "
       << std::filesystem::read_symlink("/proc/self/exe").replace_filename("add-parquet");
  throw FatalError("this Faro has Parquet but not S3, whose library comes from conda-forge",
                   hint.str());
}

}  // namespace

void Reach(const std::string& /*url*/) { Refuse(); }
std::vector<objects::Object> Find(const std::vector<std::string>& /*urls*/) { Refuse(); }
objects::Page List(const objects::Listing& /*listing*/) { Refuse(); }
void Get(const objects::Range& /*range*/, char* /*bytes*/) { Refuse(); }
std::string Put(const objects::Writing& /*writing*/) { Refuse(); }
void Remove(const std::vector<std::string>& /*urls*/) { Refuse(); }
std::vector<std::string> BeginUploads(const std::vector<objects::Upload>& /*uploads*/) { Refuse(); }
std::string SendPart(const objects::Part& /*part*/) { Refuse(); }
std::vector<std::string> CompleteUploads(const std::vector<objects::Upload>& /*uploads*/) {
  Refuse();
}
std::vector<objects::Upload> ListUploads(const std::string& /*url*/) { Refuse(); }
void AbortUploads(const std::vector<objects::Upload>& /*uploads*/) { Refuse(); }
std::vector<objects::Variable> Access() { Refuse(); }

}  // namespace faro::arrow_program::s3

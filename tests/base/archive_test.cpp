#include "base/archive/gzip.h"
#include "base/host/writing.h"
#include "base/unpack/input_files.h"
#include "base/unpack/tar_writer.h"
#include "tests/support/support.h"

namespace shahmat {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string unpacked(const std::string& bytes) {
  return read_up_to(gunzipped(prefixed_source(bytes)), 1 << 20);
}

std::string noise(size_t size) {
  std::string bytes(size, '\0');
  std::ranges::generate(bytes, Random(size));
  return bytes;
}

TEST(Gzip, ReadsStreamsOneAfterAnotherAndLetsOtherDataThrough) {
  const std::string large = noise(300000);
  EXPECT_TRUE(unpacked(gzip("a") + gzip("") + gzip(large)) == "a" + large);
  for (const std::string plain : {"", "x", "plain text"}) EXPECT_EQ(unpacked(plain), plain);
}

TEST(Gzip, NoticesEveryCutAndAChangedByte) {
  std::string packed = gzip(noise(100));
  for (size_t size = kGzipMagic.size(); size < packed.size(); ++size)
    EXPECT_THAT(refusal([&] { unpacked(packed.substr(0, size)); }), HasSubstr("cut short"));
  packed[50] ^= 1;
  EXPECT_THAT(refusal([&] { unpacked(packed); }), HasSubstr("damaged"));
}

// Each file's name and content, or the fault.
std::vector<std::string> files_in(const std::string& bytes) {
  const Scratch scratch;
  write_atomically(scratch / "x", bytes, Durability::Volatile);
  std::vector<std::string> seen;
  const auto visit = [&](const InputFile& file) {
    seen.push_back(file.file_name + '=' + read_up_to(file.content, 4));
  };
  visit_input_files(scratch / "x", visit, [&](const std::string& fault) { seen.push_back(fault); });
  return seen;
}

TEST(InputFiles, GivesEachMemberHoweverMuchOfTheLastWasRead) {
  const std::string archive = tar_member("a", std::string(100000, 'a')) + tar_member("empty", "") +
                              tar_member("c", gzip("last")) + tar_end();
  EXPECT_THAT(files_in(archive), ElementsAre("a=aaaa", "empty=", "c=last"));
  EXPECT_EQ(files_in(gzip(archive)), files_in(archive));
  EXPECT_EQ(files_in(archive + archive).size(), 6);
  EXPECT_THAT(files_in("plain"), ElementsAre("x=plai"));
  EXPECT_THAT(files_in(""), ElementsAre("x="));
}

TEST(InputFiles, NoticesAnArchiveThatIsCutOrChanged) {
  const std::string members = tar_member("a", noise(513)) + tar_member("b", "last");
  for (size_t size = 512; size <= members.size(); size += 128)
    EXPECT_THAT(files_in(members.substr(0, size)).back(), HasSubstr("cut short")) << size;
  std::string archive = members + tar_end();
  std::string packed = gzip(archive);
  packed[packed.size() - 6] ^= 1;
  EXPECT_THAT(files_in(packed).back(), HasSubstr("its gzip data is damaged"));
  archive[3 * 512] = 'c';
  EXPECT_THAT(files_in(archive).back(), HasSubstr("the archive is damaged"));
}

TEST(InputFiles, OpensArchivesWithinArchivesUpToALimit) {
  std::string bytes = "deep";
  for (int depth = 0; depth < 4; ++depth) bytes = tar_member("in", bytes) + tar_end();
  EXPECT_THAT(files_in(bytes), ElementsAre("in=deep"));
  EXPECT_THAT(files_in(tar_member("in", bytes) + tar_end()),
              ElementsAre(HasSubstr("nested past the limit of 4")));
}

}  // namespace
}  // namespace shahmat

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "base/decoding.h"
#include "base/host/process.h"
#include "base/host/writing.h"
#include "base/sealed/sealed.h"
#include "base/threads.h"
#include "tests/support/support.h"

namespace shahmat {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Text, SplitsEveryKindOfLineEnd) {
  EXPECT_THAT(split_lines("a\r\nb\rc\n\nd\n"), ElementsAre("a", "b", "c", "", "d"));
}

TEST(Text, MeasuresEditDistance) {
  EXPECT_EQ(edit_distance("kitten", "sitting"), 3);
  EXPECT_EQ(edit_distance("", "abc"), 3);
}

TEST(Text, KeepsControlCharactersOutOfMessages) {
  EXPECT_EQ(in_quotes("a\033[2J\nb"), "'a?[2J?b'");
}

TEST(Files, ReadsTextAsEditorsSaveIt) {
  const Scratch scratch;
  using namespace std::string_literals;
  for (const std::string& bytes : {"a\xC3\xA9"s, "\xEF\xBB\xBF\x61\xC3\xA9"s,
                                   "\xFF\xFE\x61\0\xE9\0"s, "\xFE\xFF\0\x61\0\xE9"s}) {
    write_atomically(scratch / "f", bytes);
    EXPECT_EQ(read_text_file(scratch / "f", 100), "a\xC3\xA9");
  }
}

TEST(Files, ReadsEachLineInItsOwnEncoding) {
  EXPECT_EQ(read_text(prefixed_source("R\xE9ti \x96 \x80\r\nRéti\n\n"), 100),
            "Réti – €\r\nRéti\n\n");
}

TEST(Decoding, GivesOnlyUtf8) {
  EXPECT_EQ(as_utf8("é♞😀"), "é♞😀");
  EXPECT_EQ(as_utf8("Ren\xE9"), "René");
  EXPECT_EQ(as_utf8("\x81\x9D"), "\uFFFD\uFFFD");
  // In the form of UTF-8, but too long, a surrogate, and beyond Unicode.
  EXPECT_EQ(as_utf8("\xC0\xA9"), "À©");
  EXPECT_EQ(as_utf8("\xED\xA1\xA9"), "í¡©");
  EXPECT_EQ(as_utf8("\xF4\xA9\xA9\xA9"), "ô©©©");
}

TEST(Decoding, JoinsUtf16PairsAcrossReadsAndSurvivesHalfOfOne) {
  std::string bytes = "\xFE\xFF";
  std::string text;
  for (int i = 0; i < 40000; ++i) {
    bytes.append("\xD8\x3D\xDE\x00", 4);
    text += "😀";
  }
  bytes.append("\xD8\x3D\0!", 4);
  EXPECT_TRUE(read_text(prefixed_source(bytes), 1 << 20) == text + "\uFFFD!");
}

TEST(Process, GivesItsStatusOrIsKilledWithItsGroup) {
  Process failing({"sh", "-c", "exit 3"}, {0, 1, 2});
  EXPECT_EQ(WEXITSTATUS(failing.wait(60).value_or(0)), 3);

  std::array<int, 2> ends{};
  ASSERT_EQ(pipe2(ends.data(), O_CLOEXEC), 0);
  const Descriptor output(ends[0]);
  char letter = 0;
  {
    const Descriptor theirs(ends[1]);
    Process family({"sh", "-c", "(echo; sleep 20; echo survived) & wait"}, {0, theirs.get(), 2});
    EXPECT_EQ(read(output.get(), &letter, 1), 1);
    EXPECT_FALSE(family.wait(0.01));
  }
  EXPECT_EQ(read(output.get(), &letter, 1), 0);
}

TEST(Files, RefusesWhatIsPastTheLimit) {
  EXPECT_THAT(refusal([] { read_file("/dev/zero", 1 << 20); }),
              HasSubstr("larger than the limit of 1 MB"));
}

TEST(Files, AFullDiskIsNamed) {
  EXPECT_THAT([] { append_to_file("/dev/full", "x"); },
              testing::ThrowsMessage<Error>(HasSubstr("the disk is full")));
}

TEST(Files, AFailedWriteLeavesTheOldFile) {
  const Scratch scratch;
  write_atomically(scratch / "f", "old");
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{10, before.rlim_max};
  ASSERT_NE(std::signal(SIGXFSZ, SIG_IGN), SIG_ERR);
  setrlimit(RLIMIT_FSIZE, &small);
  EXPECT_THROW(write_atomically(scratch / "f", std::string(100, 'x')), Error);
  EXPECT_THROW(append_to_file(scratch / "f", std::string(100, 'x')), Error);
  setrlimit(RLIMIT_FSIZE, &before);
  EXPECT_EQ(read_file(scratch / "f", 100), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch.path()), {}), 1);
}

TEST(Sealed, NoticesEveryFlippedBitAndEveryCut) {
  const std::string whole = seal("thing", 1, "some payload");
  EXPECT_EQ(unseal("thing", 1, whole), "some payload");
  for (size_t i = 0; i < whole.size(); ++i) {
    EXPECT_THROW(unseal("thing", 1, whole.substr(0, i)), InputError) << i;
    for (int place = 0; place < 8; ++place) {
      std::string damaged = whole;
      damaged[i] = static_cast<char>(damaged[i] ^ (1 << place));
      EXPECT_THROW(unseal("thing", 1, damaged), InputError) << i;
    }
  }
}

TEST(Sealed, TellsALaterReleaseFromDamage) {
  EXPECT_THROW(unseal("thing", 1, seal("thing", 2, "x")), NewerFormatError);
}

TEST(Threads, AFailureStopsTheOthersAndIsThrownAgain) {
  std::atomic<bool> cancelled = false;
  const auto work = [&](int thread) {
    if (thread == 2) throw InputError("from 2");
    while (!cancelled) {
    }
  };
  EXPECT_EQ(refusal([&] { run_in_parallel(3, cancelled, work); }), "from 2");
}

}  // namespace
}  // namespace shahmat

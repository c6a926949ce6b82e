#include "base/host/temporary_files.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "base/host/writing.h"
#include "rundir/workers.h"
#include "tests/support/support.h"

namespace shahmat {
namespace {

// From here on, the kernel answers this process as NFS does.
void do_without_unnamed_files() {
  std::array<sock_filter, 6> filter{{
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 0, 3),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[2])),
      BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, O_TMPFILE & ~O_DIRECTORY, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EOPNOTSUPP),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  }};
  const sock_fprog program{filter.size(), filter.data()};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
}

void kill_a_writer_of(const fs::path& path, bool as_on_nfs) {
  const pid_t writer = fork();
  if (writer == 0) {
    if (as_on_nfs) do_without_unnamed_files();
    write_atomically(path, "whole");
    AtomicFile file(path);
    file.write("half");
    kill(getpid(), SIGKILL);
  }
  waitpid(writer, nullptr, 0);
  EXPECT_EQ(read_file(path, 100), "whole");
}

auto entries_in(const fs::path& directory) {
  return std::distance(fs::directory_iterator(directory), {});
}

TEST(TemporaryFiles, GoWithAWriterThatIsKilled) {
  const Scratch scratch;
  if (!Descriptor(open(scratch.path().c_str(), O_WRONLY | O_TMPFILE, 0600)))
    GTEST_SKIP() << "this file system has no unnamed files";
  kill_a_writer_of(scratch / "a", false);
  EXPECT_EQ(entries_in(scratch.path()), 1);
}

TEST(TemporaryFiles, OnNfsAreRemovedByTheNextWriter) {
  const Scratch scratch;
  kill_a_writer_of(scratch / "a", true);
  ASSERT_EQ(entries_in(scratch.path()), 2);
  write_atomically(scratch / "b", "");
  EXPECT_EQ(entries_in(scratch.path()), 2);
  EXPECT_THAT(list_names(scratch.path()), testing::ElementsAre("a", "b"));
}

TEST(TemporaryFiles, OfAWorkerOnNfsAreRemovedByTheNextWorker) {
  const Scratch scratch;
  const std::string worker = RunDirectory::numbered(claim_worker(scratch.path()));
  const fs::path shard = shard_path(worker_directory(scratch.path(), worker), 2500);
  kill_a_writer_of(shard, true);
  ASSERT_EQ(entries_in(shard.parent_path()), 2);
  claim_worker(scratch.path());
  EXPECT_EQ(entries_in(shard.parent_path()), 1);
}

TEST(TemporaryFiles, StayWhileTheirWriterMayLiveOrTheyAreNotOurs) {
  const Scratch scratch;
  const auto left = [](const fs::path& path, int hours_ago) {
    std::ofstream(path).close();
    fs::last_write_time(path, fs::file_time_type::clock::now() - std::chrono::hours(hours_ago));
    return path;
  };
  const std::array kept{left(temporary_path_in(scratch.path()), 99),
                        left(scratch / ".shahmat.1.99999999.1.tmp", 23),
                        left(scratch / ".thesis.1.tmp", 99), left(scratch / ".shahmat.toml", 99)};
  const fs::path of_another_host = left(scratch / ".shahmat.1.1.2.tmp", 25);
  remove_abandoned_files(scratch.path());
  for (const fs::path& path : kept) EXPECT_TRUE(fs::exists(path)) << path;
  EXPECT_FALSE(fs::exists(of_another_host));
}

}  // namespace
}  // namespace shahmat

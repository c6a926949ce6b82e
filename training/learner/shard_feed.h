#pragma once

#include <optional>

#include "training/learner/checkpoint.h"

namespace shahmat {

// The shards that a learner has yet to read, in an order that its cursors can resume.
class ShardFeed {
 public:
  virtual ~ShardFeed() = default;

  // Relative to the run, or absolute.
  virtual std::optional<fs::path> next() = 0;
  // The same for as long as the shards keep their names.
  virtual std::string name() const { return "run"; }
  // Whether there will never be another.
  virtual bool exhausted() const { return false; }

  // For shards that come by themselves: looks for more if it is time to, and says how many are
  // unread, and how long the learner will take over them.
  virtual void poll() {}
  virtual uint64_t waiting() const { return 0; }
  virtual double backlog_seconds() const { return 0; }

  const Cursors& cursors() const { return cursors_; }
  void resume_from(Cursors cursors) { cursors_ = std::move(cursors); }

 protected:
  Cursors cursors_;
};

// Existing games, in a shuffled order so that any budget sees a fair sample of them.
class DataFeed final : public ShardFeed {
 public:
  // Throws InputError if the paths hold no shards. A run's excluded workers are left out.
  DataFeed(const std::vector<std::string>& paths, uint64_t seed, bool repeat);

  std::optional<fs::path> next() override;
  std::string name() const override { return cursor_name_; }
  bool exhausted() const override;
  size_t size() const { return shards_.size(); }

 private:
  std::vector<fs::path> shards_;
  std::string cursor_name_;
  bool repeat_;
};

}  // namespace shahmat

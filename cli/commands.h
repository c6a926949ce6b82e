#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "records/pgn/game_filter.h"

// Each command is a function of its parsed flags, in a file of its own. main.cpp declares the
// flags, so that only it is compiled with the parser.
namespace shahmat::cli {

struct Flags {
  std::string run = "runs/default";
  bool run_given = false;
  std::optional<std::string> config;
  std::vector<std::string> assignments;
  std::optional<double> minutes;
  std::optional<int64_t> positions;
  std::optional<std::string> init;
  std::optional<std::string> teacher;

  int threads = 1;
  bool threads_given = false;
  std::string device = "auto";
  std::string precision = "auto";
  std::optional<int64_t> seed;

  std::optional<std::string> network;
  std::vector<std::string> paths;
  std::optional<std::string> out;
  std::string format;
  GameFilter filter;
  std::optional<int> games;
  bool json = false;

  std::vector<std::string> players;
  std::optional<uint64_t> nodes;
  std::optional<uint64_t> movetime;
  std::optional<std::string> book;
  std::optional<std::string> pgn;
  bool chess960 = false;
  std::optional<std::string> time_control;
  int time_margin = 0;
  double patience = 60;
  std::optional<int> concurrency;
  std::optional<std::string> sprt;
  std::string sprt_errors = "0.05,0.05";
  std::string sprt_model = "logistic";
  bool adjudicate = false;
  std::optional<std::string> resign, draw, syzygy;
  std::optional<int> max_moves;
  bool restart = false;

  std::optional<std::string> stockfish;
  bool follow = false;

  std::optional<int64_t> worker_count, learner_gpus;
  bool dry_run = false;
  std::vector<std::string> workers;
  bool undo = false;

  std::string host = "127.0.0.1";
  int port = 8064;
  std::optional<std::string> token;
  std::vector<std::string> allowed_hosts;
  bool no_browser = false;

  std::optional<std::string> fen;
  int depth = 0;
  std::vector<std::string> parts;
};

// These return the exit status, or throw.
int train(const Flags& flags);
int learn(const Flags& flags);
int selfplay(const Flags& flags);
int status(const Flags& flags);
int exclude(const Flags& flags);
int cluster_submit(const Flags& flags);
int cluster_status(const Flags& flags);
int cluster_stop(const Flags& flags);
int rate(const Flags& flags);
int measure_references(const Flags& flags, const std::string& stockfish);
int match(const Flags& flags);
int uci(const Flags& flags);
int play(const Flags& flags);
int eval(const Flags& flags);
int perft(const Flags& flags);
int data_check(const Flags& flags);
int data_import(const Flags& flags);
int data_export(const Flags& flags);
int net_info(const Flags& flags);
int net_export(const Flags& flags);
int bench(const Flags& flags);
int doctor(const Flags& flags);

}  // namespace shahmat::cli

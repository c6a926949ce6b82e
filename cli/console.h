#pragma once

#include "base/report/figures.h"
#include "base/report/json.h"
#include "base/report/observer.h"

// Notes go to standard error, and below them a progress line that is live on a terminal and printed
// now and then elsewhere. Results go to standard output. Safe on any thread.
namespace shahmat::cli {

void note(const std::string& text);
void progress(const std::string& line);
void end_progress();
inline Observer console() { return {note, progress}; }

// A file's text must not steer the terminal.
std::string printable(std::string text);
void print(const std::string& line);
inline void print_json(const Json& json) { print(to_text(json, 2)); }
void print_row(std::string_view label, const std::string& text, int label_width = 10);

}  // namespace shahmat::cli

#include <fmt/format.h>

#include "cli/commands.h"
#include "training/data/exports.h"

namespace shahmat::cli {
namespace {

struct NetFlags {
  std::string network, format;
  std::optional<std::string> out;
  bool json = false;
};

std::string id_text(uint64_t id) { return fmt::format("{:016x}", id); }

Json network_source(const Provenance::Source& source) {
  return {{"name", source.name}, {"id", source.id != 0 ? id_text(source.id) : "unknown"}};
}

Json provenance_fields(const Provenance& made) {
  const auto if_known = [&](const Json& value) { return made.program.empty() ? Json() : value; };
  Json teachers = Json::array();
  for (const Provenance::Source& teacher : made.teachers)
    teachers.push_back(network_source(teacher));
  Json data = Json::array();
  for (const Provenance::Source& games : made.data) data.push_back(games.name);
  return {{"program", if_known(made.program)},
          {"seed", made.seed ? Json(*made.seed) : Json()},
          {"parent", made.parent ? network_source(*made.parent) : Json()},
          {"teachers", if_known(teachers)},
          {"data", if_known(data)},
          {"settings", if_known(made.settings)}};
}

std::string plain_text(const Json& value) {
  if (value.is_string()) return value;
  if (value.is_object())
    return concat(plain_text(value["name"]), " (", plain_text(value["id"]), ')');
  if (value.empty()) return "none";
  if (!value.is_array()) return to_text(value);
  std::string text;
  for (const Json& item : value) text += concat(text.empty() ? "" : ", ", plain_text(item));
  return text;
}

int run_net_info(const NetFlags& flags) {
  const Network network = open_network(flags.network, note);
  size_t parameters = 0;
  for (const auto& tensor : network.tensors) parameters += tensor.size();
  Architecture::Values sizes = network.shape.settings;  // 0 for those that it lacks
  Json info{
      {"id", id_text(network.id())},       {"family", network.shape.family->name},
      {"width", sizes["width"]},           {"blocks", sizes["blocks"]},
      {"layers", sizes["layers"]},         {"se_width", sizes["se_width"]},
      {"head_width", sizes["head_width"]}, {"description", describe(network.shape)},
      {"parameters", parameters},          {"steps", network.steps},
      {"positions", network.positions},    {"inherited_positions", network.inherited_positions},
      {"from_zero", network.from_zero}};
  info.update(provenance_fields(network.provenance));
  if (flags.json) {
    print_json(info);
    return 0;
  }
  for (const auto& [name, value] : info.items()) {
    if (name == "program" && value.is_null()) {
      print("What made it is not recorded.");
      break;
    }
    const char* indent = name == "settings" ? "\n" : "";
    print_row(name == "inherited_positions" ? "inherited" : name,
              indent + printable(plain_text(value)), 11);
  }
  return 0;
}

int run_net_export(const NetFlags& flags) {
  export_network(flags.network, network_formats().at(flags.format), flags.out,
                 stop_for_output(flags.out), note);
  return 0;
}

}  // namespace

void declare_net(CLI::App& app) {
  CLI::App& net = *app.add_subcommand("net", "Work with networks")->require_subcommand(1);
  const auto [info, info_flags] =
      add_command(net, "info", "Describe a network", run_net_info, {"net info runs/default"});
  info.add_option("net", info_flags.network, kNetworkHelp)->required();
  info.add_flag("--json", info_flags.json, "Print JSON");

  const auto [writing, flags] =
      add_command(net, "export", "Write a network in Lc0's format, as ONNX, or in ours",
                  run_net_export, {"net export runs/deep --format lc0 --out deep.pb.gz"});
  writing.add_option("net,--net", flags.network, kNetworkHelp)->required();
  writing.add_option("--format", flags.format, "shahmat16 has 16-bit weights, and half the size")
      ->check(CLI::IsMember(network_formats()))
      ->required();
  writing.add_option("--out", flags.out, "Default: standard output");
}

}  // namespace shahmat::cli

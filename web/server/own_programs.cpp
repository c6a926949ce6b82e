#include "web/server/own_programs.h"

#include <arpa/inet.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "base/files.h"
#include "base/text.h"

namespace shahmat::web {
namespace {

// What sock_diag(7) says of the client's socket, if that is on this computer.
std::optional<inet_diag_msg> socket_of(const Endpoint& client, const Endpoint& server) {
  struct {
    nlmsghdr header;
    inet_diag_req_v2 body;
  } question{};
  question.header.nlmsg_len = sizeof(question);
  question.header.nlmsg_type = SOCK_DIAG_BY_FAMILY;
  question.header.nlmsg_flags = NLM_F_REQUEST;
  const uint8_t family = client.address.find(':') == std::string::npos ? AF_INET : AF_INET6;
  question.body.sdiag_family = family;
  question.body.sdiag_protocol = IPPROTO_TCP;
  inet_diag_sockid& id = question.body.id;
  id.idiag_sport = htons(client.port);
  id.idiag_dport = htons(server.port);
  std::ranges::fill(id.idiag_cookie, INET_DIAG_NOCOOKIE);

  struct {
    nlmsghdr header;
    inet_diag_msg body;
  } answer{};
  const Descriptor kernel(socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
  const bool answered = inet_pton(family, client.address.c_str(), id.idiag_src) == 1 &&
                        inet_pton(family, server.address.c_str(), id.idiag_dst) == 1 &&
                        send(kernel.get(), &question, sizeof(question), 0) > 0 &&
                        recv(kernel.get(), &answer, sizeof(answer), 0) == sizeof(answer) &&
                        answer.header.nlmsg_type == SOCK_DIAG_BY_FAMILY;
  // Without a match, the kernel describes whatever listens on the client's port.
  if (!answered || answer.body.id.idiag_dport != id.idiag_dport) return std::nullopt;
  return answer.body;
}

// False too for a process that may not be looked into, such as the ssh server's.
bool has_open(int process, const std::string& file) {
  std::error_code failed, closed;
  for (fs::directory_iterator entry(concat("/proc/", process, "/fd"), failed);
       !failed && entry != fs::directory_iterator(); entry.increment(failed)) {
    if (fs::read_symlink(*entry, closed) == file) return true;
  }
  return false;
}

// 0 if there is none. The newest are tried first, for a script that starts one for each request.
int process_with(const std::string& file) {
  std::vector<int> processes;
  for (const std::string& name : list_names("/proc")) {
    if (const auto number = parse_number<int>(name)) processes.push_back(*number);
  }
  std::ranges::sort(processes, std::greater());
  const auto found = std::ranges::find_if(processes, [&](int id) { return has_open(id, file); });
  return found == processes.end() ? 0 : *found;
}

bool is_other_than_ssh(int process) {
  std::string name;
  std::ifstream(concat("/proc/", process, "/comm")) >> name;
  return !name.empty() && !name.starts_with("ssh") && name != "dropbear";
}

}  // namespace

bool OwnPrograms::have_opened(const Endpoint& client, const Endpoint& server) {
  const std::optional<inet_diag_msg> socket = socket_of(client, server);
  if (!socket || socket->idiag_uid != geteuid()) return false;
  const std::string file = concat("socket:[", socket->idiag_inode, ']');
  int process = last_process_;
  if (!has_open(process, file)) last_process_ = process = process_with(file);
  return is_other_than_ssh(process);
}

}  // namespace shahmat::web

// What a host and its worker say to each other, over a socket.
#pragma once

#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <optional>
#include <string>

namespace leaklab::host {

// From the worker. The first five end a task. What the host sends is marked with its Task.
enum class Event : std::uint8_t {
  reply,
  bad_input,
  skipped,
  cancelled,
  failed,
  message,
  progress,
  loading
};

struct Packet {
  std::size_t kind = 0;
  std::string bytes;
};

// False if the other side has gone.
template <class Byte, class Transfer>
bool transfer_all(int socket, Byte* bytes, std::size_t count, const Transfer& transfer, int flags) {
  while (count > 0) {
    const ssize_t moved = transfer(socket, bytes, count, flags);
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) return false;
    bytes += moved;
    count -= moved;
  }
  return true;
}

template <class Kind>
bool transmit(int socket, Kind kind, std::string_view bytes) {
  const std::array head{static_cast<std::size_t>(kind), bytes.size()};
  return transfer_all(socket, reinterpret_cast<const char*>(&head), sizeof(head), &send,
                      MSG_NOSIGNAL) &&
         transfer_all(socket, bytes.data(), bytes.size(), &send, MSG_NOSIGNAL);
}

inline std::optional<Packet> receive(int socket) {
  constexpr std::size_t most_kinds = 16;  // anything else was written by a plugin gone astray
  std::array<std::size_t, 2> head{};
  if (!transfer_all(socket, reinterpret_cast<char*>(&head), sizeof(head), &recv, 0) ||
      head[0] >= most_kinds) {
    return std::nullopt;
  }
  Packet packet{head[0], std::string(head[1], '\0')};
  if (!transfer_all(socket, packet.bytes.data(), head[1], &recv, 0)) return std::nullopt;
  return packet;
}

}  // namespace leaklab::host

#include "engine/service/fetch.hpp"

#include <fstream>

#include <fmt/core.h>

#include "engine/base/temporary_folder.hpp"
#include "engine/trace/protocol/link.hpp"

namespace cagtp::service {
namespace {

void send_file(const std::filesystem::path& path, std::uint64_t request, trace::Sink& sink) {
  std::ifstream file{path, std::ios::binary};
  do {
    trace::FilePiece piece{request, path.filename(),
                           std::vector<std::uint8_t>(trace::link::max_piece_bytes)};
    file.read(reinterpret_cast<char*>(piece.bytes.data()), std::ssize(piece.bytes));
    piece.bytes.resize(static_cast<std::size_t>(file.gcount()));
    sink.send(std::move(piece));
  } while (file);
  if (!file.eof()) {
    throw Error{fmt::format("{} was saved on the host, but cannot be read back.", path.string())};
  }
}

}  // namespace

void save_or_send(TrialRunner& trial, const trace::Request& request, trace::Sink& sink) {
  if (!request.path.starts_with(trace::link::fetch)) {
    trial.save(request.path);
    return;
  }
  const std::string name = request.path.substr(trace::link::fetch.size());
  if (!trace::link::is_plain_name(name)) {
    throw InputError{fmt::format("'{}' is not the name of a file.", name)};
  }
  const TemporaryFolder folder{"fetched"};
  trial.save(folder.path() / name);
  for (const auto& entry : std::filesystem::directory_iterator{folder.path()}) {
    send_file(entry.path(), request.id, sink);
  }
}

}  // namespace cagtp::service

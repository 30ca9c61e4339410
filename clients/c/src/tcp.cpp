#include "tcp.hpp"

#ifdef _WIN32
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <winsock2.h>
#include <ws2tcpip.h>
#else
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>
#endif

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cmath>
#include <memory>
#include <system_error>
#include <thread>
#include <utility>

namespace sparring_c {
namespace {

#ifdef _WIN32
using Handle = SOCKET;
using Length = int;

void start_sockets() {
    WSADATA ignored;
    WSAStartup(MAKEWORD(2, 2), &ignored);
}
void stop_sockets() { WSACleanup(); }
int last_error() { return WSAGetLastError(); }
bool means_later(int error) { return error == WSAEWOULDBLOCK; }
void close_socket(Handle handle) { closesocket(handle); }
int poll_one(pollfd& entry, int wait_ms) { return WSAPoll(&entry, 1, wait_ms); }
std::string lookup_error(int error) { return std::system_category().message(error); }

bool detach(Handle handle) {
    u_long on = 1;
    SetHandleInformation(reinterpret_cast<HANDLE>(handle), HANDLE_FLAG_INHERIT, 0);
    return ioctlsocket(handle, FIONBIO, &on) == 0;
}
#else
using Handle = int;
using Length = std::size_t;

void start_sockets() {}
void stop_sockets() {}
int last_error() { return errno; }
bool means_later(int error) { return error == EAGAIN || error == EINPROGRESS || error == EINTR; }
void close_socket(Handle handle) { ::close(handle); }
int poll_one(pollfd& entry, int wait_ms) { return ::poll(&entry, 1, wait_ms); }
std::string lookup_error(int error) { return gai_strerror(error); }

// From the game's frame, and from any program that the game starts.
bool detach(Handle handle) {
    return fcntl(handle, F_SETFD, FD_CLOEXEC) == 0 && fcntl(handle, F_SETFL, O_NONBLOCK) == 0;
}
#endif

#ifdef MSG_NOSIGNAL
constexpr int no_signal = MSG_NOSIGNAL;
#else
constexpr int no_signal = 0;
#endif
constexpr std::size_t chunk_bytes = 16384;

std::string describe(int error) { return std::system_category().message(error); }

void switch_on(Handle handle, int level, int option) {
    const int on = 1;
    setsockopt(handle, level, option, reinterpret_cast<const char*>(&on), sizeof on);
}

bool ready(Handle handle, int events, int wait_ms) {
    pollfd entry{handle, static_cast<short>(events), 0};
    return poll_one(entry, wait_ms) > 0;
}

}  // namespace

Tcp::Tcp(std::string host, std::string port) : host_(std::move(host)), port_(std::move(port)) { start_sockets(); }

Tcp::~Tcp() {
    close();
    lookup_ = {};
    stop_sockets();
}

void Tcp::open() {
    close();
    if (auto numeric = look_up(host_, port_, AI_NUMERICHOST); !numeric.endpoints.empty()) {
        take(std::move(numeric));
        return;
    }
    if (!lookup_.valid()) {
        lookup_ = std::async(std::launch::async, look_up, host_, port_, 0);
    }
    state_ = State::resolving;
}

void Tcp::advance() {
    if (state_ == State::resolving && lookup_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
        take(lookup_.get());
    }
    while (state_ == State::connecting) {
        const auto handle = static_cast<Handle>(socket_);
        const bool settled = ready(handle, POLLOUT, 0);
        int error = 0;
        socklen_t size = sizeof error;
        getsockopt(handle, SOL_SOCKET, SO_ERROR, reinterpret_cast<char*>(&error), &size);
        if (error == 0) {
            state_ = settled ? State::connected : State::connecting;
            return;
        }
        failure_ = describe(error);
        connect_to_next();
    }
}

std::size_t Tcp::write(std::string_view bytes) const {
    std::size_t done = 0;
    while (done < bytes.size()) {
        const auto part = bytes.substr(done, 64 * chunk_bytes);
        const auto sent = send(static_cast<Handle>(socket_), part.data(), static_cast<Length>(part.size()), no_signal);
        if (sent < 0) {
            // A broken connection is left for `read` to find, after the server's last words.
            return means_later(last_error()) ? done : bytes.size();
        }
        done += static_cast<std::size_t>(sent);
    }
    return done;
}

bool Tcp::read(std::string& bytes) {
    std::array<char, chunk_bytes> chunk;
    const auto size = recv(static_cast<Handle>(socket_), chunk.data(), static_cast<Length>(chunk.size()), 0);
    if (size > 0) {
        bytes.append(chunk.data(), static_cast<std::size_t>(size));
        return true;
    }
    const int error = last_error();
    if (size == 0 || !means_later(error)) {
        failure_ = size == 0 ? "the server hung up" : describe(error);
        close();
    }
    return false;
}

void Tcp::wait(double wait_s, bool writing) const {
    const auto wait_ms = static_cast<int>(std::ceil(1000 * std::clamp(wait_s, 0.0, 1.0)));
    if (state_ == State::connected) {
        ready(static_cast<Handle>(socket_), writing ? POLLIN | POLLOUT : POLLIN, wait_ms);
    } else {
        std::this_thread::sleep_for(std::chrono::milliseconds(std::min(wait_ms, 1)));
    }
}

void Tcp::close() {
    if (socket_ != -1) {
        close_socket(static_cast<Handle>(std::exchange(socket_, -1)));
    }
    state_ = State::closed;
}

Tcp::Lookup Tcp::look_up(const std::string& host, const std::string& port, int flags) {
    addrinfo hints{};
    hints.ai_socktype = SOCK_STREAM;
    hints.ai_flags = flags;
    addrinfo* first = nullptr;
    if (const int error = getaddrinfo(host.c_str(), port.c_str(), &hints, &first)) {
        return {{}, lookup_error(error)};
    }
    const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(first, freeaddrinfo);
    Lookup lookup;
    for (const auto* each = first; each != nullptr; each = each->ai_next) {
        const auto* address = reinterpret_cast<const char*>(each->ai_addr);
        lookup.endpoints.push_back({each->ai_family, {address, address + each->ai_addrlen}});
    }
    return lookup;
}

void Tcp::take(Lookup lookup) {
    untried_ = std::move(lookup.endpoints);
    failure_ = std::move(lookup.failure);
    connect_to_next();
}

void Tcp::connect_to_next() {
    close();
    while (!untried_.empty()) {
        const auto endpoint = std::move(untried_.front());
        untried_.erase(untried_.begin());
        const Handle handle = socket(endpoint.family, SOCK_STREAM, 0);
        socket_ = static_cast<std::intptr_t>(handle);
        if (socket_ != -1 && detach(handle)) {
            switch_on(handle, IPPROTO_TCP, TCP_NODELAY);
#ifdef SO_NOSIGPIPE
            switch_on(handle, SOL_SOCKET, SO_NOSIGPIPE);
#endif
            const auto* address = reinterpret_cast<const sockaddr*>(endpoint.address.data());
            if (connect(handle, address, static_cast<socklen_t>(endpoint.address.size())) == 0 ||
                means_later(last_error())) {
                state_ = State::connecting;
                return;
            }
        }
        failure_ = describe(last_error());
        close();
    }
}

}  // namespace sparring_c

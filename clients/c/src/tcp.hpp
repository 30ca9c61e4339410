// A TCP connection that never blocks and raises no signal, over POSIX or Winsock.
#pragma once

#include <cstddef>
#include <cstdint>
#include <future>
#include <string>
#include <string_view>
#include <vector>

namespace sparring_c {

class Tcp {
public:
    enum class State : std::uint8_t { closed, resolving, connecting, connected };

    Tcp(std::string host, std::string port);
    Tcp(const Tcp&) = delete;
    Tcp& operator=(const Tcp&) = delete;
    ~Tcp();

    State state() const { return state_; }
    // Why it closed by itself.
    const std::string& failure() const { return failure_; }

    void open();
    // Gets as far with connecting as it can at once.
    void advance();
    // How many of the bytes are done with.
    std::size_t write(std::string_view bytes) const;
    // Appends some of what has come, and says whether anything had.
    bool read(std::string& bytes);
    // Until there may be something to do.
    void wait(double wait_s, bool writing) const;
    void close();

private:
    struct Endpoint {
        int family;
        std::vector<char> address;
    };
    struct Lookup {
        std::vector<Endpoint> endpoints;
        std::string failure;
    };

    static Lookup look_up(const std::string& host, const std::string& port, int flags);
    void take(Lookup lookup);
    void connect_to_next();

    std::string host_, port_, failure_;
    State state_ = State::closed;
    std::intptr_t socket_ = -1;
    std::vector<Endpoint> untried_;
    std::future<Lookup> lookup_;  // it outlives `close`, since dropping it waits for its thread
};

}  // namespace sparring_c

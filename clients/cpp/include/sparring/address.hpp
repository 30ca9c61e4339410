// The parts of a ws:// address, for a transport that makes its own connection.
#pragma once

#include <optional>
#include <string>

namespace sparring::detail {

struct Address {
    std::string authority, host, port, path;
};

// Nothing if it lacks the scheme or a path. The host and port are not checked.
inline std::optional<Address> split_url(const std::string& url) {
    const std::string scheme = "ws://";
    const auto slash = url.find('/', scheme.size());
    if (url.rfind(scheme, 0) != 0 || slash == std::string::npos) {
        return std::nullopt;
    }
    const auto authority = url.substr(scheme.size(), slash - scheme.size());
    const auto colon = authority.find_last_of(":]");
    const bool has_port = colon != std::string::npos && authority[colon] == ':';
    auto host = has_port ? authority.substr(0, colon) : authority;
    if (host.size() > 2 && host.front() == '[' && host.back() == ']') {
        host = host.substr(1, host.size() - 2);
    }
    return Address{authority, host, has_port ? authority.substr(colon + 1) : "80", url.substr(slash)};
}

}  // namespace sparring::detail

// `make fuzz`. An input is two bytes of settings, then messages, each after a byte of flags and two of length.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "match.hpp"
#include "msgpack.hpp"

namespace {

void check_reply(std::string_view reply, const sparring::Actions& actions) {
    sparring::msgpack::take_value(reply);
    const bool views_valid = std::all_of(actions.views.begin(), actions.views.end(), [](sparring::Angles view) {
        return std::abs(view.yaw) <= 180 && std::abs(view.pitch) < 89;
    });
    if (!reply.empty() || !views_valid) {
        std::abort();
    }
}

// Returns whether the message was accepted. It is a copy of its own, so that a read past its end is seen.
bool offer(sparring::TestMatch& match, const std::vector<char>& copy) {
    const std::string_view message(copy.data(), copy.size());
    sparring::is_tick(message);
    try {
        match.take(message);
        return true;
    } catch (const std::runtime_error&) {
        return false;
    }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    if (size < 2) {
        return 0;
    }
    sparring::TestMatch match(1.0 / (10 + 3 * data[0]), data[1] % (sparring::kMaxPlanTicks + 1));
    for (std::size_t at = 2; at + 3 <= size;) {
        const unsigned flags = data[at];
        const std::size_t length = std::min<std::size_t>(256U * data[at + 1] + data[at + 2], size - at - 3);
        if (offer(match, {data + at + 3, data + at + 3 + length}) && (flags & 1U) == 0) {
            check_reply(match.reply((flags & 2U) != 0), match.actions());
        }
        at += 3 + length;
    }
    return 0;
}

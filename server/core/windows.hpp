// The rolling KV windows of all of a model's slots.
//
// Row 0 of a window is the identity token, and then comes a ring of frames. A bias by age gives the ring its order, so
// nothing is ever shifted. A format 1 graph leaves the new frame in scratch rows after the ring. A format 2 graph
// writes it into the ring itself, and keeps the keys transposed, as an integer matrix product wants them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "style.hpp"

namespace sparring {

struct WindowShape {
    int format = 1;
    std::size_t buffers = 0;  // each layer's keys, then its values
    std::size_t heads = 0;
    std::size_t rows = 0;
    std::size_t head_size = 0;
    std::size_t item_bytes = 0;
    std::size_t tokens_per_frame = 0;
};

// One slot's share of one buffer.
inline std::size_t window_bytes(const WindowShape& shape) {
    return shape.heads * shape.rows * shape.head_size * shape.item_bytes;
}

// An array of (buffers, places, heads, rows, head_size) that somebody else owns.
struct Cache {
    std::byte* data = nullptr;
    std::size_t places = 0;
};

struct Window {
    std::size_t place = 0;  // in the cache
    std::int64_t identity = 0;
    StyleVector style{};
    std::int64_t phase = 0;     // the age pattern: one for each frame while the ring fills, then for each position
    std::uint64_t company = 0;  // a hash of the slots in its last call
    int calls_in_company = 0;   // how many running have had just those
    bool settled = false;       // whether that call found their windows side by side
};

struct Windows {
    WindowShape shape;
    Cache cache;
    const std::byte* identity_rows = nullptr;  // (buffers, identities, heads, head_size)
    std::size_t identities = 0;
    std::vector<Window> by_slot;
    std::vector<std::size_t> slot_at;  // each place's
};

Windows make_windows(const WindowShape& shape, Cache cache, const std::byte* identity_rows, std::size_t identities);

void set_identity(Windows& windows, std::size_t slot, std::size_t identity, const StyleVector& style);

// Forget the past. Masking it is not enough, because a masked NaN still poisons attention.
void clear(Windows& windows, std::size_t slot);

// Exchange the slot's window with whichever lies at this place.
void move_window(Windows& windows, std::size_t slot, std::size_t place);

void copy_window(const Windows& windows, std::size_t slot, Cache to, std::size_t place);

// Keep the frame that the graph has added to a copy of the slot's window, or to the window itself.
void append_frame(Windows& windows, std::size_t slot, Cache stepped, std::size_t place);

}  // namespace sparring

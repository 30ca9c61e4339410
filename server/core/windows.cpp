#include "windows.hpp"

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <utility>

namespace sparring {
namespace {

std::byte* window_at(const WindowShape& shape, Cache cache, std::size_t buffer, std::size_t place) {
    return cache.data + (buffer * cache.places + place) * window_bytes(shape);
}

std::byte* own_window(const Windows& windows, std::size_t buffer, std::size_t slot) {
    return window_at(windows.shape, windows.cache, buffer, windows.by_slot[slot].place);
}

bool is_transposed(const WindowShape& shape, std::size_t buffer) { return shape.format == 2 && buffer % 2 == 0; }

struct Rows {
    std::size_t first = 0;
    std::size_t total = 0;  // in the array that they are part of
};

// Copy `count` rows of every head, from one array of (heads, rows, head_size) to another.
void copy_rows(const WindowShape& shape, bool transposed, std::size_t count, const std::byte* from, Rows from_rows,
               std::byte* to, Rows to_rows) {
    // Transposed, each channel of a head has its rows side by side, as each head otherwise has.
    const std::size_t lines = shape.heads * (transposed ? shape.head_size : 1);
    const std::size_t row_bytes = shape.item_bytes * (transposed ? 1 : shape.head_size);
    for (std::size_t line = 0; line < lines; ++line) {
        std::memcpy(to + (line * to_rows.total + to_rows.first) * row_bytes,
                    from + (line * from_rows.total + from_rows.first) * row_bytes, count * row_bytes);
    }
}

}  // namespace

Windows make_windows(const WindowShape& shape, Cache cache, const std::byte* identity_rows, std::size_t identities) {
    Windows windows{shape,
                    cache,
                    identity_rows,
                    identities,
                    std::vector<Window>(cache.places),
                    std::vector<std::size_t>(cache.places)};
    for (std::size_t slot = 0; slot < cache.places; ++slot) {
        windows.by_slot[slot].place = windows.slot_at[slot] = slot;
    }
    return windows;
}

void set_identity(Windows& windows, std::size_t slot, std::size_t identity, const StyleVector& style) {
    if (identity >= windows.identities) {
        throw std::out_of_range("the model has no such identity");
    }
    windows.by_slot.at(slot).identity = static_cast<std::int64_t>(identity);
    windows.by_slot[slot].style = style;
    const WindowShape& shape = windows.shape;
    const std::size_t token_bytes = window_bytes(shape) / shape.rows;
    for (std::size_t buffer = 0; buffer < shape.buffers; ++buffer) {
        const std::byte* token = windows.identity_rows + (buffer * windows.identities + identity) * token_bytes;
        std::byte* window = own_window(windows, buffer, slot);
        copy_rows(shape, is_transposed(shape, buffer), 1, token, {0, 1}, window, {0, shape.rows});
    }
}

void clear(Windows& windows, std::size_t slot) {
    Window& window = windows.by_slot.at(slot);
    window = {window.place, window.identity, window.style};
    for (std::size_t buffer = 0; buffer < windows.shape.buffers; ++buffer) {
        std::memset(own_window(windows, buffer, slot), 0, window_bytes(windows.shape));
    }
    set_identity(windows, slot, static_cast<std::size_t>(window.identity), window.style);
}

void move_window(Windows& windows, std::size_t slot, std::size_t place) {
    const std::size_t other = windows.slot_at[place];
    if (other == slot) {
        return;
    }
    for (std::size_t buffer = 0; buffer < windows.shape.buffers; ++buffer) {
        std::byte* own = own_window(windows, buffer, slot);
        std::swap_ranges(own, own + window_bytes(windows.shape), own_window(windows, buffer, other));
    }
    std::swap(windows.slot_at[place], windows.slot_at[windows.by_slot[slot].place]);
    std::swap(windows.by_slot[slot].place, windows.by_slot[other].place);
}

void copy_window(const Windows& windows, std::size_t slot, Cache to, std::size_t place) {
    const WindowShape& shape = windows.shape;
    for (std::size_t buffer = 0; buffer < shape.buffers; ++buffer) {
        std::memcpy(window_at(shape, to, buffer, place), own_window(windows, buffer, slot), window_bytes(shape));
    }
}

void append_frame(Windows& windows, std::size_t slot, Cache stepped, std::size_t place) {
    const WindowShape& shape = windows.shape;
    const std::size_t scratch_rows = shape.format == 1 ? shape.tokens_per_frame : 0;
    const std::size_t ring_frames = (shape.rows - 1 - scratch_rows) / shape.tokens_per_frame;
    const auto phase = static_cast<std::size_t>(windows.by_slot[slot].phase);
    const Rows in_ring{1 + phase % ring_frames * shape.tokens_per_frame, shape.rows};
    const Rows written = shape.format == 1 ? Rows{shape.rows - scratch_rows, shape.rows} : in_ring;
    if (shape.format == 1 || stepped.data != windows.cache.data) {
        for (std::size_t buffer = 0; buffer < shape.buffers; ++buffer) {
            copy_rows(shape, is_transposed(shape, buffer), shape.tokens_per_frame,
                      window_at(shape, stepped, buffer, place), written, own_window(windows, buffer, slot), in_ring);
        }
    }
    windows.by_slot[slot].phase = static_cast<std::int64_t>(phase + 1 < 2 * ring_frames ? phase + 1 : ring_frames);
}

}  // namespace sparring

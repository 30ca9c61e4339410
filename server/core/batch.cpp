#include "batch.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "noise.hpp"

namespace sparring {
namespace {

// Moving a window costs about as much as staging it twice, so after this many calls it is a small risk.
constexpr int kCallsBeforeMoving = 8;

void copy_row(const std::vector<float>& from, std::size_t from_row, std::vector<float>& to, std::size_t to_row,
              std::size_t width) {
    std::copy_n(from.data() + from_row * width, width, to.data() + to_row * width);
}

void sort_by_place(Batch& batch, const Windows& windows) {
    const auto place = [&](std::size_t frame) { return windows.by_slot[batch.slots[frame]].place; };
    batch.order.resize(batch.slots.size());
    std::iota(batch.order.begin(), batch.order.end(), std::size_t{0});
    std::sort(batch.order.begin(), batch.order.end(),
              [&](std::size_t a, std::size_t b) { return place(a) < place(b); });
}

std::size_t slot_in(const Call& call, const Batch& batch, std::size_t row) {
    return batch.slots.at(batch.order.at(call.first + row));
}

// Where the call's windows start, if they lie side by side.
std::optional<std::size_t> common_start(const Call& call, const Batch& batch, const Windows& windows) {
    const std::size_t start = windows.by_slot[slot_in(call, batch, 0)].place;
    for (std::size_t row = 1; row < call.count; ++row) {
        if (windows.by_slot[slot_in(call, batch, row)].place != start + row) {
            return std::nullopt;
        }
    }
    return start;
}

// Returns for how many calls running these very slots have been stepped together.
int note_company(const Call& call, const Batch& batch, Windows& windows) {
    std::uint64_t company = 0;
    for (std::size_t row = 0; row < call.count; ++row) {
        company += split_mix_64(slot_in(call, batch, row) + 1);
    }
    int calls = kCallsBeforeMoving;
    for (std::size_t row = 0; row < call.count; ++row) {
        Window& window = windows.by_slot[slot_in(call, batch, row)];
        window.calls_in_company =
            window.company == company ? std::min(window.calls_in_company + 1, kCallsBeforeMoving) : 1;
        window.company = company;
        window.settled = false;
        calls = std::min(calls, window.calls_in_company);
    }
    return calls;
}

// Move the call's windows to the lowest run of places where that would part no others, and return its start.
std::optional<std::size_t> bring_together(const Call& call, const Batch& batch, Windows& windows) {
    std::size_t start = 0;
    for (std::size_t place = 0; place < start + call.count; ++place) {
        if (place == windows.cache.places) {
            return std::nullopt;
        }
        if (windows.by_slot[windows.slot_at[place]].settled) {
            start = place + 1;
        }
    }
    for (std::size_t row = 0; row < call.count; ++row) {
        move_window(windows, slot_in(call, batch, row), start + row);
    }
    return start;
}

// Copying large windows to the stage adds a quarter to their step. Bots that keep stepping together are spared it.
std::optional<std::size_t> place_together(const Call& call, const Batch& batch, Windows& windows) {
    const int calls_together = note_company(call, batch, windows);
    std::optional<std::size_t> start = common_start(call, batch, windows);
    if (!start && calls_together == kCallsBeforeMoving) {
        start = bring_together(call, batch, windows);
    }
    for (std::size_t row = 0; row < call.count; ++row) {
        windows.by_slot[slot_in(call, batch, row)].settled = start && call.count > 1;
    }
    return start;
}

}  // namespace

Batch make_batch(std::size_t capacity, std::size_t feature_count, std::size_t output_width) {
    Batch batch;
    batch.feature_count = feature_count;
    batch.output_width = output_width;
    batch.slots.reserve(capacity);
    batch.order.reserve(capacity);
    batch.features.resize(capacity * feature_count);
    batch.intent.resize(capacity * kIntentWidth);
    batch.outputs.resize(capacity * output_width);
    return batch;
}

Call make_call(const Batch& batch, Cache stage, bool in_place) {
    Call call;
    call.stage = stage;
    call.in_place = in_place;
    call.features.resize(stage.places * batch.feature_count);
    call.intent.resize(stage.places * kIntentWidth);
    call.identity.resize(stage.places);
    call.style.resize(stage.places * kStyleWidth);
    call.phase.resize(stage.places);
    call.outputs.resize(stage.places * batch.output_width);
    return call;
}

void add_frame(Batch& batch, std::size_t slot, const double* features, const double* intent) {
    const std::size_t frame = batch.slots.size();
    const std::size_t capacity = batch.intent.size() / kIntentWidth;
    if (slot >= capacity || frame == capacity) {
        throw std::out_of_range("a batch has at most one frame for each slot");
    }
    const auto narrow = [](double value) { return static_cast<float>(value); };
    std::transform(features, features + batch.feature_count, batch.features.data() + frame * batch.feature_count,
                   narrow);
    std::transform(intent, intent + kIntentWidth, batch.intent.data() + frame * kIntentWidth, narrow);
    batch.slots.push_back(slot);
}

void choose_frames(Call& call, Batch& batch, Windows& windows, std::size_t first, std::size_t count) {
    if (count == 0 || count > call.stage.places || first > batch.slots.size() || count > batch.slots.size() - first) {
        throw std::out_of_range("the batch or the call has no such frames");
    }
    if (first == 0 || batch.order.size() != batch.slots.size()) {
        sort_by_place(batch, windows);
    }
    call.first = first;
    call.count = count;
    call.first_place = call.in_place ? place_together(call, batch, windows) : std::nullopt;
}

void load_call(Call& call, const Batch& batch, const Windows& windows) {
    for (std::size_t row = 0; row < call.count; ++row) {
        const std::size_t slot = slot_in(call, batch, row);
        const std::size_t frame = batch.order[call.first + row];
        copy_row(batch.features, frame, call.features, row, batch.feature_count);
        copy_row(batch.intent, frame, call.intent, row, kIntentWidth);
        call.identity[row] = windows.by_slot[slot].identity;
        std::copy_n(windows.by_slot[slot].style.begin(), kStyleWidth, call.style.data() + row * kStyleWidth);
        call.phase[row] = windows.by_slot[slot].phase;
        if (!call.first_place) {
            copy_window(windows, slot, call.stage, row);
        }
    }
}

void store_call(Call& call, Batch& batch, Windows& windows) {
    for (std::size_t row = 0; row < call.count; ++row) {
        const std::size_t slot = slot_in(call, batch, row);
        copy_row(call.outputs, row, batch.outputs, batch.order[call.first + row], batch.output_width);
        append_frame(windows, slot, call.first_place ? windows.cache : call.stage, call.first_place.value_or(0) + row);
    }
    call.count = 0;
}

}  // namespace sparring

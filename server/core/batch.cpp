#include "batch.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace sparring {
namespace {

void copy_row(const std::vector<float>& from, std::size_t from_row, std::vector<float>& to, std::size_t to_row,
              std::size_t width) {
    std::copy_n(from.data() + from_row * width, width, to.data() + to_row * width);
}

void sort_by_slot(Batch& batch) {
    batch.order.resize(batch.slots.size());
    std::iota(batch.order.begin(), batch.order.end(), std::size_t{0});
    std::sort(batch.order.begin(), batch.order.end(),
              [&](std::size_t a, std::size_t b) { return batch.slots[a] < batch.slots[b]; });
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
    call.features.resize(stage.slots * batch.feature_count);
    call.intent.resize(stage.slots * kIntentWidth);
    call.identity.resize(stage.slots);
    call.phase.resize(stage.slots);
    call.outputs.resize(stage.slots * batch.output_width);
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

void load_call(Call& call, Batch& batch, const Windows& windows, std::size_t first, std::size_t count) {
    if (count == 0 || count > call.stage.slots || first > batch.slots.size() || count > batch.slots.size() - first) {
        throw std::out_of_range("the batch or the call has no such frames");
    }
    if (first == 0 || batch.order.size() != batch.slots.size()) {
        sort_by_slot(batch);
    }
    const std::size_t lowest = batch.slots[batch.order[first]];
    const std::size_t highest = batch.slots[batch.order[first + count - 1]];
    call.first = first;
    call.count = count;
    call.first_slot = call.in_place && highest - lowest == count - 1 ? std::optional{lowest} : std::nullopt;
    for (std::size_t place = 0; place < count; ++place) {
        const std::size_t frame = batch.order[first + place];
        const std::size_t slot = batch.slots[frame];
        copy_row(batch.features, frame, call.features, place, batch.feature_count);
        copy_row(batch.intent, frame, call.intent, place, kIntentWidth);
        call.identity[place] = windows.identity[slot];
        call.phase[place] = windows.phase[slot];
        if (!call.first_slot) {
            copy_window(windows, slot, call.stage, place);
        }
    }
}

void store_call(Call& call, Batch& batch, Windows& windows) {
    for (std::size_t place = 0; place < call.count; ++place) {
        const std::size_t frame = batch.order.at(call.first + place);
        const std::size_t slot = batch.slots.at(frame);
        copy_row(call.outputs, place, batch.outputs, frame, batch.output_width);
        if (call.first_slot) {
            append_frame(windows, slot, windows.cache, slot);
        } else {
            append_frame(windows, slot, call.stage, place);
        }
    }
    call.count = 0;
}

}  // namespace sparring

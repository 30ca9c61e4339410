// The frames that wait for the model, and the buffers through which an ONNX call takes some of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "windows.hpp"

namespace sparring {

constexpr std::size_t kIntentWidth = 2;

// Each vector has room for every slot. A call is bound to the first rows of the buffers, so they never move.
struct Batch {
    std::size_t feature_count = 0;
    std::size_t output_width = 0;
    std::vector<std::size_t> slots;  // one for each frame
    std::vector<float> features;
    std::vector<float> intent;
    std::vector<float> outputs;
    std::vector<std::size_t> order;  // the frames, by their windows' places
};

struct Call {
    Cache stage;            // for copies of the windows; its places are the most bots in a call
    bool in_place = false;  // whether neighbouring windows are stepped where they lie
    std::vector<float> features;
    std::vector<float> intent;
    std::vector<std::int64_t> identity;
    std::vector<float> style;
    std::vector<std::int64_t> phase;
    std::vector<float> outputs;
    std::size_t first = 0;  // the part of the batch's order that is loaded
    std::size_t count = 0;
    std::optional<std::size_t> first_place;  // of its windows, unless they are on the stage
};

Batch make_batch(std::size_t capacity, std::size_t feature_count, std::size_t output_width);
Call make_call(const Batch& batch, Cache stage, bool in_place);

// Add a frame, of which the batch takes its first `feature_count` features.
void add_frame(Batch& batch, std::size_t slot, const double* features, const double* intent);

// Choose the call's frames: `count` of them, from the `first` in the batch's order. This may move any slot's window.
void choose_frames(Call& call, Batch& batch, Windows& windows, std::size_t first, std::size_t count);

// Fill the call's inputs. This touches only its own slots.
void load_call(Call& call, const Batch& batch, const Windows& windows);

// After the graph has run: keep its outputs and each window's new frame.
void store_call(Call& call, Batch& batch, Windows& windows);

}  // namespace sparring

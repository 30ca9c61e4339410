#include "columns.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>
#include <sstream>

namespace sparring {
namespace {

double value_of(const State& state, const Column& column, std::size_t axis) {
    double value = 0;
    std::memcpy(&value, reinterpret_cast<const char*>(&state) + column.offset + axis * sizeof value, sizeof value);
    return value;
}

bool is_valid(const Column& column, double value) {
    const bool whole = column.kind == Kind::kInteger || column.kind == Kind::kBoolean;
    return value >= column.low && value <= column.high && (!whole || value == static_cast<std::int32_t>(value));
}

bool is_about_target(const Column& column) {
    return column.offset == offsetof(State, target) || column.offset == offsetof(State, target_velocity) ||
           column.offset == offsetof(State, target_height);
}

void check_ids(Tick& tick) {
    tick.index.clear();
    for (Row& row : tick.rows) {
        if (!is_valid(kColumns[kIdColumn], row.state.id)) {
            std::ostringstream value;
            value.precision(15);
            value << row.state.id;
            refuse("id", value.str() + " is not a whole number from 0 to 2147483647");
        }
        row.id = static_cast<std::int32_t>(row.state.id);
        tick.index.emplace_back(row.id, 0);
    }
    std::sort(tick.index.begin(), tick.index.end());
    const auto repeated = std::adjacent_find(tick.index.begin(), tick.index.end());
    if (repeated != tick.index.end()) {
        refuse("id", std::to_string(repeated->first) + " appears more than once");
    }
}

std::optional<Fault> first_fault(const Row& row, const Sent& sent) {
    for (std::size_t number = 0; number < kColumns.size(); ++number) {
        const Column& column = kColumns[number];
        if (!sent[number] || (row.state.target_id == kNobody && is_about_target(column))) {
            continue;
        }
        for (std::size_t axis = 0; axis < width(column); ++axis) {
            if (const double value = value_of(row.state, column, axis); !is_valid(column, value)) {
                return Fault{row.id, number, value};
            }
        }
    }
    return std::nullopt;
}

}  // namespace

void refuse(std::string_view field, const std::string& reason) { throw BadMessage(std::string(field) + ": " + reason); }

void check_required(const Sent& sent) {
    std::string missing;
    for (std::size_t number = 0; number < kColumns.size(); ++number) {
        if (kColumns[number].need == Need::kRequired && !sent[number]) {
            missing.append(missing.empty() ? "" : ", ").append(kColumns[number].name);
        }
    }
    if (!missing.empty()) {
        refuse("missing columns", missing);
    }
}

void start_rows(Tick& tick, std::size_t count) {
    Cells<State> unsent;
    unsent.fill(kUnsent);
    tick.rows.assign(count, Row{0, 0, bit_cast<State>(unsent)});
    tick.people.clear();
    tick.faults.clear();
    tick.skipped = 0;
    tick.begun = 0;
}

void set_value(State& state, const Column& column, std::size_t axis, double value) {
    std::memcpy(reinterpret_cast<char*>(&state) + column.offset + axis * sizeof value, &value, sizeof value);
}

void finish_rows(Tick& tick, const Sent& sent, const Convention& convention) {
    check_ids(tick);
    std::size_t kept = 0;
    for (Row& row : tick.rows) {
        if (const auto fault = first_fault(row, sent)) {
            tick.faults.push_back(*fault);
            continue;
        }
        if (row.state.target_id == kNobody) {
            row.state.target = {};
            row.state.target_velocity = {kUnsent, kUnsent, kUnsent};
            row.state.target_height = kUnsent;
        }
        tick.rows[kept++] = {row.id, 0, to_canonical(convention, row.state)};
    }
    tick.rows.resize(kept);
}

}  // namespace sparring

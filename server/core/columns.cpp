#include "columns.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>

#include "values.hpp"

namespace sparring {
namespace {

bool is_about_target(const Column& column) {
    return column.offset == offsetof(Readings, target) || column.offset == offsetof(Readings, target_velocity) ||
           column.offset == offsetof(Readings, target_height);
}

void check_ids(Tick& tick) {
    tick.index.clear();
    for (const Row& row : tick.rows) {
        tick.index.emplace_back(row.id, 0);
    }
    std::sort(tick.index.begin(), tick.index.end());
    const auto repeated = std::adjacent_find(tick.index.begin(), tick.index.end());
    if (repeated != tick.index.end()) {
        refuse("id", std::to_string(repeated->first) + " appears more than once");
    }
}

std::optional<Fault> first_fault(const Row& row, const Sent& sent) {
    if (row.bad_id) {
        return row.bad_id;
    }
    const Readings& readings = row.state;
    for (std::size_t number = 0; number < kColumns.size(); ++number) {
        const Column& column = kColumns[number];
        if (!sent[number] || column.kind == Kind::kId ||
            (row.state.target_id == kNoTarget && is_about_target(column))) {
            continue;
        }
        if (const auto value = invalid_value(&readings, column)) {
            return Fault{row.id, &column, *value};
        }
    }
    if (const auto value = row.senses.walls ? invalid_value(row.senses.walls->data(), kWallsColumn) : std::nullopt) {
        return Fault{row.id, &kWallsColumn, *value};
    }
    return std::nullopt;
}

bool names_target(const Column& column) {
    return &column == &kColumns[kTargetIdColumn] || column.offset == offsetof(Readings, target) ||
           column.offset == offsetof(Readings, visible);
}

bool is_valid(const Column& column, double value) {
    const bool whole = column.kind == Kind::kInteger || column.kind == Kind::kBoolean;
    return value >= column.low && value <= column.high && (!whole || value == static_cast<std::int32_t>(value));
}

}  // namespace

std::optional<double> invalid_value(const void* cells, const Column& column) {
    for (std::size_t axis = 0; axis < width(column); ++axis) {
        double value = 0;
        std::memcpy(&value, static_cast<const char*>(cells) + column.offset + axis * sizeof value, sizeof value);
        if (!is_valid(column, value)) {
            return value;
        }
    }
    return std::nullopt;
}

void refuse(std::string_view field, const std::string& reason) { throw BadMessage(std::string(field) + ": " + reason); }

void check_required(const Sent& sent, bool describes_world) {
    bool needs_target = !describes_world;
    for (std::size_t number = 0; number < kColumns.size(); ++number) {
        needs_target = needs_target || (sent[number] && names_target(kColumns[number]));
    }
    std::string missing;
    for (std::size_t number = 0; number < kColumns.size(); ++number) {
        const Column& column = kColumns[number];
        if (column.need == Need::kRequired && !sent[number] && (needs_target || !names_target(column))) {
            missing.append(missing.empty() ? "" : ", ").append(column.name);
        }
    }
    if (!missing.empty()) {
        refuse("missing columns", missing);
    }
}

void start_rows(Tick& tick, std::size_t count) {
    Cells<Readings> unsent;
    unsent.fill(kUnsent);
    Row row;
    row.state = {bit_cast<Readings>(unsent), kNoTarget, std::nullopt};
    row.state.visible = 0;
    tick.rows.assign(count, row);
    tick.people.clear();
    tick.faults.clear();
    tick.skipped = 0;
    tick.begun = 0;
}

void finish_rows(Tick& tick, const Sent& sent, const Convention& convention) {
    check_ids(tick);
    std::size_t kept = 0;
    for (Row& row : tick.rows) {
        if (const auto fault = first_fault(row, sent)) {
            tick.faults.push_back(*fault);
            continue;
        }
        if (row.state.target_id == kNoTarget) {
            row.state.target = {};
            row.state.target_velocity = {kUnsent, kUnsent, kUnsent};
            row.state.target_height = kUnsent;
        }
        make_canonical(convention, row.state);
        if (row.senses.walls) {
            for (double& distance : *row.senses.walls) {
                distance *= convention.metres;
            }
        }
        tick.rows[kept++] = row;
    }
    tick.rows.resize(kept);
}

}  // namespace sparring

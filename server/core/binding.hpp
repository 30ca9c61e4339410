// What the binding files share: arrays in and out.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "state.hpp"

namespace nb = nanobind;
using namespace nb::literals;

namespace sparring {

template <class Item, nb::ssize_t... Shape>
using Given = nb::ndarray<const Item, nb::shape<Shape...>, nb::c_contig, nb::device::cpu>;
template <class Struct>
using Table = Given<double, -1, std::tuple_size_v<Cells<Struct>>>;
using Slots = Given<std::int64_t, -1>;
using Storage = nb::ndarray<nb::ndim<5>, nb::c_contig, nb::device::cpu>;

inline void require(bool condition, const char* rule) {
    if (!condition) {
        throw nb::value_error(rule);
    }
}

template <class Struct, class Array>
Struct row_of(const Array& table, std::size_t row) {
    Cells<Struct> cells;
    std::copy_n(table.data() + row * cells.size(), cells.size(), cells.begin());
    return bit_cast<Struct>(cells);
}

template <class Struct, class Array>
std::vector<Struct> rows_of(const Array& table) {
    std::vector<Struct> rows(table.size() / std::tuple_size_v<Cells<Struct>>);
    for (std::size_t row = 0; row < rows.size(); ++row) {
        rows[row] = row_of<Struct>(table, row);
    }
    return rows;
}

// A row of Python's state table. Its ids are the nearest doubles, so a match never reads one back from it.
struct StateRow {
    double id = 0;
    double target_id = 0;
    Readings readings;
    double hurt_by = 0;
};

inline Id id_in_cell(double cell) { return std::abs(cell) < 0x1p63 ? static_cast<Id>(cell) : kNobody; }

inline State state_in(const StateRow& row) {
    return {row.readings, {id_in_cell(row.target_id)}, id_in_cell(row.hurt_by)};
}

template <class Item>
nb::object copy_out(const void* data, std::initializer_list<std::size_t> shape) {
    static const Item kNothing{};
    auto* items = const_cast<Item*>(data == nullptr ? &kNothing : static_cast<const Item*>(data));
    return nb::ndarray<nb::numpy, Item>(items, shape).cast(nb::rv_policy::copy);
}

template <class Struct>
nb::object table_of(const std::vector<Struct>& rows) {
    return copy_out<double>(rows.data(), {rows.size(), std::tuple_size_v<Cells<Struct>>});
}

// For a vector that never moves. The property that returns it keeps its owner alive.
template <class Item>
nb::ndarray<nb::numpy, Item> view_of(std::vector<Item>& items, std::size_t width) {
    return {items.data(), {width == 0 ? 0 : items.size() / width, width}};
}

template <double (*Function)(double)>
nb::object for_each(const Given<double, -1>& values) {
    std::vector<double> results(values.size());
    std::transform(values.data(), values.data() + values.size(), results.begin(), Function);
    return copy_out<double>(results.data(), {results.size()});
}

inline std::string_view text_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

void bind_ground(const nb::module_& core);
void bind_navigation(const nb::module_& core);
void bind_presses(nb::module_& core);
void bind_walking(nb::module_& core);

}  // namespace sparring

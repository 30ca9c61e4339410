// Plays the messages in the files that it is given, and prints how often all but the first two allocated.
#include <cstdlib>
#include <exception>
#include <fstream>
#include <iostream>
#include <iterator>
#include <new>

#include "match.hpp"

namespace {
std::size_t allocations = 0;
}

void* operator new(std::size_t size) {
    ++allocations;
    return std::malloc(size);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }

int main(int count, char** paths) try {  // NOLINT(misc-const-correctness): main's signature is fixed
    sparring::TestMatch match(1.0 / 64, 4);
    std::size_t in_ticks = 0;
    for (int number = 1; number < count; ++number) {
        std::ifstream file(paths[number], std::ios::binary);
        const std::string message(std::istreambuf_iterator<char>(file), {});
        const std::size_t before = allocations;
        match.take(message);
        if (number % 3 != 0) {
            match.reply(number % 2 == 0);
        }
        in_ticks += number > 2 ? allocations - before : 0;  // the first size the replies' buffer and the ticks' actors
    }
    std::cout << in_ticks << " of " << allocations << '\n';
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}

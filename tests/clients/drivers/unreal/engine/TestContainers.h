#pragma once

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

template <class T>
class TArray {
public:
    void Add(const T& Item) { Items.push_back(Item); }
    void AddUnique(const T& Item) {
        if (!Contains(Item)) {
            Add(Item);
        }
    }
    bool Contains(const T& Item) const { return std::ranges::find(Items, Item) != Items.end(); }
    template <class Predicate>
    void RemoveAll(const Predicate& Matches) {
        std::erase_if(Items, Matches);
    }
    int32 Remove(const T& Item) { return static_cast<int32>(std::erase(Items, Item)); }
    void Reset() { Items.clear(); }
    auto begin() const { return Items.begin(); }
    auto end() const { return Items.end(); }

private:
    std::vector<T> Items;
};

template <class Key, class Value>
class TMap {
public:
    void Add(const Key& Name, const Value& Item) {
        Remove(Name);
        Pairs.emplace_back(Name, Item);
    }
    void Remove(const Key& Name) {
        std::erase_if(Pairs, [&](const auto& Pair) { return Pair.first == Name; });
    }
    const Value* Find(const Key& Name) const {
        for (const auto& Pair : Pairs) {
            if (Pair.first == Name) {
                return &Pair.second;
            }
        }
        return nullptr;
    }

private:
    std::vector<std::pair<Key, Value>> Pairs;
};

template <class T>
struct TSharedRef {
    std::shared_ptr<T> TestPointer;
};

template <class T, class... Arguments>
TSharedRef<T> MakeShared(Arguments&&... Given) {
    return {std::make_shared<T>(std::forward<Arguments>(Given)...)};
}

template <class T>
class TSharedPtr {
public:
    TSharedPtr() = default;
    TSharedPtr(const TSharedRef<T>& Reference) : Pointer(Reference.TestPointer) {}
    T* Get() const { return Pointer.get(); }
    T* operator->() const {
        check(IsValid());
        return Get();
    }
    T& operator*() const { return *operator->(); }
    bool IsValid() const { return Pointer != nullptr; }
    explicit operator bool() const { return IsValid(); }
    void Reset() { Pointer.reset(); }

private:
    std::shared_ptr<T> Pointer;
};

template <class Enum>
class TEnumAsByte {
public:
    TEnumAsByte(Enum Given) : Value(Given) {}
    operator Enum() const { return Value; }

private:
    Enum Value;
};

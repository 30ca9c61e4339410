#pragma once

#include <functional>
#include <map>
#include <string_view>
#include <type_traits>
#include <vector>

#include "TestStrings.h"

#define UCLASS(...)
#define USTRUCT(...)
#define UENUM(...)
#define UPROPERTY(...)
#define UFUNCTION(...)
// Each stand-in that the plugin derives from declares `Super` as itself.
#define GENERATED_BODY()

template <class T>
inline char TestClassKey = 0;

// An object's memory outlasts its destruction, as it does until the engine collects garbage.
class UObject {
public:
    virtual ~UObject() = default;
    uint32 GetUniqueID() const { return Index; }
    FString GetName() const { return TestName; }

    FString TestName;
    bool bTestGarbage = false;
    std::map<const char*, void*> TestClasses;

protected:
    // Lets `Cast` find this class, with no RTTI.
    template <class T>
    void TestIsA(T* Self) {
        TestClasses[&TestClassKey<T>] = Self;
    }

private:
    static inline uint32 NextIndex = 50000;
    uint32 Index = NextIndex++;
};

inline bool IsValid(const UObject* Object) { return Object != nullptr && !Object->bTestGarbage; }

template <class To, class From>
auto Cast(From* Object) -> std::conditional_t<std::is_const_v<From>, const To*, To*> {
    if (Object == nullptr || !Object->TestClasses.contains(&TestClassKey<To>)) {
        return nullptr;
    }
    return static_cast<To*>(Object->TestClasses.at(&TestClassKey<To>));
}

template <class T>
T* GetMutableDefault() {
    static T Default;
    return &Default;
}

template <class T>
const T* GetDefault() {
    return GetMutableDefault<T>();
}

template <class T>
class TWeakObjectPtr {
public:
    TWeakObjectPtr() = default;
    TWeakObjectPtr(T* Given) : Pointer(Given), Object(Given) {}
    bool IsValid() const { return ::IsValid(Object); }
    bool IsExplicitlyNull() const { return Object == nullptr; }
    T* Get() const { return IsValid() ? Pointer : nullptr; }
    T* operator->() const {
        check(IsValid());
        return Pointer;
    }
    T& operator*() const { return *operator->(); }
    void Reset() { *this = {}; }
    bool operator==(const TWeakObjectPtr& Other) const { return Get() == Other.Get(); }

private:
    T* Pointer = nullptr;
    const UObject* Object = nullptr;
};

template <class... Parameters>
class TMulticastDelegate {
public:
    void AddLambda(std::function<void(Parameters...)> Call) { Handlers.push_back({nullptr, "", std::move(Call)}); }
    void Clear() { Handlers.clear(); }
    void Broadcast(Parameters... Values) const {
        const std::vector<FHandler> Bound = Handlers;
        for (const FHandler& Handler : Bound) {
            if (Handler.Object == nullptr || IsValid(Handler.Object)) {
                Handler.Call(Values...);
            }
        }
    }

    // The signature must match exactly, and binding twice is an error.
    template <class T>
    void TestAdd(T* Object, void (T::*Method)(Parameters...), std::string_view Name) {
        check(TestRemove(Object, Name) == 0);
        Handlers.push_back({Object, Name, std::bind_front(Method, Object)});
    }
    std::size_t TestRemove(const UObject* Object, std::string_view Name) {
        return std::erase_if(Handlers,
                             [&](const FHandler& Each) { return Each.Object == Object && Each.Name == Name; });
    }

private:
    struct FHandler {
        const UObject* Object;
        std::string_view Name;
        std::function<void(Parameters...)> Call;
    };
    std::vector<FHandler> Handlers;
};

#define AddDynamic(Object, Method) TestAdd(Object, Method, #Method)
#define RemoveDynamic(Object, Method) TestRemove(Object, #Method)
#define DECLARE_DYNAMIC_MULTICAST_DELEGATE(Name) using Name = TMulticastDelegate<>
#define DECLARE_DYNAMIC_MULTICAST_DELEGATE_OneParam(Name, A, NameA) using Name = TMulticastDelegate<A>
#define DECLARE_DYNAMIC_MULTICAST_DELEGATE_TwoParams(Name, A, NameA, B, NameB) using Name = TMulticastDelegate<A, B>
#define DECLARE_DYNAMIC_MULTICAST_DELEGATE_ThreeParams(Name, A, NameA, B, NameB, C, NameC) \
    using Name = TMulticastDelegate<A, B, C>

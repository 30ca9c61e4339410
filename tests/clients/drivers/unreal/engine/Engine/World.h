#pragma once

#include "CollisionQueryParams.h"
#include "Engine/EngineTypes.h"
#include "GameFramework/Actor.h"

class FConstControllerIterator {
public:
    explicit FConstControllerIterator(const std::vector<TWeakObjectPtr<AController>>& All) : Controllers(&All) {}
    explicit operator bool() const { return Index < Controllers->size(); }
    void operator++() { ++Index; }
    const TWeakObjectPtr<AController>* operator->() const { return &Controllers->at(Index); }

private:
    const std::vector<TWeakObjectPtr<AController>>* Controllers;
    std::size_t Index = 0;
};

class UWorld : public UObject {
public:
    ENetMode GetNetMode() const { return TestNetMode; }
    FConstControllerIterator GetControllerIterator() const { return FConstControllerIterator(TestControllers); }
    template <class T>
    T* GetSubsystem() const {
        return static_cast<T*>(TestSubsystem);
    }

    // Every actor with a size blocks the line, as a ball.
    bool LineTraceTestByChannel(const FVector& Start, const FVector& End, ECollisionChannel /*TraceChannel*/,
                                const FCollisionQueryParams& Params) const {
        for (int32 Step = 0; Step <= 200; ++Step) {
            const FVector Point = Start + (End - Start) * (Step / 200.0);
            for (const AActor* Actor : TestActors) {
                if (FVector::Dist(Point, Actor->TestLocation) < Actor->TestHalfHeight && IsValid(Actor) &&
                    !Params.TestIgnored.Contains(Actor)) {
                    return true;
                }
            }
        }
        return false;
    }

    ENetMode TestNetMode = NM_DedicatedServer;
    UObject* TestSubsystem = nullptr;
    std::vector<AActor*> TestActors;
    std::vector<TWeakObjectPtr<AController>> TestControllers;
};

#pragma once

#include "Engine/EngineTypes.h"

class UWorld;

struct TStatId {};
#define RETURN_QUICK_DECLARE_CYCLE_STAT(Name, Group) return TStatId()

class UTickableWorldSubsystem : public UObject {
public:
    UWorld* GetWorld() const { return TestWorld; }
    bool IsInitialized() const { return bInitialized; }
    virtual void Deinitialize() { bInitialized = false; }
    virtual void Tick(float /*DeltaTime*/) { check(bInitialized); }
    virtual TStatId GetStatId() const = 0;

    // Whether a world of this type gets the subsystem.
    bool TestInitialize(UWorld& World, EWorldType::Type WorldType) {
        TestWorld = &World;
        bInitialized = DoesSupportWorldType(WorldType);
        return bInitialized;
    }

protected:
    using Super = UTickableWorldSubsystem;
    virtual bool DoesSupportWorldType(const EWorldType::Type /*WorldType*/) const { return true; }

private:
    UWorld* TestWorld = nullptr;
    bool bInitialized = false;
};

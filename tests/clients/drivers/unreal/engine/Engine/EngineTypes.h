#pragma once

#include "CoreMinimal.h"

enum ECollisionChannel : uint8 { ECC_Visibility };
enum ENetMode : uint8 { NM_Standalone, NM_DedicatedServer, NM_ListenServer, NM_Client };
enum ELevelTick : uint8 { LEVELTICK_All };
enum ETickingGroup : uint8 { TG_PrePhysics, TG_DuringPhysics };

namespace EWorldType {
enum Type : uint8 { Game, Editor, PIE };
}

namespace EEndPlayReason {
enum Type : uint8 { Destroyed, EndPlayInEditor };
}

struct FTickFunction {
    bool bCanEverTick = false;
    ETickingGroup TickGroup = TG_DuringPhysics;

    // As in the engine, this does nothing unless both can tick.
    void TestRunAfter(FTickFunction& Earlier) {
        if (bCanEverTick && Earlier.bCanEverTick) {
            TestPrerequisites.push_back(&Earlier);
        }
    }

    std::vector<FTickFunction*> TestPrerequisites;
    std::function<void(float)> TestRun;
};

struct FActorComponentTickFunction : FTickFunction {};

#pragma once

#include "CoreMinimal.h"

class AActor;

struct FCollisionQueryParams {
    FCollisionQueryParams(const FName& /*TraceTag*/, bool /*bTraceComplex*/, const AActor* IgnoreActor) {
        AddIgnoredActor(IgnoreActor);
    }
    void AddIgnoredActor(const AActor* IgnoreActor) { TestIgnored.Add(IgnoreActor); }

    TArray<const AActor*> TestIgnored;
};

#define SCENE_QUERY_STAT(Name) FName(L"" #Name)

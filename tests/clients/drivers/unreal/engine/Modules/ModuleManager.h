#pragma once

#include "CoreMinimal.h"

class IModuleInterface {
public:
    virtual ~IModuleInterface() = default;
    virtual void StartupModule() {}
};

struct FModuleManager {
    template <class T>
    static T& LoadModuleChecked(const FName& /*ModuleName*/) {
        return *GetMutableDefault<T>();
    }
};

IModuleInterface* InitializeSparringModule();
#define IMPLEMENT_MODULE(Class, Name) \
    IModuleInterface* Initialize##Name##Module() { return GetMutableDefault<Class>(); }

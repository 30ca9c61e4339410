#pragma once

#include "CoreMinimal.h"

struct FPlatformMisc {
    static FString GetEnvironmentVariable(const TCHAR* VariableName) {
        const char* Value = std::getenv(TCHAR_TO_UTF8(VariableName));
        return UTF8_TO_TCHAR(Value != nullptr ? Value : "");
    }
};

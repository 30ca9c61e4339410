#pragma once

#include "CoreMinimal.h"

class FConfigCacheIni {
public:
    bool GetDouble(const TCHAR* Section, const TCHAR* Key, double& Value, const FString& /*Filename*/) {
        const auto Found = TestValues.find(TestNarrow(Section) + ":" + TestNarrow(Key));
        if (Found != TestValues.end()) {
            Value = Found->second;
        }
        return Found != TestValues.end();
    }

    std::map<std::string, double> TestValues;  // by "Section:Key"
};

inline FConfigCacheIni* const GConfig = GetMutableDefault<FConfigCacheIni>();
inline const FString GEngineIni;

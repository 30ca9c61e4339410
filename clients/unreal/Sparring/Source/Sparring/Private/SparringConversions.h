// The engine's values as the C++ client takes them.
#pragma once

#include "CoreMinimal.h"
#include "SparringSdk.h"

struct FSparringControls;
class USparringSettings;

namespace SparringConversions {

std::string ToSdk(const FString& Text);
sparring::Vector ToSdk(const FVector& Point);
sparring::Options ToSdk(const USparringSettings& Settings);
sparring::Controls ToSdk(const FSparringControls& Controls, int32 Team);

}  // namespace SparringConversions

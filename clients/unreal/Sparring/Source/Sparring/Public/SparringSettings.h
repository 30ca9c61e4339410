#pragma once

#include "CoreMinimal.h"
#include "Engine/DeveloperSettings.h"
#include "Engine/EngineTypes.h"

#include "SparringSettings.generated.h"

/** How the game reaches its Sparring server. A world reads these when its first bot begins play. */
UCLASS(Config = Game, DefaultConfig, meta = (DisplayName = "Sparring"))
class SPARRING_API USparringSettings : public UDeveloperSettings {
    GENERATED_BODY()

public:
    FName GetCategoryName() const override { return TEXT("Plugins"); }

    /** The environment variable SPARRING_URL overrides this. In an ini file, quote it: // starts a comment. */
    UPROPERTY(Config, EditAnywhere, Category = "Server")
    FString Url = TEXT("ws://127.0.0.1:8765/v1/play");

    /** Players get this with the game's config. For a secret, set SPARRING_TOKEN on the game server instead. */
    UPROPERTY(Config, EditAnywhere, Category = "Server")
    FString Token;

    /** Empty for the server's first. */
    UPROPERTY(Config, EditAnywhere, Category = "Server")
    FString Model;

    /** The most ticks sent in a second of game time. A slower game sends one each frame. */
    UPROPERTY(Config, EditAnywhere, Category = "Timing", meta = (ClampMin = "20", ClampMax = "128"))
    int32 TickRate = 60;

    /** How many ticks late a reply may be before its bots go back to the game's own AI. */
    UPROPERTY(Config, EditAnywhere, Category = "Timing", meta = (ClampMin = "1", ClampMax = "32"))
    int32 PlanTicks = 16;

    /** Whatever blocks this channel blocks a bot's sight. */
    UPROPERTY(Config, EditAnywhere, Category = "Perception")
    TEnumAsByte<ECollisionChannel> SightChannel = ECC_Visibility;
};

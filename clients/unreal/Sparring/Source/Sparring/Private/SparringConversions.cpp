#include "SparringConversions.h"

#include "HAL/PlatformMisc.h"
#include "SparringControls.h"
#include "SparringSettings.h"

// Numbers are clamped here, since the limits of the editor's fields do not bind a Blueprint or an ini file.
namespace SparringConversions {
namespace {

FString FromEnvironment(const TCHAR* Variable, const FString& Otherwise) {
    const FString Given = FPlatformMisc::GetEnvironmentVariable(Variable);
    return Given.IsEmpty() ? Otherwise : Given;
}

std::optional<std::string> UnlessEmpty(const FString& Text) {
    return Text.IsEmpty() ? std::nullopt : std::make_optional(ToSdk(Text));
}

std::optional<double> Fraction(double Value) {
    return Value < 0 ? std::nullopt : std::make_optional(FMath::Min(Value, 1.0));
}

double Milliseconds(double Seconds, double MostSeconds) { return 1000 * FMath::Clamp(Seconds, 0.0, MostSeconds); }

double Length(double Centimetres) { return FMath::Clamp(Centimetres, 0.0, 1e9); }

const char* TriggerName(ESparringTrigger Trigger) {
    switch (Trigger) {
        case ESparringTrigger::Tap:
            return "tap";
        case ESparringTrigger::Charge:
            return "charge";
        default:
            return "hold";
    }
}

std::optional<std::string> StanceName(ESparringStance Stance) {
    switch (Stance) {
        case ESparringStance::Push:
            return "push";
        case ESparringStance::Hold:
            return "hold";
        case ESparringStance::Retreat:
            return "retreat";
        default:
            return std::nullopt;
    }
}

sparring::WeaponOptions WeaponOptions(const FSparringWeapon& Weapon) {
    sparring::WeaponOptions Options;
    Options.trigger(TriggerName(Weapon.Trigger));
    Options.refire_ms(Milliseconds(Weapon.RefireSeconds, 60)).charge_ms(Milliseconds(Weapon.ChargeSeconds, 60));
    Options.splash_radius(Length(Weapon.SplashRadius));
    if (Weapon.ProjectileSpeed > 0) {
        Options.speed(Length(Weapon.ProjectileSpeed)).gravity(Length(Weapon.ProjectileGravity));
    }
    if (Weapon.Range > 0) {
        Options.range(Length(Weapon.Range));
    }
    return Options;
}

}  // namespace

std::string ToSdk(const FString& Text) { return TCHAR_TO_UTF8(*Text); }

sparring::Vector ToSdk(const FVector& Point) { return {Point.X, Point.Y, Point.Z}; }

sparring::Options ToSdk(const USparringSettings& Settings) {
    sparring::Options Options;
    Options.engine = "unreal";
    Options.url = ToSdk(FromEnvironment(TEXT("SPARRING_URL"), Settings.Url));
    Options.token = UnlessEmpty(FromEnvironment(TEXT("SPARRING_TOKEN"), Settings.Token));
    Options.model = UnlessEmpty(Settings.Model);
    Options.tick_rate = FMath::Clamp(Settings.TickRate, 20, 128);
    Options.plan_ticks = FMath::Clamp(Settings.PlanTicks, 1, 32);
    return Options;
}

sparring::Controls ToSdk(const FSparringControls& Controls, int32 Team) {
    sparring::Controls Converted;
    Converted.skill(Fraction(Controls.Skill)).urgency(Fraction(Controls.Urgency));
    Converted.team(Team < 0 ? std::nullopt : std::make_optional(Team));
    Converted.weapon(WeaponOptions(Controls.Weapon)).hold_fire(Controls.bHoldFire);
    Converted.reaction_ms(Milliseconds(Controls.ReactionSeconds, 10));
    Converted.field_of_view_deg(FMath::Clamp(Controls.FieldOfView, 1.0F, 360.0F));
    Converted.stance(StanceName(Controls.Stance));
    if (!Controls.Identity.IsEmpty()) {
        Converted.identity(ToSdk(Controls.Identity));
    }
    // A null would clear the map that an order has set.
    if (!Controls.Map.IsEmpty()) {
        Converted.map(ToSdk(Controls.Map));
    }
    return Converted;
}

}  // namespace SparringConversions

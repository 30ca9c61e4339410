// A game that uses the plugin as its manual says. It reads the type of its world and then a command a line,
// and ends each answer with "done".
#include <iomanip>
#include <iostream>

#include "AIController.h"
#include "BrainComponent.h"
#include "GameFramework/Character.h"
#include "Level.h"
#include "Misc/ConfigCacheIni.h"
#include "SparringBotComponent.h"
#include "SparringSdk.h"
#include "SparringSettings.h"

namespace {

template <class T>
T Read() {
    T Value{};
    check(std::cin >> Value);
    return Value;
}

FString ReadText() { return UTF8_TO_TCHAR(Read<std::string>().c_str()); }
FVector ReadPoint() { return {Read<double>(), Read<double>(), Read<double>()}; }
std::string NameOf(const UObject* Object) { return Object != nullptr ? TestNarrow(*Object->GetName()) : "none"; }

FSparringWeapon ReadWeapon() {
    return {.Trigger = static_cast<ESparringTrigger>(Read<int32>()),
            .RefireSeconds = Read<float>(),
            .ChargeSeconds = Read<float>(),
            .ProjectileSpeed = Read<float>(),
            .ProjectileGravity = Read<float>(),
            .SplashRadius = Read<float>(),
            .Range = Read<float>()};
}

class AShooter : public ACharacter {
public:
    void Tick(float /*DeltaSeconds*/) override {
        View = GetControlRotation();
        if (Kick != 0) {
            GetController()->SetControlRotation(FRotator(View.Pitch + std::exchange(Kick, 0), View.Yaw, 0));
        }
    }

    FRotator View = FRotator::ZeroRotator;  // where a weapon would have pointed in its last tick
    double Kick = 0;
};

struct FPlayer {
    AAIController* Controller = nullptr;
    AShooter* Pawn = nullptr;
    USparringBotComponent* Bot = nullptr;
};

class FGame {
public:
    explicit FGame(EWorldType::Type WorldType) : Level(WorldType) {}

    void Obey(const std::string& Command) {
        if (!ChangeWorld(Command)) {
            const auto Name = Read<std::string>();
            FPlayer& Player = Players[Name];
            check(ChangeBody(Command, Name, Player) || ChangeBot(Command, Player));
        }
    }

private:
    bool ChangeWorld(const std::string& Command) {
        if (Command == "run") {
            const auto Frames = Read<int32>();
            const auto DeltaTime = Read<float>();
            for (int32 Frame = 0; Frame < Frames; ++Frame) {
                Level.Frame(DeltaTime);
            }
            Report();
        } else if (Command == "ini") {
            const auto Key = Read<std::string>();
            GConfig->TestValues[Key] = Read<double>();
        } else if (Command == "start") {
            InitializeSparringModule()->StartupModule();
        } else if (Command == "url") {
            GetMutableDefault<USparringSettings>()->Url = ReadText();
        } else if (Command == "model") {
            GetMutableDefault<USparringSettings>()->Model = ReadText();
        } else if (Command == "network_client") {
            Level.World.TestNetMode = NM_Client;
        } else if (Command == "block") {
            Level.Subsystem.GetClient()->block(1, Read<std::string>());
        } else if (Command == "bonus") {
            const FVector Place = ReadPoint();
            Level.Subsystem.GetClient()->place_item(3, "bonus", {Place.X, Place.Y, Place.Z});
        } else if (Command == "link_jump") {
            const FVector Start = ReadPoint();
            const FVector End = ReadPoint();
            Level.Subsystem.GetClient()->link(2, "jump", {Start.X, Start.Y, Start.Z}, {End.X, End.Y, End.Z},
                                              {.map = "tunnel"});
        } else if (Command == "wall") {
            Wall = Level.Spawn<AActor>("wall");
            Wall->TestLocation = ReadPoint();
            Wall->TestHalfHeight = 200;
        } else if (Command == "remove_wall") {
            Level.Destroy(Wall);
        } else if (Command == "deinitialize") {
            Level.Subsystem.Deinitialize();
        } else if (Command == "end_play") {
            for (AActor* Actor : Level.World.TestActors) {
                Level.Destroy(Actor, EEndPlayReason::EndPlayInEditor);
            }
        } else {
            return false;
        }
        return true;
    }

    bool ChangeBody(const std::string& Command, const std::string& Name, FPlayer& Player) {
        if (Command == "pawn") {
            GivePawn(Name, Player, ReadPoint());
        } else if (Command == "bot") {
            AddBot(Name, Player);
        } else if (Command == "bot_on_pawn") {
            Level.AddComponent<USparringBotComponent>(Player.Pawn);
        } else if (Command == "kill") {
            Level.Destroy(Player.Pawn);
        } else if (Command == "leave") {
            Level.Destroy(Player.Controller);
        } else if (Command == "generic_team") {
            Player.Controller->TestGenericTeam = static_cast<uint8>(Read<int32>());
        } else if (Command == "set_team") {
            Level.Subsystem.SetTeam(Player.Pawn, Read<int32>());
        } else if (Command == "ignore") {
            Player.Pawn->Tags.Add(TEXT("SparringIgnore"));
        } else if (Command == "invulnerable") {
            Player.Pawn->bTestCanBeDamaged = false;
        } else if (Command == "focus") {
            Player.Controller->bTestHasFocus = true;
        } else if (Command == "kick") {
            Player.Pawn->Kick = Read<double>();
        } else if (Command == "noise") {
            Level.Subsystem.ReportNoise(Player.Pawn, Read<float>());
        } else if (Command == "damage") {
            Player.Pawn->OnTakeAnyDamage.Broadcast(Player.Pawn, 10, nullptr, ReadPlayer().Controller, nullptr);
        } else {
            return false;
        }
        return true;
    }

    bool ChangeBot(const std::string& Command, const FPlayer& Player) {
        USparringBotComponent& Bot = *Player.Bot;
        if (Command == "identity") {
            Bot.Controls.Identity = ReadText();
        } else if (Command == "map") {
            Bot.Controls.Map = ReadText();
        } else if (Command == "skill") {
            Bot.Controls.Skill = Read<float>();
        } else if (Command == "team") {
            Bot.Controls.Team = Read<int32>();
        } else if (Command == "hold_fire") {
            Bot.Controls.bHoldFire = Read<bool>();
        } else if (Command == "urgency") {
            Bot.Controls.Urgency = Read<float>();
        } else if (Command == "stance") {
            Bot.Controls.Stance = static_cast<ESparringStance>(Read<int32>());
        } else if (Command == "weapon") {
            Bot.Controls.Weapon = ReadWeapon();
        } else if (Command == "move_pawn") {
            Bot.bMovePawn = Read<bool>();
        } else if (Command == "choose_targets") {
            Bot.bChooseTargets = Read<bool>();
        } else if (Command == "active") {
            Bot.bTestActive = Read<bool>();
        } else if (Command == "target") {
            Bot.SetTarget(ReadPlayer().Pawn);
        } else if (Command == "go_to_region") {
            Bot.NavigateToRegion(ReadText());
        } else if (Command == "go_to") {
            Bot.NavigateToLocation(ReadPoint());
        } else if (Command == "roam") {
            Bot.Roam();
        } else if (Command == "stop") {
            Bot.StopNavigating();
        } else if (Command == "on_fire_destroy") {
            AActor* Victim = ReadPlayer().Controller;
            Bot.OnFire.AddLambda([this, Victim](APawn* /*Pawn*/, bool bHeld) {
                if (bHeld) {
                    Level.Destroy(Victim);
                }
            });
        } else if (Command == "on_own_button_unpossess") {
            Bot.OnOwnButton.AddLambda([](APawn* Pawn, FName /*Button*/, bool bHeld) {
                if (bHeld) {
                    Pawn->GetController()->UnPossess();
                }
            });
        } else {
            return false;
        }
        return true;
    }

    const FPlayer& ReadPlayer() { return Players.at(Read<std::string>()); }

    void GivePawn(const std::string& Name, FPlayer& Player, const FVector& Location) {
        if (Player.Controller == nullptr) {
            Player.Controller = Level.Spawn<AAIController>(Name);
            Player.Controller->TestBrain = Level.AddComponent<UBrainComponent>(Player.Controller);
            Player.Controller->bTestFollowingPath = true;
        }
        Player.Pawn = Level.Spawn<AShooter>(Name);
        Player.Pawn->TestLocation = Location;
        Player.Pawn->TestMovement = Level.AddComponent<UPawnMovementComponent>(Player.Pawn);
        Player.Pawn->AddTickPrerequisiteComponent(Player.Pawn->TestMovement);  // bTickBeforeOwner
        Player.Controller->Possess(Player.Pawn);
    }

    void AddBot(const std::string& Name, FPlayer& Player) {
        Player.Bot = Level.AddComponent<USparringBotComponent>(Player.Controller);
        const auto Say = [Name](const std::string& What) { std::cout << "event " << Name << ' ' << What << '\n'; };
        const auto Button = [Say](const std::string& Which) {
            return [Say, Which](APawn* Pawn, bool bHeld) {
                check(IsValid(Pawn));
                Say((bHeld ? "+" : "-") + Which);
            };
        };
        Player.Bot->OnFire.AddLambda(Button("fire"));
        Player.Bot->OnJump.AddLambda(Button("jump"));
        Player.Bot->OnCrouch.AddLambda(Button("crouch"));
        Player.Bot->OnOwnButton.AddLambda(
            [Button](APawn* Pawn, FName Which, bool bHeld) { Button(TestNarrow(Which.TestText))(Pawn, bHeld); });
        Player.Bot->OnServedChanged.AddLambda([Say](bool bServed) { Say(bServed ? "+served" : "-served"); });
        Player.Bot->OnArrived.AddLambda([Say] { Say("arrived"); });
        Player.Bot->OnFault.AddLambda([Say](const FString& Code, const FString&) { Say(TestNarrow(*Code)); });
    }

    void Report() const {
        std::cout << R"(world {"connected": )" << Level.Subsystem.IsConnected() << R"(, "ticks": )"
                  << GetDefault<FWebSocketsModule>()->TestTicksSent << "}\n";
        for (const auto& [Name, Player] : Players) {
            const AShooter& Pawn = *Player.Pawn;
            std::cout << "player " << Name << " {";
            const auto Field = [](const char* Key, const auto& Value) {
                std::cout << std::quoted(Key) << ": " << Value << ", ";
            };
            Field("x", Pawn.TestLocation.X);
            Field("y", Pawn.TestLocation.Y);
            Field("z", Pawn.TestLocation.Z);
            Field("yaw", Pawn.View.Yaw);
            Field("pitch", Pawn.View.Pitch);
            Field("movement_pitch", Pawn.TestMovement->TestView.Pitch);
            Field("body_yaw", Pawn.TestRotation.Yaw);
            Field("jumping", Pawn.bPressedJump);
            Field("crouching", Pawn.bTestWantsToCrouch);
            Field("brain_paused", Player.Controller->GetBrainComponent()->IsPaused());
            Field("following_path", Player.Controller->bTestFollowingPath);
            Field("served", Player.Bot != nullptr && Player.Bot->IsServed());
            Field("holds_fire", Player.Bot != nullptr && Player.Bot->IsButtonHeld(TEXT("fire")));
            Field("holds_reload", Player.Bot != nullptr && Player.Bot->IsButtonHeld(TEXT("Reload")));
            std::cout << R"("target": )"
                      << std::quoted(NameOf(Player.Bot != nullptr ? Player.Bot->GetTarget() : nullptr)) << "}\n";
        }
    }

    FLevel Level;
    std::map<std::string, FPlayer> Players;
    AActor* Wall = nullptr;
};

}  // namespace

int main() {
    FGame Game(Read<std::string>() == "editor" ? EWorldType::Editor : EWorldType::PIE);
    for (std::string Command; std::cin >> Command;) {
        Game.Obey(Command);
        std::cout << "done\n" << std::flush;
    }
}

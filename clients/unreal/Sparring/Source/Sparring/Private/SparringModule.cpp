#include "CoreMinimal.h"
#include "Misc/ConfigCacheIni.h"
#include "Modules/ModuleManager.h"
#include "SparringLog.h"

DEFINE_LOG_CATEGORY(LogSparring);

namespace {

class FSparringModule final : public IModuleInterface {
public:
    // The plugin's Config/Engine.ini sets this, but a copy of the plugin may have lost that file.
    void StartupModule() override {
        double WakeSeconds = 1.0 / 30;
        GConfig->GetDouble(TEXT("WebSockets.LibWebSockets"), TEXT("ThreadTargetFrameTimeInSeconds"), WakeSeconds,
                           GEngineIni);
        if (WakeSeconds > 0.005) {
            UE_LOG(LogSparring, Warning,
                   TEXT("Websockets may send only %.0f messages a second, which delays bots. Set "
                        "ThreadTargetFrameTimeInSeconds=0.002 under [WebSockets.LibWebSockets] in DefaultEngine.ini."),
                   1 / WakeSeconds);
        }
    }
};

}  // namespace

IMPLEMENT_MODULE(FSparringModule, Sparring)

using System.IO;
using UnrealBuildTool;

public class Sparring : ModuleRules
{
    public Sparring(ReadOnlyTargetRules Target) : base(Target)
    {
        PCHUsage = PCHUsageMode.UseExplicitOrSharedPCHs;
        PublicDependencyModuleNames.AddRange(new[] { "Core", "CoreUObject", "DeveloperSettings", "Engine" });
        PrivateDependencyModuleNames.AddRange(new[] { "AIModule", "WebSockets" });

        string Sdk = FindSdk();
        PublicSystemIncludePaths.Add(Path.Combine(Sdk, "include"));
        PrivateIncludePaths.Add(Path.Combine(Sdk, "unreal"));
    }

    // Sparring's clients/cpp folder: a copy inside the plugin, or else the one that the repository has beside it.
    private string FindSdk()
    {
        string Inside = Path.Combine(PluginDirectory, "Source", "ThirdParty", "cpp");
        string Beside = Path.GetFullPath(Path.Combine(PluginDirectory, "..", "..", "cpp"));
        foreach (string Folder in new[] { Inside, Beside })
        {
            if (File.Exists(Path.Combine(Folder, "include", "sparring", "client.hpp")))
            {
                return Folder;
            }
        }
        throw new BuildException("Sparring's C++ client is missing. Copy its clients/cpp folder to {0}", Inside);
    }
}

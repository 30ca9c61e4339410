// Stand-ins for UnrealBuildTool, and a program that prints the rules of the plugin in a given folder.
using System;
using System.Collections.Generic;

namespace UnrealBuildTool
{
    public class ReadOnlyTargetRules { }

    public class BuildException : Exception
    {
        public BuildException(string format, params object[] arguments) : base(string.Format(format, arguments)) { }
    }

    public class ModuleRules
    {
        public enum PCHUsageMode { Default, UseExplicitOrSharedPCHs }

        public PCHUsageMode PCHUsage;
        public List<string> PublicDependencyModuleNames = new List<string>();
        public List<string> PrivateDependencyModuleNames = new List<string>();
        public List<string> PublicSystemIncludePaths = new List<string>();
        public List<string> PrivateIncludePaths = new List<string>();

        public ModuleRules(ReadOnlyTargetRules target) { }

        public string PluginDirectory => Environment.GetCommandLineArgs()[1];
    }

    static class Program
    {
        static void Main()
        {
            try
            {
                var rules = new Sparring(new ReadOnlyTargetRules());
                Console.WriteLine(string.Join(" ", rules.PublicDependencyModuleNames));
                Console.WriteLine(string.Join(" ", rules.PrivateDependencyModuleNames));
                rules.PublicSystemIncludePaths.ForEach(Console.WriteLine);
                rules.PrivateIncludePaths.ForEach(Console.WriteLine);
            }
            catch (BuildException error)
            {
                Console.WriteLine(error.Message);
            }
        }
    }
}

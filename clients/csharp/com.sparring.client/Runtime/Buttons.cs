using System;
using System.Collections.Generic;
using System.Linq;
using System.Text.RegularExpressions;
using Map = System.Collections.Generic.Dictionary<string, object>;

namespace Sparring
{
    /// <summary>Numbers each different list of names, so that a BotAction holds no reference and fits in a NativeArray.</summary>
    static class HeldButtons
    {
        static readonly List<IReadOnlyList<string>> Lists = new List<IReadOnlyList<string>> { Array.Empty<string>() };
        static readonly Dictionary<string, int> Numbers = new Dictionary<string, int>();

        public static IReadOnlyList<string> At(int number)
        {
            lock (Lists) return Lists[number];
        }

        public static int NumberOf(IReadOnlyList<string> names)
        {
            if (names is not { Count: > 0 }) return 0;
            var key = string.Join(" ", names);
            lock (Lists)
            {
                if (Numbers.TryAdd(key, Lists.Count)) Lists.Add(Array.AsReadOnly(names.ToArray()));
                return Numbers[key];
            }
        }
    }

    /// <summary>
    /// A game's own buttons on one connection: which of them the model presses, and which of those that people hold can be recorded.
    /// </summary>
    sealed class Buttons
    {
        const int MostNames = 16;
        const string Taken =
            " actors aim_down_sights applied_tick buttons crouch died errors eye feet fire fired health hears hit hurt_by id " +
            " jump kill move_forward move_right pitch plan_pitch plan_yaw projectile recoil_pitch recoil_yaw routes sees " +
            " server_ms skill skipped sprint target target_height target_id target_velocity tick time type velocity visible " +
            " walls weapon yaw ";

        readonly Queue<Fault> faults;
        readonly Dictionary<string, bool> recordable = new Dictionary<string, bool>();
        bool serverRecords;

        public Buttons(Queue<Fault> faults) => this.faults = faults;

        public string[] OfModel { get; private set; } = Array.Empty<string>();

        public void Fit(Map welcome)
        {
            var all = (List<object>)((Map)welcome["model"]).GetValueOrDefault("buttons") ?? new List<object>();
            OfModel = all.Cast<string>().Where(name => !IsTaken(name)).ToArray();
            serverRecords = ((List<object>)welcome["features"]).Contains("buttons");
            recordable.Clear();
        }

        /// <summary>Adds the column, if a person holds any. A name for which the server would refuse the tick is left out.</summary>
        public void Write(IReadOnlyList<BotState> states, long[] people, Map tick)
        {
            string[][] column = null;
            for (var row = 0; row < states.Count; row++)
            {
                if (states[row].Buttons is not { Count: > 0 } || !people.Contains(states[row].WholeId)) continue;
                var held = Admitted(states[row]);
                if (held.Length > 0) (column ??= Enumerable.Repeat(Array.Empty<string>(), states.Count).ToArray())[row] = held;
            }
            if (column != null) tick["buttons"] = column;
        }

        static bool IsTaken(string name) => Taken.Contains($" {name} ");

        string[] Admitted(BotState person) => person.Buttons.Distinct().Where(name => Admit(name ?? "", person.WholeId)).ToArray();

        bool Admit(string name, long person)
        {
            if (recordable.TryGetValue(name, out var known)) return known;
            var cause = Obstacle(name);
            if (cause != null) faults.Enqueue(new Fault(person, "unrecorded_button", $"the button '{name}' is not being recorded: {cause}"));
            return recordable[name] = cause == null;
        }

        string Obstacle(string name)
        {
            if (!serverRecords) return "the server takes only the built-in buttons";
            if (!Regex.IsMatch(name, @"\A[a-z][a-z0-9_]{0,31}\z")) return "a name is up to 32 of a-z, 0-9 and _, beginning with a letter";
            if (IsTaken(name)) return "a state or a reply has a field of that name";
            return recordable.Count(each => each.Value) == MostNames ? $"a match records at most {MostNames} buttons" : null;
        }
    }
}

// Plays the golden cases on stdin, and writes each event's outcome to stdout. Both are msgpack.
using Sparring;
using Map = System.Collections.Generic.Dictionary<string, object>;

var input = new MemoryStream();
Console.OpenStandardInput().CopyTo(input);
using var output = Console.OpenStandardOutput();

foreach (Map golden in (List<object>)MsgPack.Decode(input.ToArray()))
{
    var match = new Match(Read<Options>(golden["options"]), frame => Say("sends", frame.Select(b => (int)b).ToArray()));

    foreach (Map e in (List<object>)golden["events"])
    {
        var bot = (Map)e.GetValueOrDefault("bot");
        var id = Convert.ToInt64((bot ?? e).GetValueOrDefault("id"));
        switch (e["do"])
        {
            case "open": match.Opened(); break;
            case "close": Say("retry_within_s", match.Closed()); break;
            case "finish": match.Recording.Finish(); break;
            case "receive": match.Receive((byte[])e["frame"]); break;
            case "spawn" when bot.ContainsKey("player"): match.SpawnPlayer(id, (string)bot["player"], ReadControls(bot)); break;
            case "spawn": match.Spawn(id, ReadControls(bot), (int?)(long?)bot.GetValueOrDefault("seed")); break;
            case "configure": match.Bots.Configure(id, ReadControls(bot)); break;
            case "navigate" or "roam":
                var settings = bot.Where(pair => pair.Key is not ("id" or "goal")).ToDictionary(pair => pair.Key, pair => pair.Value);
                var options = Read<NavigationOptions>(settings);
                if (e["do"] is "roam") match.Bots.Roam(id, options);
                else match.Bots.Navigate(id, bot["goal"] is List<object> point ? Point(point) : bot["goal"], options);
                break;
            case "despawn": match.Bots.Despawn(id); break;
            case "block" or "link": ChangeMap(match.MapChanges, (Map)e["change"]); break;
            case "place_item": PlaceItem(match.MapChanges, (Map)e["change"]); break;
            case "free": match.MapChanges.Free((int)id); break;
            case "step":
                var states = ((List<object>)e["states"]).Select(Read<BotState>).ToArray();
                var actors = ((List<object>)e.GetValueOrDefault("actors"))?.Select(Read<ActorState>).ToArray();
                foreach (var state in states)
                {
                    if (match.Bots.Route(state.WholeId) is not Route route) continue;
                    Say("routes", new Map(Fields(route)) { ["id"] = state.WholeId, ["actions"] = route.Actions.Select(Fields).ToArray() });
                }
                try
                {
                    var actions = match.Step((long)e["tick"], states, (double?)e.GetValueOrDefault("time"), actors);
                    foreach (var action in actions) Say("actions", Described(action));
                    // A game reuses its lists and its actors, which must not change a replay.
                    foreach (var list in states.Select(state => state.Sees as Array ?? state.Sees64 as Array ?? Array.Empty<int>()))
                    {
                        Array.Clear(list, 0, list.Length);
                    }
                    foreach (var actor in actors ?? []) actor.Position = default;
                }
                catch (ArgumentException error)
                {
                    Say("faults", Fields(new Fault("invalid_state", error.Message)));
                }
                break;
        }
        while (match.Faults.TryDequeue(out var fault)) Say("faults", Fields(fault));
        foreach (var map in match.Maps) Say("maps", Fields(map));
        Say("unrecorded_ticks", match.Recording.UnrecordedTicks);
        Say("status", match.Status.ToString().ToLower());
    }
}

void Say(string key, object value) => output.Write(MsgPack.Encode(new Map { [key] = value }));

static string Snake(string name) => string.Concat(name.Select(c => char.IsUpper(c) ? "_" + char.ToLowerInvariant(c) : $"{c}")).TrimStart('_');

static string Pascal(string name) => string.Concat(name.Split('_').Select(word => char.ToUpperInvariant(word[0]) + word.Substring(1)));

static bool IsWide(object ids) => ids is List<object> list ? list.Any(IsWide) : ids is long id && id != (int)id;

// An id is reported from its int field, unless it is too wide for that, which must then say nobody.
static Map Fields(object value)
{
    var fields = value.GetType().GetFields().ToDictionary(f => Snake(f.Name), f => f.GetValue(value));
    foreach (var name in new[] { "id", "target_id" })
    {
        if (!fields.Remove(name + "64", out var whole)) continue;
        var narrow = (long?)(int?)fields[name];
        if (IsWide(whole) ? narrow is not (null or -1) : narrow != (long?)whole) throw new Exception($"{narrow} stands for {whole}");
        fields[name] = whole;
    }
    return fields;
}

static Map Described(BotAction action)
{
    string[] asked = ["fire", "aim_down_sights", "crouch", "jump", "sprint", "reload", "dash", "melee", "served", "yaw"];
    return new Map(Fields(action)) { ["buttons"] = action.Buttons.ToArray(), ["holds"] = asked.Where(action.Holds).ToArray() };
}

static (float, float, float) Point(object point) => Route.ReadPoint((List<object>)point);

static void ChangeMap(MapChanges changes, Map change)
{
    var (id, map) = (Convert.ToInt32(change["id"]), (string)change.GetValueOrDefault("map"));
    if (change.GetValueOrDefault("region") is string region) changes.Block(id, region, map);
    else if (change.GetValueOrDefault("box") is List<object> box) changes.Block(id, Point(box[0]), Point(box[1]), map);
    else changes.Link(id, (string)change["kind"], Point(change["start"]), Point(change["end"]), change.ContainsKey("both_ways"), map);
}

static void PlaceItem(MapChanges changes, Map item) => changes.PlaceItem(
    Convert.ToInt32(item["id"]), (string)item["kind"], Point(item["position"]), (int?)(long?)item.GetValueOrDefault("weapon"),
    item.TryGetValue("worth", out var worth) ? Convert.ToDouble(worth) : null, (string)item.GetValueOrDefault("map"));

static T Read<T>(object map) where T : new()
{
    var result = new T();
    foreach (var (name, value) in (Map)map)
    {
        var field = typeof(T).GetField(Pascal(name) + (IsWide(value) ? "64" : ""));
        field.SetValue(result, value is not List<object> list
            ? Convert.ChangeType(value, Nullable.GetUnderlyingType(field.FieldType) ?? field.FieldType)
            : IsWide(list) ? list.Cast<long>().ToArray()
            : name is "sees" or "hears" ? list.Select(Convert.ToInt32).ToArray()
            : name is "walls" ? list.Select(Convert.ToSingle).ToArray()
            : list.All(item => item is string) ? list.Cast<string>().ToArray() : Point(list));
    }
    return result;
}

static Controls ReadControls(Map bot)
{
    var controls = new Controls();
    foreach (var (name, value) in bot)
    {
        if (name == "identity" && value is Map weights)
        {
            controls.Blend(weights.ToDictionary(part => part.Key, part => Convert.ToDouble(part.Value)));
        }
        else if (name == "weapon")
        {
            controls.Weapon(value == null ? null : Read<WeaponOptions>(value));
        }
        else if (name == "weapons")
        {
            controls.Weapons(((List<object>)value)?.Select(Read<WeaponOptions>));
        }
        else if (name == "team")
        {
            controls.Team((int?)(long?)value);
        }
        else if (value is Map thresholds)
        {
            foreach (var (button, fraction) in thresholds) controls.Threshold(button, Convert.ToDouble(fraction));
        }
        else if (name is not ("id" or "seed" or "player"))
        {
            typeof(Controls).GetMethods().Single(m => Snake(m.Name) == name).Invoke(controls, [value is long n ? (double)n : value]);
        }
    }
    return controls;
}

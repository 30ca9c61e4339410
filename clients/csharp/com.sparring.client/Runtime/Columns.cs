using System;
using System.Collections.Generic;
using System.Linq;
using Map = System.Collections.Generic.Dictionary<string, object>;

namespace Sparring
{
    /// <summary>Bots' states to a tick's columns, and a reply's columns to a bot's plan.</summary>
    static class Columns
    {
        static readonly (string, Func<BotState, object>)[] Required =
        {
            ("id", s => s.WholeId), ("yaw", s => s.Yaw), ("pitch", s => s.Pitch), ("eye", s => s.Eye),
        };

        static readonly (string, Func<BotState, object>)[] Target =
        {
            ("target_id", s => s.WholeTargetId), ("target", s => s.Target), ("visible", s => s.Visible),
        };

        static readonly (string, Func<BotState, object>)[] Optional =
        {
            ("velocity", s => s.Velocity), ("target_velocity", s => s.TargetVelocity), ("target_height", s => s.TargetHeight),
            ("recoil_yaw", s => s.RecoilYaw), ("recoil_pitch", s => s.RecoilPitch),
            ("move_forward", s => s.MoveForward), ("move_right", s => s.MoveRight),
            ("fired", s => s.Fired), ("projectile", s => s.Projectile),
            ("fire", s => s.Fire), ("aim_down_sights", s => s.AimDownSights), ("crouch", s => s.Crouch),
            ("jump", s => s.Jump), ("sprint", s => s.Sprint), ("hit", s => s.Hit), ("kill", s => s.Kill), ("died", s => s.Died),
            ("health", s => s.Health), ("feet", s => s.Feet), ("walls", s => s.Walls?.ToArray()),
        };

        static readonly (string, Func<ActorState, object>)[] ActorRequired =
        {
            ("id", a => a.Id64 ?? a.Id), ("team", a => a.Team), ("position", a => a.Position),
        };

        static readonly (string, Func<ActorState, object>)[] ActorOptional = { ("velocity", a => a.Velocity), ("height", a => a.Height) };

        public static Map Write(string type, long tick, double? time, IReadOnlyList<BotState> states, IReadOnlyList<ActorState> actors)
        {
            var message = new Map { ["type"] = type, ["tick"] = tick };
            if (time != null) message["time"] = time;
            WriteRequired(message, states, Required);
            if (actors == null || states.Any(s => s.WholeTargetId != -1)) WriteRequired(message, states, Target);
            WriteOptional(message, states, Optional, "bots");
            var (sees, hears) = (states.Select(s => s.WholeSees()).ToArray(), states.Select(s => s.WholeHears()).ToArray());
            if (actors != null || sees.Any(ids => ids.Length > 0)) message["sees"] = sees;
            if (hears.Any(ids => ids.Length > 0)) message["hears"] = hears;
            if (states.Any(s => s.WholeHurtBy != -1)) message["hurt_by"] = states.Select(s => s.WholeHurtBy).ToArray();
            if (actors == null) return message;
            var columns = new Map();
            WriteRequired(columns, actors, ActorRequired);
            WriteOptional(columns, actors, ActorOptional, "actors");
            message["actors"] = columns;
            return message;
        }

        public static int? Narrow(long? id) => id is >= int.MinValue and <= int.MaxValue ? (int)id : null;

        static void WriteRequired<Row>(Map columns, IReadOnlyList<Row> rows, (string, Func<Row, object>)[] fields)
        {
            foreach (var (name, read) in fields) columns[name] = rows.Select(read).ToArray();
        }

        static void WriteOptional<Row>(Map columns, IReadOnlyList<Row> rows, (string, Func<Row, object>)[] fields, string noun)
        {
            foreach (var (name, read) in fields)
            {
                if (rows.All(row => read(row) == null)) continue;
                var column = rows.Select(read).ToArray();
                if (column.Contains(null)) throw new ArgumentException($"{name} is given for only some of the {noun}");
                columns[name] = column;
            }
        }

        /// <summary>One bot's actions for the ticks after the reply's own, in order.</summary>
        public static BotAction[] ReadPlan(Map reply, int row, string[] ownButtons)
        {
            object Cell(string name) => ((List<object>)reply[name])[row];
            bool Held(string button) => reply.ContainsKey(button) && (bool)Cell(button);

            List<object> yaws = (List<object>)Cell("plan_yaw"), pitches = (List<object>)Cell("plan_pitch");
            var targetId = reply.ContainsKey("target_id") ? (long)Cell("target_id") : -1;
            var plan = new BotAction[1 + yaws.Count];
            plan[0] = new BotAction
            {
                Served = true,
                Yaw = Convert.ToSingle(Cell("yaw")),
                Pitch = Convert.ToSingle(Cell("pitch")),
                MoveForward = Convert.ToSingle(Cell("move_forward")),
                MoveRight = Convert.ToSingle(Cell("move_right")),
                Fire = Held("fire"),
                AimDownSights = Held("aim_down_sights"),
                Crouch = Held("crouch"),
                Jump = Held("jump"),
                Sprint = Held("sprint"),
                TargetId64 = targetId,
                TargetId = Narrow(targetId) ?? -1,
                Skill = reply.ContainsKey("skill") && Cell("skill") is { } skill ? Convert.ToSingle(skill) : null,
                Weapon = reply.ContainsKey("weapon") ? Convert.ToInt32(Cell("weapon")) : -1,
            };
            List<string> held = null;
            foreach (var button in ownButtons)
            {
                if (Held(button)) (held ??= new List<string>()).Add(button);
            }
            plan[0].Buttons = held;
            for (var late = 1; late < plan.Length; late++)
            {
                plan[late] = plan[0];
                plan[late].Yaw = Convert.ToSingle(yaws[late - 1]);
                plan[late].Pitch = Convert.ToSingle(pitches[late - 1]);
                plan[late].LateTicks = late;
            }
            return plan;
        }

        public static IEnumerable<Map> Entries(Map message, string key) =>
            message.TryGetValue(key, out var list) ? ((List<object>)list).Cast<Map>() : Enumerable.Empty<Map>();

        public static Fault ReadFault(Map error)
        {
            error.TryGetValue("id", out var id);
            return new Fault((long?)id, (string)error["code"], (string)error["message"]);
        }
    }
}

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
            ("id", s => s.Id), ("yaw", s => s.Yaw), ("pitch", s => s.Pitch), ("eye", s => s.Eye),
            ("target_id", s => s.TargetId), ("target", s => s.Target), ("visible", s => s.Visible),
        };

        static readonly (string, Func<BotState, object>)[] Optional =
        {
            ("velocity", s => s.Velocity), ("target_velocity", s => s.TargetVelocity), ("target_height", s => s.TargetHeight),
            ("recoil_yaw", s => s.RecoilYaw), ("recoil_pitch", s => s.RecoilPitch),
            ("move_forward", s => s.MoveForward), ("move_right", s => s.MoveRight),
            ("fired", s => s.Fired), ("projectile", s => s.Projectile),
            ("fire", s => s.Fire), ("aim_down_sights", s => s.AimDownSights), ("crouch", s => s.Crouch),
            ("jump", s => s.Jump), ("sprint", s => s.Sprint), ("hit", s => s.Hit), ("kill", s => s.Kill), ("died", s => s.Died),
        };

        public static Map Write(string type, long tick, double? time, IReadOnlyList<BotState> states)
        {
            var message = new Map { ["type"] = type, ["tick"] = tick };
            if (time != null) message["time"] = time;
            foreach (var (name, read) in Required) message[name] = states.Select(read).ToArray();
            foreach (var (name, read) in Optional)
            {
                if (states.All(state => read(state) == null)) continue;
                var column = states.Select(read).ToArray();
                if (column.Contains(null)) throw new ArgumentException($"{name} is given for only some of the bots");
                message[name] = column;
            }
            return message;
        }

        /// <summary>One bot's actions for the ticks after the reply's own, in order.</summary>
        public static BotAction[] ReadPlan(Map reply, int row)
        {
            object Cell(string name) => ((List<object>)reply[name])[row];
            bool Held(string button) => reply.ContainsKey(button) && (bool)Cell(button);

            List<object> yaws = (List<object>)Cell("plan_yaw"), pitches = (List<object>)Cell("plan_pitch");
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
            };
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
            return new Fault((string)error["code"], (string)error["message"], (int?)(long?)id);
        }
    }
}

using System;
using System.Collections.Generic;
using System.Linq;
using static Sparring.Columns;
using Map = System.Collections.Generic.Dictionary<string, object>;

namespace Sparring
{
    /// <summary>A match's bots: enough to bring each back, and the newest word on it from the server.</summary>
    sealed class Roster
    {
        sealed class Bot
        {
            public Map Spawn, Order;
            // Apart from the spawn, so that a change which the server refuses cannot keep the bot away.
            public readonly Controls Changes = new Controls();
            // Earlier frames of the history are of its last life.
            public long FirstSerial;
            // Replies up to these ticks were for its last life, and for its last order.
            public long BornAfter, OrderedAfter;
            public long PlanTick;
            public BotAction[] Plan = Array.Empty<BotAction>();
            public Route Route;
            // Where the server has steered it to, or what the game has set since.
            public double? Skill;
            // Replies up to this tick were made before the game set its skill.
            public long SkillAfter;
            // It has a kill_share.
            public bool Steered;
        }

        readonly double tickRate;
        readonly Action<Map> send;
        readonly Queue<Fault> faults;
        readonly SortedDictionary<long, Bot> bots = new SortedDictionary<long, Bot>();

        public Roster(double tickRate, Action<Map> send, Queue<Fault> faults) =>
            (this.tickRate, this.send, this.faults) = (tickRate, send, faults);

        public long SentTick { get; set; } = -1;
        /// <summary>This server has turned away something that it may take later.</summary>
        public bool Crowded { get; set; }

        public Route Route(long id) => bots.TryGetValue(id, out var bot) ? bot.Route : null;

        public bool Replays(long id, long serial) =>
            bots.TryGetValue(id, out var bot) && serial >= bot.FirstSerial && !bot.Spawn.ContainsKey("player");

        public long[] People(IReadOnlyList<BotState> states) =>
            states.Select(state => state.WholeId)
                .Where(id => bots.TryGetValue(id, out var bot) && bot.Spawn.ContainsKey("player")).ToArray();

        public BotAction ActionFor(long tick, BotState state) =>
            bots.TryGetValue(state.WholeId, out var bot) && tick >= bot.PlanTick && tick - bot.PlanTick < bot.Plan.Length
                ? bot.Plan[tick - bot.PlanTick]
                : new BotAction { Yaw = state.Yaw, Pitch = state.Pitch, TargetId = -1, TargetId64 = -1, Weapon = -1 };

        public void Spawn(long id, Map fields, long firstSerial)
        {
            var life = new Bot { Spawn = fields, FirstSerial = firstSerial, Steered = fields.GetValueOrDefault("kill_share") != null };
            BringBack(id, life);
            // Not sent now, since this server keeps it too.
            if (bots.TryGetValue(id, out var lastLife) && lastLife.Steered && life.Steered) life.Skill = lastLife.Skill;
            bots[id] = life;
        }

        public void Configure(long id, Controls controls)
        {
            var fields = controls.ToMap();
            if (bots.TryGetValue(id, out var bot))
            {
                bot.Changes.Update(controls);
                if (fields.TryGetValue("kill_share", out var share)) bot.Steered = share != null;
                if (fields.TryGetValue("skill", out var skill)) (bot.Skill, bot.SkillAfter) = ((double?)skill, SentTick);
            }
            SendBot("configure", id, fields);
        }

        /// <summary>The goal is a region's name, a point, or null to stop.</summary>
        public void Navigate(long id, object goal, NavigationOptions settings) => GiveOrder(id, "goal", goal, settings);

        public void Roam(long id, NavigationOptions settings) => GiveOrder(id, "roam", true, settings);

        void GiveOrder(long id, string purpose, object value, NavigationOptions settings)
        {
            var order = (settings ?? new NavigationOptions()).ToOrder(purpose, value);
            if (bots.TryGetValue(id, out var bot))
            {
                (bot.Order, bot.OrderedAfter, bot.Route) = (value == null ? null : order, SentTick, null);
            }
            SendBot("navigate", id, order);
        }

        public void Despawn(long id)
        {
            bots.Remove(id);
            send(new Map { ["type"] = "despawn", ["ids"] = new[] { id } });
        }

        public void MoveToNewConnection()
        {
            (SentTick, Crowded) = (-1, false);
            foreach (var (id, bot) in bots) BringBack(id, bot);
        }

        public void TakeActions(long tick, Map reply, string[] ownButtons)
        {
            var ids = (List<object>)reply["id"];
            for (var row = 0; row < ids.Count; row++)
            {
                if (!bots.TryGetValue((long)ids[row], out var bot) || tick <= bot.BornAfter) continue;
                (bot.PlanTick, bot.Plan) = (tick, ReadPlan(reply, row, ownButtons));
                if (bot.Steered && tick > bot.SkillAfter) bot.Skill = bot.Plan[0].Skill ?? bot.Skill;
            }
            foreach (var error in Entries(reply, "errors")) TakeTickError(tick, ReadFault(error));
            foreach (var entry in Entries(reply, "routes")) TakeRoute(tick, (long)entry["id"], entry);
        }

        void TakeTickError(long tick, Fault fault)
        {
            var due = bots.TryGetValue(fault.Id64 ?? -1, out var bot) && tick - bot.BornAfter >= (Crowded ? tickRate : 1);
            if (fault.Code == "expired" && !due) return;
            if (due && (fault.Code == "expired" || (fault.Code == "unknown_bot" && Crowded))) BringBack(fault.Id64.Value, bot);
            faults.Enqueue(fault);
        }

        void TakeRoute(long tick, long id, Map entry)
        {
            if (!bots.TryGetValue(id, out var bot) || tick <= bot.OrderedAfter) return;
            var wasStuck = bot.Route is { Stuck: true };
            bot.Route = new Route(entry);
            // Every route says `stuck` for as long as that lasts, and only the first is a fault.
            if (entry.GetValueOrDefault("error") is not Map error || (wasStuck && bot.Route.Stuck)) return;
            if (!bot.Route.Stuck) bot.Route = null;
            faults.Enqueue(new Fault(id, (string)error["code"], (string)error["message"]));
        }

        public void TakeControlReply(Map reply)
        {
            if (reply["type"] is "spawned") TakeSeeds(reply);
            foreach (var fault in Entries(reply, "errors").Select(ReadFault))
            {
                Crowded |= fault.Code == "capacity";
                // An expiry is left to the bot's next tick, whose number tells which life it is about.
                if (fault.Code != "expired") faults.Enqueue(fault);
            }
        }

        void TakeSeeds(Map reply)
        {
            List<object> ids = (List<object>)reply["ids"], seeds = (List<object>)reply["seeds"];
            for (var row = 0; row < ids.Count; row++)
            {
                if (bots.TryGetValue((long)ids[row], out var bot)) bot.Spawn["seed"] = seeds[row];
            }
        }

        void BringBack(long id, Bot bot)
        {
            bot.BornAfter = bot.OrderedAfter = bot.SkillAfter = SentTick;
            SendBot("spawn", id, bot.Spawn);
            var changes = bot.Changes.ToMap();
            if (bot.Steered && bot.Skill != null) changes["skill"] = bot.Skill;
            if (changes.Count > 0) SendBot("configure", id, changes);
            if (bot.Order != null) SendBot("navigate", id, bot.Order);
        }

        void SendBot(string type, long id, Map fields)
        {
            fields["id"] = id;
            send(new Map { ["type"] = type, ["bots"] = new[] { fields } });
        }
    }
}

using System;
using System.Collections.Generic;
using System.Linq;
using Map = System.Collections.Generic.Dictionary<string, object>;

namespace Sparring
{
    /// <summary>A match across connections, with no I/O and no clock: what to send, and which action each bot takes.</summary>
    sealed class Match
    {
        static readonly string[] FinalCodes = { "unauthorized", "unsupported_protocol", "unknown_model", "bad_message" };

        readonly Options options;
        readonly Action<byte[]> send;
        readonly History history;
        readonly SortedDictionary<int, RememberedBot> bots = new SortedDictionary<int, RememberedBot>();
        Backoff backoff = new Backoff();
        long sentTick = -1, answeredTick = -1, appliedTick = -1, unanswered;
        bool replayDue;
        // This server has turned away something that it may take later.
        bool crowded;

        public Match(Options options, Action<byte[]> send) =>
            (this.options, this.send, history) = (options, send, new History(options.TickRate));

        public Status Status { get; private set; }
        public Fault Refusal { get; private set; }
        public Queue<Fault> Faults { get; } = new Queue<Fault>();
        public bool AwaitsServer => Status == Status.Connecting || unanswered > 0;
        /// <summary>Between a drain and the next welcome, for as long as a failed attempt is no fault.</summary>
        public bool Moving => Status == Status.Connecting && backoff.Planned;
        public IReadOnlyList<MapInfo> Maps { get; private set; } = Array.Empty<MapInfo>();

        public Route Route(int id) => bots.TryGetValue(id, out var bot) ? bot.Route : null;

        public void Opened()
        {
            var hello = new Map
            {
                ["type"] = "hello", ["protocol"] = 1, ["engine"] = options.Engine,
                ["tick_rate"] = options.TickRate, ["plan_ticks"] = options.PlanTicks,
            };
            if (options.UnitsPerMetre != null) hello["units_per_metre"] = options.UnitsPerMetre;
            if (options.Model != null) hello["model"] = options.Model;
            if (options.Token != null) hello["token"] = options.Token;
            send(MsgPack.Encode(hello));
        }

        /// <summary>Returns the longest wait before the next attempt, in seconds.</summary>
        public double Closed()
        {
            if (Status == Status.Ready) Status = Status.Connecting;
            return backoff.NextWaitS();
        }

        /// <summary>Throws if the frame is not a Sparring message.</summary>
        public void Receive(byte[] frame)
        {
            var message = (Map)MsgPack.Decode(frame);
            switch (message["type"])
            {
                case "welcome": Start(message); break;
                case "draining" when Status == Status.Ready: (Status, backoff) = (Status.Connecting, Backoff.AfterDrain()); break;
                case "error": TakeError(ReadFault(message)); break;
                case "actions": TakeActions(message); break;
                case "spawned" or "configured" or "despawned" or "navigating": TakeControlReply(message); break;
            }
        }

        public void Spawn(int id, Controls controls, int? seed)
        {
            var fields = controls?.ToMap() ?? new Map();
            if (seed != null) fields["seed"] = seed;
            Add(id, fields);
        }

        public void SpawnPlayer(int id, string player) => Add(id, new Map { ["player"] = player });

        public void Configure(int id, Controls controls)
        {
            if (bots.TryGetValue(id, out var bot)) bot.Changes.Update(controls);
            SendBot("configure", id, controls.ToMap());
        }

        /// <summary>The goal is a region's name, a point, or null to stop.</summary>
        public void Navigate(int id, object goal, NavigationOptions settings)
        {
            var order = (settings ?? new NavigationOptions()).ToOrder(goal);
            if (bots.TryGetValue(id, out var bot))
            {
                (bot.Order, bot.OrderedAfter, bot.Route) = (goal == null ? null : order, sentTick, null);
            }
            SendBot("navigate", id, order);
        }

        public void Despawn(int id)
        {
            bots.Remove(id);
            if (Status == Status.Ready) send(MsgPack.Encode(new Map { ["type"] = "despawn", ["ids"] = new[] { id } }));
        }

        public BotAction[] Step(long tick, IReadOnlyList<BotState> states, double? time)
        {
            var message = Columns.Write("tick", tick, time, states);
            history.Keep(tick, time, states);
            if (Status == Status.Ready && unanswered < options.MaxUnansweredTicks)
            {
                if (replayDue) SendReplay();
                message["applied_tick"] = Math.Min(appliedTick, tick - 1);
                send(MsgPack.Encode(message));
                sentTick = Math.Max(sentTick, tick);
                unanswered++;
            }
            appliedTick = answeredTick;
            return states.Select(state => ActionFor(tick, state)).ToArray();
        }

        BotAction ActionFor(long tick, BotState state) =>
            bots.TryGetValue(state.Id, out var bot) && tick >= bot.PlanTick && tick - bot.PlanTick < bot.Plan.Length
                ? bot.Plan[tick - bot.PlanTick]
                : new BotAction { Yaw = state.Yaw, Pitch = state.Pitch };

        void Add(int id, Map fields)
        {
            bots[id] = new RememberedBot { Spawn = fields, FirstSerial = history.NextSerial };
            BringBack(id, bots[id]);
        }

        void Start(Map welcome)
        {
            history.Fit(welcome);
            Maps = Entries(welcome, "maps").Select(entry => new MapInfo(entry)).ToArray();
            replayDue = ((List<object>)welcome["features"]).Contains("replay");
            (Status, backoff, unanswered, crowded) = (Status.Ready, new Backoff(), 0, false);
            sentTick = answeredTick = appliedTick = -1;
            foreach (var (id, bot) in bots) BringBack(id, bot);
        }

        void BringBack(int id, RememberedBot bot)
        {
            bot.BornAfter = bot.OrderedAfter = sentTick;
            SendBot("spawn", id, bot.Spawn);
            if (bot.Changes.ToMap() is { Count: > 0 } changes) SendBot("configure", id, changes);
            if (bot.Order != null) SendBot("navigate", id, bot.Order);
        }

        void SendReplay()
        {
            replayDue = false;
            bool Wanted(int id, long serial) => bots.TryGetValue(id, out var bot) && bot.Replays(serial);
            foreach (var past in history.Replay(Wanted)) send(MsgPack.Encode(past));
        }

        void SendBot(string type, int id, Map fields)
        {
            fields["id"] = id;
            if (Status == Status.Ready) send(MsgPack.Encode(new Map { ["type"] = type, ["bots"] = new[] { fields } }));
        }

        void TakeActions(Map reply)
        {
            (answeredTick, backoff) = ((long)reply["tick"], Backoff.AfterLoss());
            unanswered = answeredTick >= sentTick ? 0 : Math.Max(unanswered - 1 - (long)reply["skipped"], 0);
            var ids = (List<object>)reply["id"];
            for (var row = 0; row < ids.Count; row++)
            {
                if (!bots.TryGetValue(Convert.ToInt32(ids[row]), out var bot) || answeredTick <= bot.BornAfter) continue;
                (bot.PlanTick, bot.Plan) = (answeredTick, Columns.ReadPlan(reply, row));
            }
            foreach (var error in Entries(reply, "errors")) TakeTickError(ReadFault(error));
            foreach (var entry in Entries(reply, "routes")) TakeRoute(Convert.ToInt32(entry["id"]), entry);
        }

        void TakeTickError(Fault fault)
        {
            var ageTicks = bots.TryGetValue(fault.Id ?? -1, out var bot) ? answeredTick - bot.BornAfter : 0;
            if (fault.Code == "expired" && ageTicks <= 0) return;
            var retry = fault.Code == "unknown_bot" && crowded && ageTicks >= options.TickRate;
            if (retry || fault.Code == "expired") BringBack(fault.Id.Value, bot);
            Faults.Enqueue(fault);
        }

        void TakeRoute(int id, Map entry)
        {
            if (!bots.TryGetValue(id, out var bot) || answeredTick <= bot.OrderedAfter) return;
            entry.TryGetValue("error", out var error);
            bot.Route = error == null ? new Route(entry) : null;
            if (error is Map cause) Faults.Enqueue(new Fault((string)cause["code"], (string)cause["message"], id));
        }

        void TakeControlReply(Map reply)
        {
            if (reply["type"] is "spawned") TakeSeeds(reply);
            foreach (var fault in Entries(reply, "errors").Select(ReadFault))
            {
                crowded |= fault.Code == "capacity";
                // An expiry is left to the bot's next tick, whose number tells which life it is about.
                if (fault.Code != "expired") Faults.Enqueue(fault);
            }
        }

        void TakeSeeds(Map reply)
        {
            List<object> ids = (List<object>)reply["ids"], seeds = (List<object>)reply["seeds"];
            for (var row = 0; row < ids.Count; row++)
            {
                if (bots.TryGetValue(Convert.ToInt32(ids[row]), out var bot)) bot.Spawn["seed"] = seeds[row];
            }
        }

        void TakeError(Fault fault)
        {
            if (Status == Status.Connecting && FinalCodes.Contains(fault.Code)) (Status, Refusal) = (Status.Refused, fault);
            crowded |= fault.Code == "rate_limited";
            unanswered = Math.Max(unanswered - 1, 0);
            if (!Moving) Faults.Enqueue(fault);
        }

        static IEnumerable<Map> Entries(Map message, string key) =>
            message.TryGetValue(key, out var list) ? ((List<object>)list).Cast<Map>() : Enumerable.Empty<Map>();

        static Fault ReadFault(Map error)
        {
            error.TryGetValue("id", out var id);
            return new Fault((string)error["code"], (string)error["message"], (int?)(long?)id);
        }
    }
}

using System;
using System.Collections.Generic;
using System.Linq;
using Map = System.Collections.Generic.Dictionary<string, object>;

namespace Sparring
{
    /// <summary>A match across connections, with no I/O and no clock: what to send, and which action each bot takes.</summary>
    sealed class Match
    {
        sealed class Bot
        {
            public Map Spawn;
            // Apart from the spawn, so that a change which the server refuses cannot keep the bot away.
            public readonly Controls Changes = new Controls();
            // Replies up to this tick were for its last life.
            public long BornAfter;
            public long PlanTick;
            public BotAction[] Plan = Array.Empty<BotAction>();
        }

        static readonly string[] FinalCodes = { "unauthorized", "unsupported_protocol", "unknown_model", "bad_message" };

        readonly Options options;
        readonly Action<byte[]> send;
        readonly SortedDictionary<int, Bot> bots = new SortedDictionary<int, Bot>();
        long sentTick = -1, answeredTick = -1, appliedTick = -1, unanswered;

        public Match(Options options, Action<byte[]> send) => (this.options, this.send) = (options, send);

        public Status Status { get; private set; }
        public Fault Refusal { get; private set; }
        public Queue<Fault> Faults { get; } = new Queue<Fault>();
        public bool AwaitsServer => Status == Status.Connecting || unanswered > 0;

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

        public void Closed()
        {
            if (Status == Status.Ready) Status = Status.Connecting;
        }

        /// <summary>Throws if the frame is not a Sparring message.</summary>
        public void Receive(byte[] frame)
        {
            var message = (Map)MsgPack.Decode(frame);
            switch (message["type"])
            {
                case "welcome": Start(); return;
                case "error": TakeError(ReadFault(message)); return;
                case "actions": TakeActions(message); break;
                case "spawned": TakeSeeds(message); break;
                case "configured" or "despawned": break;
                default: return;
            }
            if (!message.TryGetValue("errors", out var errors)) return;
            foreach (Map error in (List<object>)errors) Faults.Enqueue(ReadFault(error));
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

        public void Despawn(int id)
        {
            bots.Remove(id);
            if (Status == Status.Ready) send(MsgPack.Encode(new Map { ["type"] = "despawn", ["ids"] = new[] { id } }));
        }

        public BotAction[] Step(long tick, IReadOnlyList<BotState> states, double? time)
        {
            if (Status == Status.Ready && unanswered < options.MaxUnansweredTicks)
            {
                var message = new Map { ["type"] = "tick", ["tick"] = tick, ["applied_tick"] = Math.Min(appliedTick, tick - 1) };
                if (time != null) message["time"] = time;
                Columns.Write(states, message);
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
            bots[id] = new Bot { Spawn = fields, BornAfter = sentTick };
            SendBot("spawn", id, fields);
        }

        void Start()
        {
            Status = Status.Ready;
            sentTick = answeredTick = appliedTick = -1;
            unanswered = 0;
            foreach (var (id, bot) in bots)
            {
                (bot.BornAfter, bot.Plan) = (-1, Array.Empty<BotAction>());
                SendBot("spawn", id, bot.Spawn);
                if (bot.Changes.ToMap() is { Count: > 0 } changes) SendBot("configure", id, changes);
            }
        }

        void SendBot(string type, int id, Map fields)
        {
            fields["id"] = id;
            if (Status == Status.Ready) send(MsgPack.Encode(new Map { ["type"] = type, ["bots"] = new[] { fields } }));
        }

        void TakeActions(Map reply)
        {
            answeredTick = (long)reply["tick"];
            unanswered = Math.Max(unanswered - 1 - (long)reply["skipped"], 0);
            var ids = (List<object>)reply["id"];
            for (var row = 0; row < ids.Count; row++)
            {
                if (!bots.TryGetValue(Convert.ToInt32(ids[row]), out var bot) || answeredTick <= bot.BornAfter) continue;
                (bot.PlanTick, bot.Plan) = (answeredTick, Columns.ReadPlan(reply, row));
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
            unanswered = Math.Max(unanswered - 1, 0);
            Faults.Enqueue(fault);
        }

        static Fault ReadFault(Map error)
        {
            error.TryGetValue("id", out var id);
            return new Fault((string)error["code"], (string)error["message"], (int?)(long?)id);
        }
    }
}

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
        readonly Buttons buttons;
        Backoff backoff = new Backoff();
        Pacing pacing;
        long answeredTick = -1, appliedTick = -1, unanswered;
        bool replayDue;

        public Match(Options options, Action<byte[]> send)
        {
            (this.options, this.send, history) = (options, send, new History(options.TickRate));
            pacing = new Pacing(options);
            Bots = new Roster(options.TickRate, SendControl, Faults);
            MapChanges = new MapChanges(SendControl, Faults);
            Recording = new Recording(Faults);
            buttons = new Buttons(Faults);
        }

        public Roster Bots { get; }
        public MapChanges MapChanges { get; }
        public Recording Recording { get; }
        public Status Status { get; private set; }
        public Fault Refusal { get; private set; }
        public Queue<Fault> Faults { get; } = new Queue<Fault>();
        public bool AwaitsServer => Status == Status.Connecting || unanswered > 0;
        public bool AwaitsRecording => unanswered > 0 && Recording.Pending;
        /// <summary>Between a drain and the next welcome, for as long as a failed attempt is no fault.</summary>
        public bool Moving => Status == Status.Connecting && backoff.Planned;
        public IReadOnlyList<MapInfo> Maps { get; private set; } = Array.Empty<MapInfo>();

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
            Recording.Abandon();
            return backoff.NextWaitS();
        }

        /// <summary>Throws if the frame is not a Sparring message.</summary>
        public void Receive(byte[] frame)
        {
            var message = (Map)MsgPack.Decode(frame);
            switch (message["type"])
            {
                case "welcome": Start(message); break;
                case "draining" when Status == Status.Ready:
                    (Status, backoff) = (Status.Connecting, Backoff.AfterDrain());
                    Recording.Abandon();
                    break;
                case "error": TakeError(message); break;
                case "actions": TakeActions(message); break;
                case "spawned" or "configured" or "despawned" or "navigating": Bots.TakeControlReply(message); break;
                case "blocked" or "linked" or "placed" or "freed": MapChanges.TakeReply(message); break;
            }
        }

        public void Spawn(long id, Controls controls, int? seed)
        {
            var fields = controls?.ToMap() ?? new Map();
            if (seed != null) fields["seed"] = seed;
            Bots.Spawn(id, fields, history.NextSerial);
        }

        public void SpawnPlayer(long id, string player, Controls controls) =>
            Bots.Spawn(id, new Map(controls?.ToMap() ?? new Map()) { ["player"] = player }, history.NextSerial);

        public BotAction[] Step(long tick, IReadOnlyList<BotState> states, double? time, IReadOnlyList<ActorState> actors)
        {
            var people = Bots.People(states);
            Map message;
            try
            {
                message = Columns.Write("tick", tick, time, states, actors);
            }
            catch (ArgumentException)
            {
                Recording.Lose(tick, people, Recording.Refused);
                throw;
            }
            history.Keep(tick, time, states, actors);
            pacing.Stepped(tick);
            var limit = Math.Max(options.MaxUnansweredTicks, people.Length > 0 ? Recording.MaxUnanswered : 0);
            if (Status != Status.Ready || unanswered >= limit)
            {
                Recording.Lose(tick, people, Status == Status.Ready ? Recording.Backlog : Recording.NoConnection);
            }
            else if (people.Length == 0 && pacing.Holds(states, unanswered))
            {
                pacing.Hold(states);
            }
            else
            {
                if (pacing.Release(states, actors != null) is { } merged) message = Columns.Write("tick", tick, time, merged, actors);
                buttons.Write(states, people, message);
                if (replayDue) SendReplay();
                message["applied_tick"] = Math.Min(appliedTick, tick - 1);
                send(MsgPack.Encode(message));
                Bots.SentTick = Math.Max(Bots.SentTick, tick);
                unanswered++;
                Recording.Sent(tick, people, unanswered);
            }
            appliedTick = answeredTick;
            return states.Select(state => Bots.ActionFor(tick, state)).ToArray();
        }

        void Start(Map welcome)
        {
            history.Fit(welcome);
            Recording.Fit(welcome);
            buttons.Fit(welcome);
            Maps = Columns.Entries(welcome, "maps").Select(entry => new MapInfo(entry)).ToArray();
            replayDue = ((List<object>)welcome["features"]).Contains("replay");
            (Status, backoff, pacing, unanswered) = (Status.Ready, new Backoff(), pacing.ForNextConnection(), 0);
            answeredTick = appliedTick = -1;
            MapChanges.MoveToNewConnection();
            Bots.MoveToNewConnection();
        }

        void SendControl(Map message)
        {
            if (Status == Status.Ready) send(MsgPack.Encode(message));
        }

        void SendReplay()
        {
            replayDue = false;
            foreach (var past in history.Replay(Bots.Replays)) send(MsgPack.Encode(past));
        }

        void TakeActions(Map reply)
        {
            (answeredTick, backoff) = ((long)reply["tick"], Backoff.AfterLoss());
            unanswered = answeredTick >= Bots.SentTick ? 0 : Math.Max(unanswered - 1 - (long)reply["skipped"], 0);
            Bots.TakeActions(answeredTick, reply, buttons.OfModel);
            if (pacing.Answered(answeredTick, unanswered)) Faults.Enqueue(Pacing.LateReplies);
            Recording.Answered(reply);
        }

        void TakeError(Map error)
        {
            var fault = Columns.ReadFault(error);
            if (Status == Status.Connecting && FinalCodes.Contains(fault.Code)) (Status, Refusal) = (Status.Refused, fault);
            Bots.Crowded |= fault.Code == "rate_limited";
            unanswered = Math.Max(unanswered - 1 - (long)error.GetValueOrDefault("skipped", 0L), 0);
            if (!Moving) Faults.Enqueue(fault);
            if (error.ContainsKey("tick")) Recording.Answered(error);
        }
    }
}

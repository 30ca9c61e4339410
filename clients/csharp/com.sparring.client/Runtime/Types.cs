// What a game gives the client and gets from it. Angles and positions are in the game's own convention.
// An id is any integer but -1, which is nobody. Each int field for one has a twin, ending in 64, for ids that need a long.
using System;
using System.Collections.Generic;
using System.Linq;

namespace Sparring
{
    public enum Status { Connecting, Ready, Refused }

    public sealed class Options
    {
        /// <summary>wss:// trusts the system's authorities, or with .NET on Linux those in SSL_CERT_FILE. TLS has not been run under Mono.</summary>
        public string Url = "ws://127.0.0.1:8765/v1/play";
        public string Engine = "unity";
        public double TickRate;
        public double? UnitsPerMetre;
        public string Model, Token;
        /// <summary>How many ticks late a reply may be and still be followed.</summary>
        public int PlanTicks = 8;
        /// <summary>While this many await a reply, further ticks are not sent, unless they name a person.</summary>
        public int MaxUnansweredTicks = 256;
    }

    /// <summary>One bot or recorded person at one tick. A nullable field is given for all of a tick's bots or none.</summary>
    public sealed class BotState
    {
        public int Id, TargetId = -1;
        public float Yaw, Pitch;
        public (float X, float Y, float Z) Eye, Target;
        public bool Visible;
        public (float X, float Y, float Z)? Velocity, TargetVelocity;
        public float? TargetHeight, RecoilYaw, RecoilPitch, MoveForward, MoveRight;
        public bool? Fired, Projectile, Fire, AimDownSights, Crouch, Jump, Sprint, Hit, Kill, Died;
        public float? Health;
        public (float X, float Y, float Z)? Feet;
        /// <summary>Eight distances to a wall or drop: straight ahead, and then round to the right in steps of 45 degrees.</summary>
        public IReadOnlyList<float> Walls;
        /// <summary>Actors' ids; null is nobody. It sees those with a clear line to its eye, in any direction.</summary>
        public IReadOnlyCollection<int> Sees, Hears;
        public int HurtBy = -1;
        /// <summary>If given, it is used in place of its int twin.</summary>
        public long? Id64, TargetId64, HurtBy64;
        /// <summary>If given, it is used in place of its int twin.</summary>
        public IReadOnlyCollection<long> Sees64, Hears64;
        /// <summary>The names of the game's own buttons that a recorded person held since the last tick. A bot's are ignored.</summary>
        public IReadOnlyCollection<string> Buttons;

        internal long WholeId => Id64 ?? Id;
        internal long WholeTargetId => TargetId64 ?? TargetId;
        internal long WholeHurtBy => HurtBy64 ?? HurtBy;
        internal long[] WholeSees() => Whole(Sees64, Sees);
        internal long[] WholeHears() => Whole(Hears64, Hears);

        internal BotState Copy()
        {
            var copy = (BotState)MemberwiseClone();
            (copy.Walls, copy.Sees64, copy.Hears64) = (Walls?.ToArray(), WholeSees(), WholeHears());
            return copy;
        }

        static long[] Whole(IEnumerable<long> wide, IEnumerable<int> narrow) =>
            (wide ?? narrow?.Select(id => (long)id))?.ToArray() ?? Array.Empty<long>();
    }

    /// <summary>Someone who can be fought or hit. A nullable field is given for all of a tick's actors or none.</summary>
    public sealed class ActorState
    {
        public int Id;
        /// <summary>If given, it is used in place of Id.</summary>
        public long? Id64;
        /// <summary>The body's centre.</summary>
        public (float X, float Y, float Z) Position;
        /// <summary>-1 is no team.</summary>
        public int Team = -1;
        public (float X, float Y, float Z)? Velocity;
        public float? Height;

        internal ActorState Copy() => (ActorState)MemberwiseClone();
    }

    /// <summary>What a bot wants for the next tick.</summary>
    public struct BotAction
    {
        /// <summary>
        /// False when it has no plan: the view is its own, everything is released, and the game's logic should take over.
        /// </summary>
        public bool Served;
        public float Yaw, Pitch, MoveForward, MoveRight;
        public bool Fire, AimDownSights, Crouch, Jump, Sprint;
        public int LateTicks;
        /// <summary>Whom it fights or watches for, in a tick with actors, or else -1.</summary>
        public long TargetId64;
        /// <summary>TargetId64, or -1 if that does not fit.</summary>
        public int TargetId;
        /// <summary>Its present skill, while any bot of the reply has a KillShare.</summary>
        public float? Skill;
        /// <summary>The id of the one to hold, for a bot with Weapons, or else -1.</summary>
        public int Weapon;
        int buttons;

        /// <summary>The names of the game's own buttons that it holds. It is never null.</summary>
        public IReadOnlyList<string> Buttons
        {
            readonly get => HeldButtons.At(buttons);
            set => buttons = HeldButtons.NumberOf(value);
        }

        /// <summary>Whether it holds a button, built in or the game's own, by its name in the protocol.</summary>
        public readonly bool Holds(string button) => button switch
        {
            "fire" => Fire,
            "aim_down_sights" => AimDownSights,
            "crouch" => Crouch,
            "jump" => Jump,
            "sprint" => Sprint,
            _ => Buttons.Contains(button),
        };
    }

    /// <summary>An error about one bot, or one block, link or item, or with neither id about a message or the connection.</summary>
    public sealed class Fault
    {
        public readonly string Code, Message;
        public readonly long? Id64;
        /// <summary>Id64, or null if that does not fit.</summary>
        public readonly int? Id;
        /// <summary>The block, link or item that was refused.</summary>
        public readonly int? ChangeId;

        public Fault(string code, string message, int? id = null) => (Code, Message, Id, Id64) = (code, message, id, id);

        public Fault(string code, string message, int? id, int? changeId) : this(code, message, id) => ChangeId = changeId;

        internal Fault(long? id, string code, string message) : this(code, message, Columns.Narrow(id)) => Id64 = id;

        public override string ToString() => $"{Code}: {Message}";
    }
}

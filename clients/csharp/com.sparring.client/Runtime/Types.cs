// What a game gives the client and gets from it. Angles and positions are in the game's own convention.
namespace Sparring
{
    public enum Status { Connecting, Ready, Refused }

    public sealed class Options
    {
        public string Url = "ws://127.0.0.1:8765/v1/play";
        public string Engine = "unity";
        public double TickRate;
        public double? UnitsPerMetre;
        public string Model, Token;
        /// <summary>How many ticks late a reply may be and still be followed.</summary>
        public int PlanTicks = 8;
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

        internal BotState Copy() => (BotState)MemberwiseClone();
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
    }

    /// <summary>An error about one bot, or with no Id about a whole message or the connection.</summary>
    public sealed class Fault
    {
        public readonly string Code, Message;
        public readonly int? Id;

        public Fault(string code, string message, int? id = null) => (Code, Message, Id) = (code, message, id);

        public override string ToString() => $"{Code}: {Message}";
    }
}

// Bots that track a target circling them. Usage: dotnet run -- [URL [SECONDS [BOTS]]]
using Sparring;

const int TickRate = 60;
var seconds = args.Length > 1 ? int.Parse(args[1]) : 10;
var count = args.Length > 2 ? int.Parse(args[2]) : 3;

var options = new Options { TickRate = TickRate, Token = Environment.GetEnvironmentVariable("SPARRING_TOKEN") };
if (args.Length > 0) options.Url = args[0];
using var client = new Client(options);
client.Faulted += fault => Console.WriteLine(fault);

var bots = new BotState[count];
for (var id = 0; id < count; id++)
{
    bots[id] = new BotState { Id = id, Eye = (0, 1.6f, 0), TargetId = 0, Visible = true };
    client.Spawn(id, new Controls().Identity("high"), seed: id);
}

for (var tick = 0; tick < seconds * TickRate && client.Status != Status.Refused; tick++)
{
    var bearing = 1 + 0.3f * tick / TickRate;
    foreach (var bot in bots) bot.Target = (12 * MathF.Sin(bearing), 1.6f, 12 * MathF.Cos(bearing));

    var actions = client.Step(tick, bots);
    // A game would run its own behaviour tree for a bot that is not Served.
    for (var i = 0; i < count; i++) (bots[i].Yaw, bots[i].Pitch) = (actions[i].Yaw, actions[i].Pitch);

    if (tick % 30 == 0)
    {
        var error = bots.Average(bot => Hypot(Math.IEEERemainder(bearing * 180 / Math.PI - bot.Yaw, 360), bot.Pitch));
        Console.WriteLine($"{actions.Count(action => action.Served)} of {count} bots served, {error:F1} degrees off");
    }
    Thread.Sleep(1000 / TickRate);
}
return client.Status == Status.Refused ? 1 : 0;

static double Hypot(double x, double y) => Math.Sqrt(x * x + y * y);

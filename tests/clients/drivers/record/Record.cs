// A person plays among bots once a file exists, and the game closes. Usage: Record URL FILE TICKS BOTS WAIT_S
// A last argument names a button for the person to hold on odd ticks. Play then lasts until bot 1 has tapped it.
using Sparring;

using var client = new Client(new Options { Url = args[0], TickRate = 30 });
client.Faulted += fault => Console.WriteLine(fault);
var states = Enumerable.Range(0, 1 + int.Parse(args[3])).Select(id => new BotState { Id = id }).ToArray();
client.SpawnPlayer(0, "ada");
foreach (var bot in states.Skip(1)) client.Spawn(bot.Id);

while (client.Status != Status.Ready) Idle();
Console.WriteLine("ready");
while (!File.Exists(args[1])) Idle();
var changesDue = args.Length > 5 ? 2 : 0;
for (var tick = 0; tick < int.Parse(args[2]) || changesDue > 0; tick++)
{
    states[0].Buttons = tick % 2 == 1 ? args[5..] : null;
    var actions = client.Step(tick, states);
    if (changesDue == 0) continue;
    if (actions[1].Served && actions[1].Holds(args[5]) == (changesDue == 2)) changesDue--;
    Idle();
}
Console.WriteLine("played");
client.Close(double.Parse(args[4]));
Console.WriteLine($"closed with {client.UnrecordedTicks}");

void Idle()
{
    client.Update();
    Thread.Sleep(5);
}

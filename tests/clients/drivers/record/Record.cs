// A person plays among bots once a file exists, and the game closes. Usage: Record URL FILE TICKS BOTS WAIT_S
using Sparring;

using var client = new Client(new Options { Url = args[0], TickRate = 30 });
client.Faulted += fault => Console.WriteLine(fault);
var states = Enumerable.Range(0, 1 + int.Parse(args[3])).Select(id => new BotState { Id = id }).ToArray();
client.SpawnPlayer(0, "ada");
foreach (var bot in states.Skip(1)) client.Spawn(bot.Id);

while (client.Status != Status.Ready) Idle();
Console.WriteLine("ready");
while (!File.Exists(args[1])) Idle();
for (var tick = 0; tick < int.Parse(args[2]); tick++) client.Step(tick, states);
Console.WriteLine("played");
client.Close(double.Parse(args[4]));
Console.WriteLine($"closed with {client.UnrecordedTicks}");

void Idle()
{
    client.Update();
    Thread.Sleep(5);
}

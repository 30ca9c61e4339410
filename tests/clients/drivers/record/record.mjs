// A person plays among bots once a file exists, and the game closes. Usage: record.mjs URL FILE TICKS BOTS WAIT_S
// A last argument names a button for the person to hold on odd ticks. Play then lasts until bot 1 has tapped it.
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { SparringClient } from "../../../../clients/javascript/src/index.js";

const [url, file, ticks, bots, waitS, button] = process.argv.slice(2);
const onFault = ({ code, message }) => console.log(`${code}: ${message}`);
const client = new SparringClient(url, { engine: "unreal", tick_rate: 30, timeout_s: Number(waitS), onFault });
const states = Array.from({ length: 1 + Number(bots) }, (_, id) => ({ id, yaw: 0, pitch: 0, eye: [0, 0, 0] }));
client.spawnPlayer(0, "ada");
for (const { id } of states.slice(1)) client.spawn(id);

while (!client.connected) await sleep(5);
console.log("ready");
while (!existsSync(file)) await sleep(5);
let changesDue = button ? 2 : 0;
for (let tick = 0; tick < Number(ticks) || changesDue; tick++) {
  states[0].buttons = new Set(button && tick % 2 ? [button] : []);
  const actions = client.step(tick, states);
  if (!changesDue) continue;
  if (actions.get(1)?.holds(button) === (changesDue === 2)) changesDue--;
  await sleep(5);
}
console.log("played");
await client.close();
console.log(`closed with ${client.unrecordedTicks}`);

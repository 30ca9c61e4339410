// Bots that track a target circling them. Usage: node example.js [URL [SECONDS [BOTS]]]
// Node.js 20 also needs --experimental-websocket.

import { SparringClient } from "./src/index.js";

const TICK_RATE = 60;
const [url = "ws://127.0.0.1:8765/v1/play", seconds = 10, count = 3] = process.argv.slice(2);

const client = new SparringClient(url, {
  engine: "godot", // Y up, radians and metres, as in three.js
  tick_rate: TICK_RATE,
  token: process.env.SPARRING_TOKEN,
  onFault: ({ code, message }) => console.log(`${code}: ${message}`),
});
const bots = Array.from({ length: Number(count) }, (_, id) => ({ id, yaw: 0, pitch: 0, eye: [0, 1.6, 0] }));
for (const { id } of bots) client.spawn(id, { seed: id });

for (let tick = 0; tick < seconds * TICK_RATE && client.status !== "refused"; tick++) {
  const bearing = 1 + (0.3 * tick) / TICK_RATE;
  const target = [-12 * Math.sin(bearing), 1.6, -12 * Math.cos(bearing)];

  const actions = client.step(
    tick,
    bots.map((bot) => ({ ...bot, target_id: 0, target, visible: true })),
  );
  for (const bot of bots) {
    // With no action, a game would release the bot's buttons and run its own behaviour tree.
    const action = actions.get(bot.id);
    if (action) [bot.yaw, bot.pitch] = [action.yaw, action.pitch];
  }

  if (tick % 30 === 0) {
    const errors = bots.map(({ yaw, pitch }) => Math.acos(Math.cos(bearing - yaw) * Math.cos(pitch)));
    const meanDeg = (errors.reduce((sum, error) => sum + error, 0) / bots.length) * (180 / Math.PI);
    console.log(`${actions.size} of ${bots.length} bots served, ${meanDeg.toFixed(1)} degrees off`);
  }
  await new Promise((resolve) => setTimeout(resolve, 1000 / TICK_RATE));
}
if (!client.connected) process.exitCode = 1;
client.close();

// A worse network than the real one, laid over a real websocket.

const LOSABLE = new Set(["tick", "actions"]);

/**
 * A class that SparringClient can use as its WebSocket. `conditions` is read for every message: each way takes half of
 * `lagMs`, and drops the share `loss` of the ticks and their replies. Like any websocket it keeps the order.
 */
export function impairedWebSocket(conditions) {
  function lane() {
    const waiting = [];
    const release = () => {
      while (waiting.length && waiting[0].dueMs <= performance.now()) waiting.shift().deliver();
      if (waiting.length) setTimeout(release, waiting[0].dueMs - performance.now());
    };
    return (deliver, frame) => {
      if (frame && Math.random() < conditions.loss && LOSABLE.has(JSON.parse(frame).type)) return;
      if (waiting.push({ deliver, dueMs: performance.now() + conditions.lagMs / 2 }) === 1) release();
    };
  }

  return class {
    constructor(url) {
      const [socket, up, down] = [new WebSocket(url), lane(), lane()];
      this.send = (frame) => up(() => socket.readyState === WebSocket.OPEN && socket.send(frame), frame);
      this.close = () => socket.close();
      // A close takes the same lane as the messages, or it would overtake the error that explains it.
      for (const handler of ["onopen", "onmessage", "onerror", "onclose"]) {
        socket[handler] = (event) => down(() => this[handler]?.(event), event.data);
      }
    }
  };
}

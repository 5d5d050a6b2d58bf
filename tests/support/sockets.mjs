// Raw connections on loopback, for clients that an HTTP library cannot imitate.
import { once } from "node:events";
import net from "node:net";
import { range } from "./expect.mjs";

/** More connections at once could overflow the listen backlog. */
const CONNECTIONS_AT_ONCE = 500;

export async function freePort() {
  await using probe = net.createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  return probe.address().port;
}

export async function openSockets({ port }, count, localAddress) {
  const sockets = [];
  while (sockets.length < count) {
    const group = range(Math.min(CONNECTIONS_AT_ONCE, count - sockets.length), () =>
      net.connect({ port, host: "127.0.0.1", localAddress }).on("error", () => {}),
    );
    await Promise.all(group.map((socket) => once(socket, "connect")));
    sockets.push(...group);
  }
  return sockets;
}

/**
 * Sends each target, or list of targets, on a connection of its own from this address, and reads
 * only the start of the answer. A socket's `readableLength` shows whether that has come.
 */
export async function sendUnread(server, from, targets) {
  const sockets = await openSockets(server, targets.length, from);
  for (const [k, socket] of sockets.entries()) {
    const lines = [targets[k]].flat().map((target) => `GET ${target} HTTP/1.1\r\nHost: a\r\n\r\n`);
    socket.write(lines.join(""));
  }
  return sockets;
}

export function closeAll(sockets) {
  for (const socket of sockets) socket.destroy();
}

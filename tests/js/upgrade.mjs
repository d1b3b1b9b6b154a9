// Usage: node upgrade.mjs ORIGIN PATH TOKEN. Connects by polling, upgrades, and prints the answer to one request.
import { io } from "socket.io-client";

const [origin, path, token] = process.argv.slice(2);
const socket = io(origin, { path, auth: { token }, reconnection: false });
socket.on("connect_error", (error) => {
  throw error;
});
const { engine } = socket.io;
const began = engine.transport.name;
await new Promise((resolve) => engine.once("upgrade", resolve));
const { success } = await socket.emitWithAck("tournament:leave");
console.log(JSON.stringify({ transports: [began, engine.transport.name], success }));
socket.disconnect();

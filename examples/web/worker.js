// The bots think here, so that the page never waits for them.
import { loadBots } from "./bots/index.js";

const loading = loadBots();

onmessage = async ({ data: request, ports: [reply] }) => {
  try {
    reply.postMessage((await loading).move(request));
  } catch (error) {
    reply.postMessage({ error: error.message });
  }
};

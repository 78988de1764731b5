// The Worker in which the learner's code runs, beside an instance of the program that checks it.

import type { JobOrder } from "../frame.ts";
import { Checker } from "./checker.ts";
import type { FromWorker, ToWorker } from "./messages.ts";
import { Python } from "./python.ts";

/** Python is given no JavaScript object. These are removed as well, so that one would lead nowhere. */
const WAYS_OUT = [
  ...["fetch", "XMLHttpRequest", "WebSocket", "WebSocketStream", "WebTransport", "EventSource", "importScripts"],
  ...["indexedDB", "caches", "navigator", "Worker", "BroadcastChannel", "webkitRequestFileSystemSync"],
];

const post = (message: FromWorker) => postMessage(message);
let checker: Checker;
let wanted: JobOrder | null = null;
let jobs = Promise.resolve();

function closeWaysOut(): void {
  for (let scope = globalThis; scope; scope = Object.getPrototypeOf(scope)) {
    for (const name of WAYS_OUT) Reflect.deleteProperty(scope, name);
  }
}

async function receive(message: ToWorker): Promise<void> {
  if ("load" in message) {
    checker = new Checker(await Python.load(message.load), post);
    await checker.load(message.load.program);
    closeWaysOut();
    return post("ready");
  }
  const order = (wanted = message.job);
  if (order) await (jobs = jobs.then(() => checker.run(order, () => wanted === order)));
}

onmessage = ({ data }: MessageEvent<ToWorker>) => {
  receive(data).catch((error) => post({ failure: error instanceof Error ? error.message : String(error) }));
};

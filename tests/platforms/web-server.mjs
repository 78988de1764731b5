// Serves the built sites to the tests, as a plain web server does: with no special headers.

import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";

const TYPES = {
  ".html": "text/html",
  ".css": "text/css",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".wasm": "application/wasm",
};

/** Serves the folder SITE, which holds the sites `plain` and `class`. */
export class Server {
  /** The path of each file that has been sent. */
  sent = [];
  #held = new Map();
  #server = http.createServer((request, response) => this.#answer(request, response));

  async start() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.origin = `http://127.0.0.1:${this.#server.address().port}`;
  }

  /** Keeps back the file with this name, until the returned function is called. */
  hold(name) {
    const { promise, resolve } = Promise.withResolvers();
    this.#held.set(name, promise);
    return resolve;
  }

  stop() {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  async #answer(request, response) {
    const { pathname } = new URL(request.url, this.origin);
    const file = path.join(process.env.SITE, pathname.replace(/\/$/, "/index.html"));
    await this.#held.get(path.basename(file));
    if (!fs.existsSync(file)) return response.writeHead(404, { "Content-Type": "text/html" }).end("Not found");
    this.sent.push(file);
    response.setHeader("Content-Type", TYPES[path.extname(file)] ?? "application/octet-stream");
    response.end(fs.readFileSync(file));
  }
}

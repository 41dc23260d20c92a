// What the tests share: the two programs, built once, and one Chromium for each file of tests.
// Each test has its own root, marks, server and browser profile.
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import assert from "node:assert/strict";
import { chromium } from "playwright-core";

export const password = "correct horse battery";
export const desktop = { width: 1400, height: 900 };
export const phone = { width: 390, height: 844 };
const patience = 15_000; // in milliseconds; only a failing test waits so long

const repository = fileURLToPath(new URL("..", import.meta.url));
const bin = path.join(repository, "browser", "node_modules", ".rssd"); // where Go can reuse the last build
execFileSync("go", ["build", "-o", bin + path.sep, "./cmd/rss", "./cmd/rssd"], { cwd: repository, stdio: "inherit" });

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM || execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
});
after(() => browser.close());

/** Repeats a check until it stops throwing, and returns its result. */
export async function eventually(check) {
  for (const end = Date.now() + patience; ; await sleep(50)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

/** A root with its marks and its `rss serve`. All of it is removed when the test ends. */
class Site {
  url = "";
  #server;
  #home = fs.mkdtempSync(path.join(os.tmpdir(), "rssd-browser-"));
  root = path.join(this.#home, "root");
  #env = { HOME: this.#home, RSSD_ROOT: this.root, RSS_PASSWORD: password, TZ: "UTC" };
  #closers = [];
  #faults = [];

  /** Runs rss or rssd on the root, and returns what it printed. */
  async run(program, ...args) {
    return (await promisify(execFile)(path.join(bin, program), args, { env: this.#env })).stdout;
  }

  /** Starts the server. After stop, it comes back at the same address. */
  async start() {
    const listen = this.url ? new URL(this.url).host : "127.0.0.1:0";
    const args = ["serve", "--manage", "--allow-private", "--listen", listen];
    this.#server = spawn(path.join(bin, "rss"), args, { env: this.#env, stdio: ["ignore", "pipe", "inherit"] });
    this.url = await new Promise((resolve, reject) => {
      let said = "";
      this.#server.stdout.on("data", (text) => {
        const address = /http:\/\/127\.0\.0\.1:\d+(?=\D)/.exec((said += text));
        if (address) resolve(address[0]);
      });
      this.#server.on("exit", () => reject(new Error("rss serve has ended: " + said)));
    });
  }

  /** Kills the server, as if the network had gone. */
  async stop() {
    if (this.#server?.kill("SIGKILL")) await once(this.#server, "exit");
  }

  /** Makes the server leave all requests hanging, until it is stopped. */
  freeze() {
    this.#server.kill("SIGSTOP");
  }

  /** Serves files, by their paths, on loopback, and returns the address. The test may change them later. */
  async publish(files) {
    const server = http.createServer(({ url }, response) => response.writeHead(url in files ? 200 : 404).end(files[url]));
    await once(server.listen(0, "127.0.0.1"), "listening");
    this.#closers.push(() => server.close().closeAllConnections());
    return `http://127.0.0.1:${server.address().port}`;
  }

  /** Logs in with a new profile, and returns its page. The options are those of Playwright's newContext. */
  async login(options = {}) {
    const context = await browser.newContext({ baseURL: this.url, viewport: desktop, serviceWorkers: "block", ...options });
    this.#closers.push(() => context.close());
    context.setDefaultTimeout(patience);
    context.on("weberror", (fault) => this.#faults.push(fault.error().stack));
    context.on("console", (line) => /Content.Security.Policy/.test(line.text()) && this.#faults.push(line.text()));
    const page = await context.newPage();
    await page.goto("/login");
    await page.fill("[name=password]", password);
    await page.press("[name=password]", "Enter");
    await page.waitForURL("/");
    return page;
  }

  /** Fails if a script has thrown, or a page has broken its Content-Security-Policy. */
  async close() {
    for (const close of this.#closers) await close();
    await this.stop();
    await eventually(() => fs.rmSync(this.#home, { recursive: true })); // a poll that the server began may still write
    assert.deepEqual(this.#faults, []);
  }
}

/** Returns a running Site with the root of `rssd demo`. */
export async function demo(t) {
  const site = new Site();
  t.after(() => site.close());
  const { port } = new URL(await site.publish({})); // so that a later poll of the samples reaches no stranger
  await site.run("rssd", "demo", "--port", port, site.root);
  await site.start();
  return site;
}

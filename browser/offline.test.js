import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { demo, eventually, phone } from "./harness.js";

const picture = fs.readFileSync(new URL("../cmd/rss/internal/web/static/icon.png", import.meta.url));

/** Adds the feed "birds", whose posts have a kept picture each, and are the newest of all. */
async function addBirds(site) {
  const files = {};
  const address = await site.publish(files);
  const now = Date.now();
  const items = ["Wren", "Heron", "Swift"].map((bird, i) => {
    files[`/${bird}.png`] = picture;
    return `<item><guid>${bird}</guid><title>${bird}</title><pubDate>${new Date(now - (i + 1) * 1000).toUTCString()}</pubDate>
      <description><![CDATA[<p>The ${bird} costs $&amp; and $1.</p><img src="${address}/${bird}.png">]]></description></item>`;
  });
  files["/feed"] = `<rss version="2.0"><channel><title>Birds</title>${items.join("")}</channel></rss>`;
  await site.run("rssd", "add", address + "/feed", "--name", "birds", "--tag", "L'été & co", "--keep-images", "--poll");
}

/** Returns the addresses in each of the worker's caches. */
const stored = (page) =>
  page.evaluate(async () => {
    const addresses = async (name) => (await (await caches.open(name)).keys()).map(({ url }) => url.slice(location.origin.length));
    return Object.fromEntries(await Promise.all((await caches.keys()).map(async (name) => [name, await addresses(name)])));
  });

const keptPictures = async (page) => (await stored(page)).kept.filter((address) => address.startsWith("/media/"));
const queued = async (page) => (await stored(page)).queued ?? [];
const titles = (page) => page.locator("#list li .title").allTextContents();
const birdsThatAre = async (site, state) => (await site.run("rss", "search", `feed:birds is:${state}`, "--json").catch(() => "")).match(/(?<="title": ?")\w+/g) ?? [];
const count = async (page, list) => Number(await page.locator(`#side a[href="${list}"] .count`).allTextContents());

/** Returns a site and a page whose worker has kept all that there is. */
async function synced(t, options) {
  const site = await demo(t);
  await addBirds(site);
  const page = await site.login({ serviceWorkers: "allow", ...options });
  await eventually(async () => assert.equal((await keptPictures(page)).length, 3));
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  return { site, page };
}

/** Opens an entry from the list, and waits for it. */
async function open(page, title) {
  await page.locator("#list li a", { hasText: title }).click();
  await page.locator("#entry h1", { hasText: title }).waitFor();
}

test("lists, entries and pictures are there without the server", async (t) => {
  const { site, page } = await synced(t, { viewport: phone });
  const online = await titles(page);
  const session = await page.context().newCDPSession(page);
  const { installabilityErrors } = await session.send("Page.getInstallabilityErrors");
  assert.deepEqual(installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito"), []);
  await session.send("Network.clearBrowserCache");
  await site.stop();

  const response = await page.reload();
  assert.match(response.headers()["content-security-policy"], /^default-src 'none'/);
  assert.deepEqual(await titles(page), online);
  await page.goto("/tag/" + encodeURIComponent("L'été & co"));
  assert.deepEqual(await titles(page), ["Wren", "Heron", "Swift"]);

  await open(page, "Heron");
  await page.reload();
  assert.equal(await page.innerText("#entry .body p"), "The Heron costs $& and $1.");
  await page.waitForFunction(() => document.querySelector("#entry .body img").naturalWidth === 512);
  assert.equal(await page.isVisible("#list"), false);
  assert.match(await page.textContent("#list h2"), /L'été & co/);

  assert.equal((await page.goto("/feeds")).status(), 503);
  assert.match(await page.innerText("[role=alert]"), /cannot be reached/);
});

test("marks made offline show at once, and lose to later ones from elsewhere", async (t) => {
  const { site, page } = await synced(t);
  const unread = await count(page, "/");
  site.freeze();
  await open(page, "Wren");
  await eventually(async () => assert.equal((await queued(page)).length, 1));
  await site.stop();
  await page.keyboard.press("s");
  await open(page, "Heron");
  await eventually(async () => assert.equal((await queued(page)).length, 3));

  await page.goto("/feed/birds");
  assert.deepEqual(await titles(page), ["Swift"]);
  assert.deepEqual([await count(page, "/"), await count(page, "/feed/birds")], [unread - 2, 1]);
  await page.goto("/search?q=is%3Astarred");
  assert.deepEqual(await titles(page), ["Wren"]);
  await open(page, "Wren");
  await page.locator("#entry button[value=unstar]").waitFor();

  await site.run("rss", "mark", "unread", "birds:2");
  await site.start();
  await page.goto("/feed/birds");
  await eventually(async () => assert.deepEqual(await queued(page), []));
  assert.deepEqual(await birdsThatAre(site, "unread"), ["Heron", "Swift"]);
  assert.deepEqual(await birdsThatAre(site, "starred"), ["Wren"]);
});

test("a sync fetches only what is new, and drops what is gone", async (t) => {
  const { site, page } = await synced(t);
  const fetched = [];
  page.context().on("request", (request) => request.serviceWorker() && fetched.push(request.url()));
  await site.run("rss", "mark", "read", "birds:1", "birds:2");
  await site.run("rss", "mark", "star", "birds:2");
  await page.evaluate(() => navigator.serviceWorker.controller.postMessage("sync"));
  await eventually(async () => assert.equal((await keptPictures(page)).length, 2));
  assert.equal(fetched.filter((address) => /[?&]v=|\/media\//.test(address)).length, 1); // Heron, which is now read

  await open(page, "Swift"); // a mark that the server has, but not yet the index
  await eventually(async () => assert.equal((await stored(page)).sent.length, 1));
  await site.stop();
  await page.goto("/feed/birds");
  assert.deepEqual(await titles(page), []);
});

/** Logs out, and checks what the worker is left with. */
async function logOut(page, left) {
  await page.goto("/settings");
  await page.click('[action="/logout"] button');
  await page.waitForURL("/login");
  await eventually(async () => assert.deepEqual(Object.values(await stored(page)).flat(), left));
}

test("a logout without the server clears it all, and ends the session later", async (t) => {
  const { site, page } = await synced(t);
  await site.stop();
  await logOut(page, ["/logout"]);
  await site.start();
  await page.goto("/");
  assert.equal(new URL(page.url()).pathname, "/login");
});

test("another site's form makes no mark through the worker, and a logout clears it all", async (t) => {
  const { site, page } = await synced(t);
  const id = await page.getAttribute("#list li", "data-id");
  const form = `<!doctype html><form method="post" action="${site.url}/mark"><input name="id" value="${id}"><button name="as" value="star">`;
  await page.goto(await site.publish({ "/": form }));
  await page.click("button");
  await page.getByText("came from another site").waitFor();
  await logOut(page, []);
});

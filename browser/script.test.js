// What static/app.js and its modules add: panes that swap, keys, marks with no reload, and lists that go on.
import assert from "node:assert/strict";
import { test } from "node:test";
import { demo, eventually, password, phone } from "./harness.js";

/** Returns a feed of the posts from 1 to count, newest first. */
function feed(count, body = (n) => `<p>The text of post ${n}.</p>`) {
  const items = Array.from({ length: count }, (_, i) => count - i).map((n) => `<item><guid>post-${n}</guid>
    <title>Post ${n}</title><link>https://example.org/${n}</link><pubDate>${new Date(Date.UTC(2024, 0, n)).toUTCString()}</pubDate>
    <description><![CDATA[${body(n)}]]></description></item>`);
  return `<rss version="2.0"><channel><title>Posts</title>${items.join("")}</channel></rss>`;
}

/** Subscribes to the file /feed as "posts", and shows its list. */
async function posts(t, files, options) {
  const site = await demo(t);
  const address = await site.publish(files);
  await site.run("rssd", "add", "--name", "posts", address + "/feed");
  await site.run("rssd", "poll", "posts");
  const page = await site.login(options);
  await eventually(async () => assert.equal((await page.goto("/feed/posts")).status(), 200));
  return { site, page, address };
}

const row = (page, n) => page.locator("#list li[data-id]").filter({ has: page.getByText(`Post ${n}`, { exact: true }) });
const shows = (page, n) => page.locator("#entry h1").getByText(`Post ${n}`, { exact: true }).waitFor();
const marked = (site, query, want) =>
  eventually(async () => assert.deepEqual((await site.run("rss", "ls", "posts", "--query", query)).match(/Post \d+/g) ?? [], want));

test("the keys read, mark and undo in one page, with no wait for the next entry", async (t) => {
  const { site, page } = await posts(t, { "/feed": feed(5) });
  page.on("load", () => assert.fail("the page was loaded again"));
  const fetched = page.waitForEvent("requestfinished", async (r) => (await (await r.response()).text().catch(() => "")).includes("text of post 2."));
  await page.keyboard.press("j");
  await page.keyboard.press("Enter");
  await shows(page, 5);
  assert.equal(await page.evaluate(() => document.activeElement.tagName), "H1");
  assert.match(await page.title(), /^Post 5/);
  await fetched;

  await page.route(/part=entry/, () => {}); // never answered
  await page.keyboard.press("J");
  await shows(page, 4);
  await page.keyboard.press("s");
  await page.getByRole("status").getByText("Starred.").waitFor();
  await marked(site, "is:starred", ["Post 4"]);
  await page.keyboard.press("Space");
  await shows(page, 3);
  await page.keyboard.press("m");
  await marked(site, "is:read", ["Post 5", "Post 4"]);
  await page.keyboard.press("u");
  await page.keyboard.press("u");
  await marked(site, "is:starred", []);
  await marked(site, "is:read", ["Post 5", "Post 4", "Post 3"]);

  await page.getByRole("button", { name: "Star", exact: true }).click();
  await marked(site, "is:starred", ["Post 3"]);
  await page.getByRole("button", { name: "Unstar" }).click();
  await marked(site, "is:starred", []);

  await page.keyboard.press("?");
  await page.getByRole("dialog", { name: "Keys" }).waitFor();
  await page.keyboard.press("Escape");
  await page.unroute(/part=entry/);
  await page.keyboard.press("/");
  await page.keyboard.type('feed:posts title:"Post 2"\n');
  await row(page, 5).waitFor({ state: "detached" });
  assert.equal(await page.locator("#list li[data-id]").count(), 1);
});

for (const [name, options] of [["desktop", {}], ["phone", { viewport: phone, hasTouch: true }]]) {
  test(`on a ${name}, a list goes on, and Back returns to its place`, async (t) => {
    const { page } = await posts(t, { "/feed": feed(130) }, options);
    await eventually(async () => {
      await page.locator("#list li[data-id]").last().scrollIntoViewIfNeeded();
      assert.equal(await page.locator("#list li[data-id]").count(), 130);
    });
    await row(page, 20).scrollIntoViewIfNeeded();
    const place = await row(page, 20).boundingBox();
    const inPlace = () => eventually(async () => assert.deepEqual(await row(page, 20).boundingBox(), place));
    await row(page, 20).click();
    await shows(page, 20);
    assert.match(page.url(), /\/entry\/[0-9a-f]+\?in=/);
    await page.goBack();
    await inPlace();
    await page.goForward();
    await shows(page, 20);
    await page.keyboard.press("q");
    await inPlace();

    await page.keyboard.press("h");
    await page.locator('#side a[href="/"]').first().press("Enter"); // new counts could replace it in mid-click
    await page.waitForURL("/");
    assert.equal(await page.locator("#side").isVisible(), name === "desktop");
    await page.goBack();
    if (name === "phone") await page.goBack(); // past the side pane
    await inPlace();
  });
}

test("marks and entries from elsewhere show, and move no row", async (t) => {
  const files = { "/feed": feed(3) };
  const { site, page } = await posts(t, files);
  const place = await row(page, 2).boundingBox();
  await site.run("rss", "mark", "read", await row(page, 2).getAttribute("data-id"));
  files["/feed"] = feed(6);
  await site.run("rssd", "poll", "posts");
  await page.locator('#side a[href="/feed/posts"] .count').getByText("5").waitFor();
  await row(page, 2).and(page.locator(":not(.unread)")).waitFor();
  assert.deepEqual(await row(page, 2).boundingBox(), place);
  await page.keyboard.press("r");
  await row(page, 6).waitFor();
});

test("a mark that fails is taken back, and an ended session leads through the login to the entry", async (t) => {
  const { site, page } = await posts(t, { "/feed": feed(3) });
  await page.route("/mark", (route) => route.fulfill({ status: 500 }), { times: 1 });
  await page.keyboard.type("js");
  await page.getByRole("status").getByText("The mark was not stored.").waitFor();
  assert.equal(await page.locator("#list .starred").count(), 0);

  await page.context().clearCookies();
  await row(page, 2).click();
  await page.fill("[name=password]", password);
  await page.press("[name=password]", "Enter");
  await shows(page, 2);
  await marked(site, "is:read", ["Post 2"]);
});

/** Returns a minute of sound, as a WAV file. */
function sound() {
  const rate = 8000;
  const file = Buffer.alloc(44 + 60 * rate, 128);
  file.write("RIFF....WAVEfmt \x10\0\0\0\x01\0\x01\0........\x01\0\x08\0data", "latin1");
  for (const [at, value] of [[4, file.length - 8], [24, rate], [28, rate], [40, file.length - 44]]) file.writeUInt32LE(value, at);
  return file;
}

test("a player remembers its place, and an embed waits for a click", async (t) => {
  const body = '<p>Hear this.</p><audio src="https://example.org/a.wav"></audio><iframe src="https://example.org/player"></iframe>';
  const { page } = await posts(t, { "/feed": feed(1, () => body) });
  await page.route("https://example.org/a.wav", (route) => route.fulfill({ body: sound(), headers: { "Accept-Ranges": "bytes" } }));
  await page.route("https://example.org/player", (route) => route.fulfill({ contentType: "text/html", body: "The player" }));
  await row(page, 1).click();
  await shows(page, 1);
  const player = page.locator("audio");
  await page.keyboard.press("p");
  await eventually(async () => assert.ok(await player.evaluate((audio) => audio.readyState)));
  await player.evaluate((audio) => new Promise((done) => Object.assign(audio, { onseeked: () => done(), currentTime: 30 })));
  await page.reload();
  await page.keyboard.press("p");
  await eventually(async () => assert.ok(await player.evaluate((audio) => audio.readyState)));
  assert.ok((await player.evaluate((audio) => audio.currentTime)) >= 30);

  assert.equal(await page.locator("iframe").count(), 0);
  await page.click("a.embed");
  await page.frameLocator('iframe[sandbox="allow-scripts"][referrerpolicy="no-referrer"]').getByText("The player").waitFor();
});

test("Space reads on into the next feed, and A can be undone", async (t) => {
  const { site, page, address } = await posts(t, { "/feed": feed(2), "/more": feed(7).replace(">Posts<", ">Posts, too<") });
  await site.run("rssd", "add", "--poll", "--name", "more", address + "/more");
  await page.locator('#side a[href="/feed/more"]').waitFor();
  await page.keyboard.press("A");
  await marked(site, "is:read", ["Post 2", "Post 1"]);
  await page.getByRole("button", { name: "Undo" }).waitFor();
  await page.waitForLoadState();
  await page.keyboard.press("u");
  await row(page, 2).waitFor();
  await page.waitForLoadState();
  for (const n of [2, 1, 7]) {
    await page.keyboard.press("Space");
    await shows(page, n);
  }
  await page.getByRole("button", { name: "Next" }).click();
  await shows(page, 6);
});

test("an entry stays unread over a reload, and the keys show its history and its original", async (t) => {
  const files = { "/feed": feed(1) };
  const { site, page } = await posts(t, files, { permissions: ["clipboard-read", "clipboard-write"] });
  files["/feed"] = feed(1, () => "<p>Quite other words stand here.</p>");
  await site.run("rssd", "poll", "posts");
  await page.keyboard.type("jy");
  await page.getByRole("status").getByText("Copied").waitFor();
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), "https://example.org/1");

  await page.keyboard.press("l");
  await marked(site, "is:read", ["Post 1"]);
  await page.keyboard.press("m");
  await marked(site, "is:read", []);
  await page.reload();
  assert.equal(await page.locator("article.unread").count(), 1);

  await page.keyboard.press("d");
  await page.locator("#entry .timeline").waitFor();
  await page.keyboard.press("[");
  await page.waitForURL(/to=/);
  assert.ok(await row(page, 1).isVisible());
});

// The forms, as a user fills them in: feeds, saved searches, mutes, "mark all read" and the settings.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { demo, eventually } from "./harness.js";

const feed = (title, more = "") => `<rss version="2.0"><channel><title>${title}</title>
  <item><guid>1</guid><title>Quince jam</title><description>Boil it.</description></item>
  <item><guid>2</guid><title>Medlar jelly</title><description>Wait for frost.</description>${more}</item></channel></rss>`;

const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const sees = (page, text) => page.getByText(text).first().waitFor();
const lists = (page, want) =>
  eventually(async () => assert.deepEqual((await page.locator("#list .title").allTextContents()).sort(), want));

/** Subscribes to an address at /feeds, and ends on the feed's list. */
async function subscribe(page, address) {
  await page.goto("/feeds");
  await page.fill("[name=url]", address);
  await press(page, "Preview");
  await sees(page, "2 entries at present");
  assert.doesNotMatch(await page.content(), /hush/);
  await page.fill("[name=tags]", "food, späte Früchte");
  await press(page, "Subscribe");
  await lists(page, ["Medlar jelly", "Quince jam"]);
}

test("a feed is added, changed, exported, removed and imported", async (t) => {
  const site = await demo(t);
  const address = await site.publish({ "/feed": feed("Pantry") });
  const page = await site.login({ serviceWorkers: "allow" });
  await subscribe(page, address + "/feed");

  await page.goto("/feeds");
  await page.getByRole("link", { name: "Edit Pantry" }).click();
  await page.fill("[name=title]", "Jam & <jelly>");
  await page.check("[name=paused]");
  await press(page, "Save");
  await page.locator(".feeds li", { hasText: "Jam & <jelly>" }).getByText("paused").waitFor();

  await page.getByText("Rename or remove a tag").click();
  await page.selectOption("[name=tag]", "späte Früchte");
  await page.fill("[name=to]", "fruit");
  await press(page, "Rename");
  await page.locator('.feeds a[href="/tag/fruit"]').waitFor();

  await page.getByText("Import and export").click();
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Export as OPML").click()]);
  const buffer = fs.readFileSync(await download.path());

  await page.getByRole("link", { name: "Edit Jam" }).click();
  await page.getByText("Remove this feed").click();
  await press(page, "Remove");
  await page.getByText("Import and export").click();
  await page.setInputFiles("[name=list]", { name: "feeds.opml", mimeType: "text/xml", buffer });
  await press(page, "Import");
  await sees(page, "1 feed was added.");
});

test("searches are saved and muted, and marking all is undone", async (t) => {
  const site = await demo(t);
  const page = await site.login({ serviceWorkers: "allow" });
  await subscribe(page, (await site.publish({ "/feed": feed("Pantry") })) + "/feed");
  const pantry = page.url();

  await press(page, "Mark all read");
  await sees(page, "Marked 2 as read.");
  await lists(page, []);
  await press(page, "Undo");
  await lists(page, ["Medlar jelly", "Quince jam"]);

  const search = async (text) => {
    await page.fill("[name=q]:visible", text);
    await page.keyboard.press("Enter");
    await page.locator("#list h2", { hasText: text }).waitFor();
    await page.getByText("Save or mute this search").click();
  };
  await search("quince");
  await page.fill("[name=name]", "jam");
  await press(page, "Save");
  await page.locator('#side a[href$="jam"]').waitFor();
  await lists(page, ["Quince jam"]);

  await search("medlar");
  await press(page, "Mute");
  await page.waitForURL("/settings");
  await page.goto(pantry);
  await lists(page, ["Quince jam"]);
  await page.goto("/settings");
  await press(page, "Unmute");
  await sees(page, "What a muted search finds");
  await page.goto(pantry);
  await lists(page, ["Medlar jelly", "Quince jam"]);
});

test("a private feed's files load with no key in a page, and pictures can be turned off", async (t) => {
  const site = await demo(t);
  const key = "?token=hush0123456789abcdef";
  const files = { ["/notes.bin" + key]: Buffer.alloc(9), ["/pot.png" + key]: fs.readFileSync(new URL("../cmd/rss/internal/web/static/icon.png", import.meta.url)) };
  const address = await site.publish(files);
  files["/feed" + key] = feed("Pantry", `<enclosure url="${address}/notes.bin${key}" type="application/octet-stream"/>
    <enclosure url="${address}/pot.png${key}" type="image/png"/>`);
  const page = await site.login({ serviceWorkers: "allow" });
  await subscribe(page, address + "/feed" + key);

  await page.getByText("Medlar jelly").click();
  await eventually(async () => assert.ok(await page.locator("#entry img").evaluate((img) => img.naturalWidth)));
  assert.doesNotMatch(await page.content(), /hush/);
  const entry = page.url();
  await Promise.all([page.waitForEvent("download"), page.getByText("Download:").click()]);

  await page.goto("/settings");
  await press(page, "Show only kept pictures");
  await sees(page, "Show all pictures");
  await page.goto(entry);
  await sees(page, "[picture]");
  assert.equal(await page.locator("#entry img").count(), 0);
});

test("the window has an edited entry's present title", async (t) => {
  const site = await demo(t);
  const files = { "/feed": feed("Pantry") };
  await site.run("rssd", "add", "--poll", "--name", "pantry", (await site.publish(files)) + "/feed");
  files["/feed"] = files["/feed"].replace("Quince", "Plum");
  await site.run("rssd", "poll", "pantry");
  const page = await site.login();
  await page.getByText("Plum jam").click();
  await page.locator("#entry h1 del").waitFor();
  assert.equal(await page.title(), "Plum jam · rss");
});

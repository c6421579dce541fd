// Drives the playground in headless Chromium: drive.js CHROMIUM URL SOURCES SCREENSHOTS
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";

const [executablePath, url, dir, shots] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
const page = await browser.newPage({ viewport: { width: 1400, height: 800 } });
/** @type {string[]} */
const problems = [];
page.on("pageerror", (error) => problems.push(error.message));
page.on("request", (request) => request.url().startsWith(url) || problems.push(`it fetched ${request.url()}`));

/**
 * @param {string} selector
 * @param {string} text
 */
function see(selector, text) {
  return page.locator(selector, { hasText: text }).first().waitFor();
}

/** @param {string} name */
async function shoot(name) {
  for (const [colorScheme, width] of /** @type {const} */ ([["light", 1400], ["dark", 1400], ["light", 390], ["dark", 390]])) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
    assert.ok(await page.evaluate(() => document.body.scrollWidth <= innerWidth), "the page scrolls sideways");
    await page.screenshot({ path: join(shots, `${name}-${colorScheme}-${String(width)}.png`) });
  }
  await page.setViewportSize({ width: 1400, height: 800 });
}

/** @param {string} text */
async function tabTo(text) {
  for (let i = 0; i < 30 && (await page.evaluate(() => document.activeElement?.textContent)) !== text; i++) await page.keyboard.press("Tab");
  assert.equal(await page.evaluate(() => document.activeElement?.textContent), text);
}

await page.goto(url);
await see(".node.offered", "lookup");
await see("#description", "<img src=x onerror=alert(1)> A --> B");
assert.equal(await page.locator("img").count(), 0);

// One call, by keyboard alone.
await tabTo("Returns");
await page.keyboard.press("Enter");
await see(".node.offered", "open_return");
await see("#history", `out.status is "delivered"`);
await see("#prompts", "Be gentle.");
await shoot("small");

await page.getByRole("tab", { name: "Walk" }).press("ArrowRight");
await page.selectOption("#provider", "gemini");
await see("#definitions", "parametersJsonSchema");
await page.getByRole("tab", { name: "Search" }).click();
await page.fill("#query", "money");
await see("#matches", `"money" in description`);
await page.getByRole("tab", { name: "Test" }).click();
await page.getByText("Save as a test").click();
await see("#saved", "walks.dendron");
assert.match(readFileSync(join(dir, "walks.dendron"), "utf8"), /call lookup\(.*returns.*\n.*expect offered open_return/);

await page.getByRole("tab", { name: "Audit log" }).click();
await page.setInputFiles("#log", join(dir, "audit.jsonl"));
await page.getByText("call lookup succeeded").click();
await see(".node.offered", "track");

// An edit that breaks the assertion shows up with no reload.
const source = join(dir, "shop.dendron");
writeFileSync(source, readFileSync(source, "utf8").replace("on error -> escalate", "on error -> refund"));
await page.getByRole("tab", { name: "Walk" }).click();
await see(".node.broken", "refund");
await page.getByText("Walk this path").click();
await see(".node.offered.broken", "refund");
await shoot("broken");

await page.selectOption("#subject", "tree large");
await see(".node.offered", "step0");
assert.ok((await page.locator(".node.call").count()) >= 200);
await page.getByText("Returns", { exact: true }).click();
await see(".node.offered", "step1");
await shoot("large");
await page.getByText("Fit", { exact: true }).click();
await page.screenshot({ path: join(shots, "large-fit.png") });

await browser.close();
assert.deepEqual(problems, []);

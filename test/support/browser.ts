import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

const executablePath = (process.env.PATH ?? '')
  .split(delimiter)
  .flatMap((folder) => NAMES.map((name) => join(folder, name)))
  .find(existsSync);

/** For `describe.skipIf`. Never true in CI, where a missing browser is a failure. */
export const skipBrowser = !executablePath && !process.env.CI;
if (skipBrowser) console.warn('Skipping the browser tests: Chromium is not on PATH.');

export const DESKTOP = { width: 1280, height: 860 };
export const PHONE = { width: 390, height: 844 };

export function launchBrowser() {
  if (!executablePath) throw new Error(`Chromium is not on PATH. Install one of: ${NAMES.join(', ')}.`);
  return chromium.launch({ executablePath });
}

/** Opens `url`. `problems` collects script errors, policy violations and requests to any other origin, which are blocked. */
export async function openPage(browser, url, viewport = DESKTOP) {
  const page = await browser.newPage({ viewport });
  const problems = [];
  page.setDefaultTimeout(20_000);
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('console', (line) => line.text().includes('Content Security Policy') && problems.push(line.text()));
  await page.context().route(
    ({ origin }) => origin !== new URL(url).origin,
    (route) => {
      problems.push(`Outside request: ${route.request().url()}`);
      return route.abort();
    },
  );
  await page.goto(url);
  return { page, problems };
}

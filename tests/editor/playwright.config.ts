import type { PlaywrightTestConfig } from "@playwright/test";

export default {
  // Each browser session leaves an extension host running, so all the tests share one.
  workers: 1,
  timeout: 120_000,
  expect: { timeout: 20_000 },
  forbidOnly: true,
  reporter: "list",
  outputDir: "screenshots/failures",
} satisfies PlaywrightTestConfig;

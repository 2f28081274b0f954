// A short run of tests/node/project-random.test.mjs on the real page, read from what its views draw.

import assert from "node:assert/strict";
import { test } from "node:test";
import { workAtRandom } from "../node/support/random-work.mjs";
import {
  button,
  chooseDevice,
  chooseKernel,
  drop,
  editorText,
  eventually,
  figure,
  openTab,
  pick,
  renameFile,
  replaceSource,
  shared,
  shows,
  useSite,
} from "./support/site.mjs";

const site = useSite();
const [SEED, STEPS] = [Number(process.env.CLSCOPE_SEED ?? 1), 24];

function userOf(page) {
  const inTab = async (name, act) => (await openTab(page, name), await act(), openTab(page, "Overview"));
  const inFile = async (path, act) => (await button(page.locator(".files"), path).click(), act());
  const settled = () => page.locator("playground-app").evaluate(({ session }) => session.settled());
  const valueOf = (label) => page.getByLabel(label).inputValue();
  return {
    type: (path, text) => inFile(path, () => replaceSource(page, text).then(settled)),
    drop: (files) => drop(page, files),
    rename: (from, to) => inFile(from, () => renameFile(page, from, to)),
    remove: (path) => inFile(path, () => button(page, "Remove").click()),
    setOptions: (options) => page.getByLabel("Build options").fill(options),
    chooseKernel: (name) => chooseKernel(page, name),
    chooseDevice: (key) => chooseDevice(page, key),
    setLanes: (lanes) => page.getByRole("combobox", { name: "Lanes" }).selectOption(String(lanes)),
    setRegisters: (count) => inTab("Occupancy", () => page.getByLabel("Your compiler's register").fill(String(count))),
    async setSizes(global, local) {
      await page.getByLabel("Global size").fill(String(global));
      await page.getByLabel("Local size").fill(String(local));
    },
    removeLog: () => button(page, "Remove build.log").click(),
    togglePin: () => page.getByRole("button", { name: /^Pin/ }).click(),
    load: (name, data) =>
      inTab("Run", async () => {
        const file = `from-${data[0]}-${data.length}.csv`;
        await pick(button(page, `Load ${name} from a file`), { [file]: data.join("\n") });
        await page
          .getByRole("group", { name: `Argument ${name}`, exact: true })
          .getByText(file)
          .waitFor();
      }),
    reload: () => page.reload(),
    async openLink() {
      const link = await shared(page, "Link");
      await page.goto("about:blank");
      await page.goto(link);
      const options = await valueOf("Build options");
      for (const text of ["", options]) await page.getByLabel("Build options").fill(text);
    },
    async leaveAndReturn() {
      await button(page, "Examples").click();
      await page.getByRole("button", { name: "Prefix sum" }).click();
      await button(page, "scan.cl").waitFor();
      await button(page, "Examples").click();
      await page.locator(".draft .link").first().click();
      await page.locator(".files .file", { hasText: "include/size.h" }).waitFor();
    },

    async check(expectedOn) {
      const { files, main, options, kernel, device, lanes, local, global, localMemory, exactRegisters, data, pin } =
        expectedOn();
      await openTab(page, "Overview");
      const others = Object.keys(files).filter((path) => path !== main);
      await shows(page.locator(".files .file"), [main, ...others.sort()].join(" "));
      for (const [path, text] of Object.entries(files))
        await inFile(path, () => eventually(() => editorText(page), text));
      await shows(figure(page, "Local memory"), `${localMemory.toLocaleString("en-US")} B`);
      const registers = exactRegisters ? `exact ${exactRegisters}` : "estimated";
      const pinned = pin ? `Pinned.*since you pinned ${pin} ` : "Pin ";
      const summary = page.locator("clscope-view-summary .stack");
      await shows(
        summary,
        new RegExp(`^${kernel} in groups of ${local ?? ""}.* of ${lanes} lanes.*Registers ${registers} `),
      );
      await shows(summary, new RegExp(pinned));
      const chosen = () => page.getByRole("combobox", { name: "Device" }).inputValue();
      await eventually(chosen, device);
      const fields = await Promise.all(["Build options", "Local size", "Global size"].map(valueOf));
      assert.deepEqual(fields, [options, String(local ?? ""), String(global ?? "")]);
      if (Object.keys(data).length) {
        await openTab(page, "Run");
        for (const [name, values] of Object.entries(data))
          await shows(
            page.getByRole("group", { name: `Argument ${name}`, exact: true }),
            new RegExp(`from-${values[0]}-${values.length}`),
          );
        await openTab(page, "Overview");
      }
    },
  };
}

test(`${STEPS} random steps from seed ${SEED}`, async (t) =>
  workAtRandom(userOf(await site.playground(t)), SEED, STEPS));

// Random work on a project loses nothing, and leaves no figure out of date. tests/browser has a short run of the same.

import assert from "node:assert/strict";
import { test } from "node:test";
import { close, drop, newBrowser, playground, visit } from "./support/playground.mjs";
import { workAtRandom } from "./support/random-work.mjs";

const SEEDS = Number(process.env.CLSCOPE_SEEDS ?? 16);
const STEPS = 40;

const figuresOf = ({ subGroups, localMemory, registers: { vector } }) => ({
  lanes: subGroups.size.value,
  localMemory: localMemory.static,
  exactRegisters: vector.origin === "exact" ? vector.value : undefined,
});

async function openPage() {
  newBrowser();
  let workspace = await visit();
  const update = (changes) => workspace.session.update(changes);
  return {
    type: (path, text) => (workspace.session.edit(path, text), workspace.session.settled()),
    drop: (files) => drop(workspace, files),
    rename: (from, to) => workspace.renameFile(from, to),
    remove: (path) => workspace.removeFile(path),
    setOptions: (options) => update({ options }),
    chooseKernel: (name) => workspace.session.chooseKernel(name),
    chooseDevice: (key) => workspace.session.chooseDevice(key),
    setLanes: (subGroupSize) => update({ subGroupSize }),
    setRegisters: (vector) => update({ registers: { vector } }),
    setSizes: (global, local) => update({ global: [global], local: [local] }),
    removeLog: () => update({ ptxasLog: undefined }),
    togglePin: ({ session } = workspace) => session.set({ pinned: session.pinned ? undefined : session.current }),
    load(name, data) {
      const { args, argLayouts } = workspace.session.current.kernel;
      const { element } = argLayouts[args.findIndex((info) => info.CL_KERNEL_ARG_NAME === name)];
      const values = (element === "int" ? Int32Array : Float32Array).from(data);
      workspace.session.setArgument(name, { buffer: element, data: values });
    },
    close: () => close(workspace),
    async reload() {
      await close(workspace);
      workspace = await visit();
    },
    async openLink() {
      const hash = await playground.toFragment(
        playground.projectToText(playground.sharedPart(workspace.session.project)),
      );
      await close(workspace);
      newBrowser();
      workspace = await visit(hash);
      // A link is the user's own work once they change it.
      for (const options of ["", workspace.session.project.options]) update({ options });
    },
    async leaveAndReturn() {
      await workspace.openExample("saxpy");
      const [draft] = (await playground.listDrafts()).filter(({ precious }) => precious);
      await workspace.openDraft(draft.id);
    },

    async check(expectedOn) {
      const { session } = workspace;
      const launch = await session.launch();
      await session.settled();
      const { project, setup, current, inspection } = session;
      const { kernel } = current;
      const inputs = Object.values((await playground.run({ ...launch, repeat: 0 }, { device: "simulator" })).args);
      const given = kernel.args.map((info, index) => [info.CL_KERNEL_ARG_NAME, [...inputs[index].data]]);
      assert.deepEqual(
        {
          ...{ files: project.files, main: project.main, options: project.options, device: project.device },
          ...{
            kernel: kernel.name,
            local: setup.local?.[0],
            global: setup.global?.[0],
            pin: session.pinned?.kernel.name,
          },
          ...figuresOf(kernel),
          data: Object.fromEntries(given.filter(([name]) => setup.args?.[name])),
        },
        expectedOn(),
      );
      assert.equal(session.stale, false);
      assert.deepEqual(
        [kernel.launch.local, session.range],
        [launch.local, { global: launch.global, local: launch.local }],
      );
      const rows = await playground.compareDevices(inspection, kernel, session.engine);
      for (const device of new Set([project.device, "amd-gfx1030", "nvidia-sm86"])) {
        const { lanes, localMemory, exactRegisters } = expectedOn(device);
        const { report } = rows.find(({ choice }) => choice === device);
        assert.deepEqual(figuresOf(report.kernels[0]), { lanes, localMemory, exactRegisters });
      }
    },
  };
}

for (let seed = 1; seed <= SEEDS; seed++)
  test(`${STEPS} random steps from seed ${seed}`, async (t) => {
    const page = await openPage();
    t.after(page.close);
    await workAtRandom(page, seed, STEPS);
  });

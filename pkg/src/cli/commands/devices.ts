// The commands that describe devices.

import { existsSync } from "node:fs";
import { describeDevice, deviceInfo, devices, exportProfile, webgpuStatus } from "clscope";
import type { Command } from "../command.js";
import { deviceHere } from "../project.js";
import { table } from "../text.js";

/** Says which GPU `--device` took, if it is a file that lists several and the user picked none. */
export async function chosenGpuRemarks(device: string | undefined): Promise<string[]> {
  if (!device || !existsSync(device)) return [];
  // If the file is no device, the command itself has said what there is to say.
  const choice = await describeDevice(device).then(
    ({ choice }) => choice,
    () => undefined,
  );
  return choice ? [`note: ${choice}. To choose, add a number: --device ${device}#N`] : [];
}

export const devicesCommand: Command = {
  summary: "lists the devices",
  flags: ["json"],
  async execute() {
    const [data, { reason }] = await Promise.all([devices(), webgpuStatus()]);
    const heading = ["Id", "Kind", "Sub-group sizes", "Group size", "Local bytes", "Name"];
    const rows = data.map(({ id, kind, name, subGroups, limits }) => {
      return [id, kind, subGroups.sizes.join(", "), limits.workGroupSize, limits.localMemory, name];
    });
    return {
      data,
      text: () => table([heading, ...rows]),
      remarks: reason ? [`note: no webgpu device: ${reason}`] : [],
    };
  },
};

export const infoCommand: Command = {
  summary: "prints a device's properties as clinfo does",
  flags: ["device", "raw", "json"],
  async execute(flags) {
    const textForm = flags.raw ? "raw" : "human";
    const text = await deviceInfo(deviceHere(flags), { form: flags.json ? "json" : textForm });
    return { text: () => text };
  },
};

export const profileCommand: Command = {
  summary: "prints a device's profile, to keep or edit and pass to --device",
  flags: ["device", "json"],
  async execute(flags) {
    const profile = await exportProfile(deviceHere(flags));
    return { text: () => JSON.stringify(profile, null, 2) };
  },
};

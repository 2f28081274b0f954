// The commands that describe devices.

import { deviceInfo, devices, exportProfile, webgpuStatus } from "clscope";
import type { Command } from "../command.js";
import { usageError } from "../failure.js";
import { table } from "../text.js";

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
  async execute(given) {
    if (given.has("raw") && given.has("json")) throw usageError("choose one of --raw and --json");
    const form = given.has("json") ? "json" : given.has("raw") ? "raw" : "human";
    const text = await deviceInfo(given.text("device"), { form });
    return { text: () => text };
  },
};

export const profileCommand: Command = {
  summary: "prints a device's profile, to keep or edit and pass to --device",
  flags: ["device", "json"],
  async execute(given) {
    const profile = await exportProfile(given.text("device"));
    return { text: () => JSON.stringify(profile, null, 2) };
  },
};

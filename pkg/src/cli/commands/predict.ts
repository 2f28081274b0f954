// `clscope predict`.

import { dirname } from "node:path";
import { CLError, devices, predict, type Prediction } from "clscope";
import type { Command, Outcome } from "../command.js";
import { filesIn } from "../input.js";
import { onInput } from "../project.js";
import { paragraphs, percent, rendered, section, table } from "../text.js";
import { prepare } from "./launch.js";
import { SUGGEST_FLAGS } from "./suggest.js";

const ALL = "all";
/** Of the largest buffer in the launch for a source. */
const ELEMENTS = 2 ** 24;
const SHOWN_LINES = 12;

const digits = (number: number): number => Number(number.toPrecision(3));
const rangeText = ({ ms }: Prediction): string => ms.range.map(digits).join(" to ");

function predictionText(prediction: Prediction): string {
  const { device, ms, bound, limits, lines, savings, steps, roofline } = prediction;
  const perSecond = (amount: number): number => digits(amount / ms.value / 1e6 || 0);
  const rates = [
    ["arithmetic", `${perSecond(roofline.flops)} of ${digits(roofline.peakGflops)} GFLOP/s`],
    ["memory", `${perSecond(roofline.bytes)} of ${digits(roofline.bandwidthGBs)} GB/s`],
  ];
  const lineRows = lines
    .slice(0, SHOWN_LINES)
    .map(({ file, line, share, why }) => [`${file}:${line}`, percent(share), why]);
  const savingRows = savings.map(({ ms, file, line, message }) => [
    `${digits(ms)} ms`,
    line ? `${file}:${line}: ${message}` : message,
  ]);
  const stepRows = steps.map(({ kernel, repeat, ms, bound }) => [kernel, `${repeat} x ${digits(ms)} ms`, bound]);
  return paragraphs(
    `${digits(ms.value)} ms on ${device.id} (${device.name}): estimated, ${rangeText(prediction)}. The bound is ${bound}.`,
    steps.length > 1 && section("Steps", table(stepRows)),
    section("Lines", table(lineRows)),
    section("What could be saved", table(savingRows)),
    section("Each bound alone", table(limits.map(({ bound, ms }) => [bound, `${digits(ms)} ms`]))),
    section("Rates", table(rates)),
  );
}

/** A device that cannot run the launch gets its error in the list. If none can, the first error is the command's. */
async function onEveryModel(predictOn: (device: string) => Promise<Prediction>, guessed: string): Promise<Outcome> {
  const predictions: Prediction[] = [];
  const failures: { version: 1; device: Prediction["device"]; error: CLError }[] = [];
  for (const { id, name, timed } of await devices()) {
    if (!timed) continue;
    try {
      predictions.push(await predictOn(id));
    } catch (error) {
      if (!(error instanceof CLError)) throw error;
      failures.push({ version: 1, device: { id, name }, error });
    }
  }
  if (!predictions.length && failures[0]) throw failures[0].error;
  predictions.sort((a, b) => a.ms.value - b.ms.value);
  const rows = predictions.map((it) => [it.device.id, digits(it.ms.value), rangeText(it), it.bound, it.device.name]);
  const text = paragraphs(
    guessed,
    table([["Device", "ms", "Range", "Bound", "Name"], ...rows]),
    section("Cannot run it", table(failures.map(({ device, error }) => [device.id, error.message]))),
    "These times are estimates.",
  );
  const remarks = [...new Set(predictions.flatMap(({ diagnostics }) => rendered(diagnostics)))];
  return { data: [...predictions, ...failures], text: () => text, remarks };
}

export const predictCommand: Command = {
  summary: "predicts the time of a launch or a source on a model; `--device all` compares every model",
  operand: "FILE",
  flags: ["device", ...SUGGEST_FLAGS, "json"],
  execute: onInput(async ({ file, path, flags }) => {
    const device = flags.device === ALL ? undefined : flags.device;
    const { prepared, guessed } = await prepare(file, path, { ...flags, device: device ?? "nvidia-sm90" }, ELEMENTS);
    async function predictOn(device?: string): Promise<Prediction> {
      const prediction = await predict(prepared?.launch ?? file, { device, readFile: filesIn(dirname(path)) });
      return { ...prediction, diagnostics: [...(prepared?.notes ?? []), ...prediction.diagnostics] };
    }
    if (flags.device === ALL) return onEveryModel(predictOn, guessed);
    const data = await predictOn(device);
    return { data, text: () => paragraphs(guessed, predictionText(data)), remarks: rendered(data.diagnostics) };
  }),
};

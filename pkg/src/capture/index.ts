// `clscope/capture`: records a WebGPU app's compute dispatches as launches. Importing it has no effect.
//
// | Where | Job |
// |---|---|
// | `gpu` | Watches a device, and copies what each dispatch has bound. It knows nothing of WGSL or of launches |
// | `launch.ts` | Makes a launch of such a snapshot, with the compiler's report on its shader |
// | `recording.ts` | Filters, the budget, and the public object |
// | `panel`, `page.ts` | The list in the page, and the script tag that shows it |

import { Recording } from "./recording.js";
import type { CaptureOptions, PanelOptions } from "./types.js";

export type { Recording } from "./recording.js";
export type * from "./types.js";

/**
 * Starts to record the compute dispatches of a device. Call it before the app makes its shaders, pipelines and bind
 * groups. Given `navigator.gpu`, it records each device that is requested from now on.
 */
export function capture(source: GPUDevice | GPU, options: CaptureOptions = {}): Recording {
  return new Recording(source, options, () => import("../index.js"));
}

/** Adds a panel to the page that lists a recording's dispatches, and opens or saves them. `remove()` takes it away. */
export async function showPanel(recording: Recording, options: PanelOptions = {}): Promise<{ remove(): void }> {
  return (await import("./panel/panel.js")).addPanel(recording, options);
}

// This merges with WebGPU's own declaration, and stands in for it in a project that has none.
declare global {
  interface GPU {
    readonly __brand: "GPU";
  }
}

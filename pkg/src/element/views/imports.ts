// The figures and devices that the user has brought: whether the report uses each, and a button to remove it.

import { css, html, nothing } from "lit";
import { plural } from "../format.js";
import { deviceChoiceOf, type LogStanding } from "../project/logs.js";
import { programOf, withProgram, type Project } from "../project/project.js";
import { mapEntries, withEntry } from "../project/records.js";
import { withSetup } from "../project/update.js";
import { controls } from "../theme.js";
import { SessionElement } from "../view.js";

/** Also forgets what was chosen for the profile, since a later import may get its key. */
function withoutProfile(project: Project, key: string): Project {
  const programs = mapEntries(project.programs, (path, program) => {
    const kernels = mapEntries(program.kernels, (name, choices) => [
      name,
      { ...choices, registers: withEntry(choices.registers, key) },
    ]);
    return [path, { ...program, kernels }];
  });
  const device = project.device === key ? undefined : project.device;
  return {
    ...project,
    programs,
    device,
    profiles: withEntry(project.profiles, key),
    lanes: withEntry(project.lanes, key),
  };
}

function standingText({ standing, device, problem }: LogStanding): string {
  return {
    used: "gives the report its figures.",
    spare: "is not used: another log is about this kernel.",
    outdated: "is not used: the source or the build options have changed since. Build again, and drop the new log.",
    "other-device": `is not used: it is for ${device?.name}.`,
    unreadable: `is not used: ${problem}.`,
  }[standing];
}

export default class ImportsView extends SessionElement {
  static override styles = [
    controls,
    css`
      ul {
        display: grid;
        gap: 4px;
      }
      li.row {
        flex-wrap: nowrap;
        align-items: baseline;
        padding-block: 4px;
      }
      li > button {
        flex: none;
      }
    `,
  ];

  protected override render(): unknown {
    const items = [...this.session.logs.map((log) => this.#log(log)), ...this.#profile(), ...this.#registers()];
    return items.length
      ? html`<ul aria-label="Imports">
          ${items}
        </ul>`
      : nothing;
  }

  #item(name: string, about: unknown, remove: (project: Project) => Project, tone = ""): unknown {
    return html`<li class="row notice ${tone}">
      <p><b>${name}</b> ${about}</p>
      <button class="link push" aria-label="Remove ${name}" @click=${() => this.session.change(remove)}>Remove</button>
    </li>`;
  }

  #log(each: LogStanding): unknown {
    const { session } = this;
    const { log, standing } = each;
    const remove = (project: Project): Project =>
      withProgram(project, { logs: programOf(project).logs?.filter(({ text }) => text !== log.text) });
    const choose = async (): Promise<void> => session.chooseDevice(await deviceChoiceOf(each, session.engine));
    const about = html`${standingText(each)}
    ${standing === "other-device" ? html`<button class="link" @click=${choose}>Show that GPU</button>` : nothing}`;
    const tone = standing === "outdated" || standing === "unreadable" ? "warning" : "";
    return this.#item(log.name, about, remove, tone);
  }

  /** The other imported devices are in the list of devices. */
  #profile(): unknown[] {
    const { project, setup } = this.session;
    if (typeof setup.device !== "object") return [];
    const key = project.device ?? "";
    return [this.#item(`${key} ${setup.device.name}`, "is an imported device.", (it) => withoutProfile(it, key))];
  }

  #registers(): unknown[] {
    const { registers } = this.session.setup;
    if (!registers) return [];
    const about = `of ${plural(registers.vector, "register")} is in the report, whatever the source needs.`;
    return [this.#item("Your own count", about, (project) => withSetup(project, { registers: undefined }))];
  }
}

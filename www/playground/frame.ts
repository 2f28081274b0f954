// embed.html, for sites that allow iframes but no scripts. It shows the embed that its fragment describes.

import "clscope/element";
import { EMBED_ATTRIBUTES, type Embed } from "./embed-code.js";
import { fromFragment } from "./link.js";

function build(text: string): HTMLElement {
  const { attributes, source, launch } = JSON.parse(text) as Embed;
  const element = document.createElement("clscope-kernel");
  for (const name of EMBED_ATTRIBUTES) {
    if (attributes[name] !== undefined) element.setAttribute(name, attributes[name]);
  }
  element.append(
    Object.assign(document.createElement("pre"), { textContent: source }),
    Object.assign(document.createElement("script"), { type: "application/json", textContent: launch }),
  );
  return element;
}

async function show(): Promise<void> {
  const content = await fromFragment(location.hash, build).catch((error: Error) => error.message);
  document.querySelector("main")?.replaceChildren(content);
}

addEventListener("hashchange", () => void show());
await show();

// Pictures of one request to memory: which bank, or which block, each lane of a sub-group reaches.

import { css, html, nothing, svg, type TemplateResult } from "lit";
import { hue } from "../theme.js";

const WORD_BYTES = 4;
const LANE_ROW = 18;
const WIRE_HEIGHT = 56;
const BLOCK_HEIGHT = 26;
/** Narrower cells get a number only now and then. */
const MIN_LABELLED_WIDTH = 15;

export const laneStyles = css`
  svg {
    display: block;
    overflow: visible;
  }
  svg text {
    fill: var(--text);
    font: 10px var(--mono);
    text-anchor: middle;
  }
  svg .empty {
    fill: var(--surface);
    stroke: var(--line);
  }
  svg .fetched {
    fill: var(--surface);
    stroke: color-mix(in srgb, var(--muted) 60%, transparent);
  }
  svg .wire {
    fill: none;
    stroke: var(--muted);
    opacity: 0.55;
  }
  svg .used {
    fill: color-mix(in srgb, var(--accent) 45%, var(--text));
  }
`;

/** The address of each lane, or nothing for one that is idle. */
type Addresses = (number | null | undefined)[];

/** Where a lane's wire ends, and the colour that the lane shares with that place. */
type Destination = (address: number) => { x: number; colour: string };

function label(text: number, index: number, x: number, y: number, width: number): unknown {
  return index % Math.ceil(MIN_LABELLED_WIDTH / width) ? nothing : svg`<text x=${x} y=${y}>${text}</text>`;
}

function lanes(addresses: Addresses, width: number, destination: Destination): unknown {
  const step = width / addresses.length;
  return addresses.map((address, lane) => {
    const x = (lane + 0.5) * step;
    const box = (fill: string, kind: string): unknown =>
      svg`<rect class=${kind} x=${lane * step} width=${step - 1} height=${LANE_ROW} rx="2" fill=${fill} />${label(lane, lane, x - 0.5, 13, step)}`;
    if (typeof address !== "number") return box("none", "empty");
    const { x: end, colour } = destination(address);
    const [top, middle] = [LANE_ROW, LANE_ROW + WIRE_HEIGHT / 2];
    return svg`<g>
      <title>Lane ${lane} reaches byte ${address}</title>
      <path class="wire" d="M${x} ${top}C${x} ${middle} ${end} ${middle} ${end} ${top + WIRE_HEIGHT}" />${box(colour, "")}
    </g>`;
  });
}

/** The different units of `size` bytes that accesses of `bytes` touch, rising. */
function touched(addresses: Addresses, bytes: number, size: number): number[] {
  const units = new Set<number>();
  for (const address of addresses) {
    if (typeof address !== "number") continue;
    for (let unit = Math.floor(address / size); unit * size < address + bytes; unit++) units.add(unit);
  }
  return [...units].sort((a, b) => a - b);
}

/** Lanes wired to banks. Under each bank stands its queue: a box for each different word that it must serve. */
export function bankPicture(addresses: Addresses, bytes: number, banks: number, width: number): TemplateResult {
  const step = width / banks;
  const words = touched(addresses, bytes, WORD_BYTES);
  const queues = Array.from({ length: banks }, (_, bank) => words.filter((word) => word % banks === bank).length);
  const longest = Math.max(...queues);
  const slot = Math.max(3, Math.min(12, Math.floor(110 / longest)));
  const top = LANE_ROW + WIRE_HEIGHT;
  const destination: Destination = (address) => {
    const bank = Math.floor(address / WORD_BYTES) % banks;
    return { x: (bank + 0.5) * step, colour: hue(bank) };
  };
  const bank = (waiting: number, index: number): unknown => [
    svg`<rect class=${waiting ? "" : "empty"} x=${index * step} y=${top} width=${step - 1} height=${LANE_ROW} rx="2" fill=${hue(index)} />`,
    label(index, index, (index + 0.5) * step - 0.5, top + 13, step),
    Array.from(
      { length: waiting },
      (_, place) =>
        svg`<rect class="used" x=${index * step} y=${top + LANE_ROW + 3 + place * slot} width=${step - 1} height=${slot - 1} />`,
    ),
  ];
  const description = `Lanes wired to ${banks} banks. The busiest bank serves ${longest} of the words.`;
  return html`<svg width=${width} height=${top + LANE_ROW + 3 + longest * slot} role="img" aria-label=${description}>
    ${lanes(addresses, width, destination)} ${queues.map(bank)}
  </svg>`;
}

/** Lanes wired to the blocks that are fetched for them, in order of address. The bytes that are used are filled. */
export function blockPicture(addresses: Addresses, bytes: number, blockBytes: number, width: number): TemplateResult {
  const blocks = touched(addresses, bytes, blockBytes);
  const step = width / Math.max(1, blocks.length);
  const inner = step - (step > 8 ? 3 : 1);
  const top = LANE_ROW + WIRE_HEIGHT;
  const place = (address: number): number => blocks.indexOf(Math.floor(address / blockBytes));
  const left = (address: number): number => place(address) * step + ((address % blockBytes) / blockBytes) * inner;
  const size = (bytes / blockBytes) * inner;
  const destination: Destination = (address) => ({ x: left(address) + size / 2, colour: hue(place(address)) });
  const used = addresses.filter((address) => typeof address === "number");
  const description = `Lanes wired to the ${blocks.length} blocks of ${blockBytes} bytes that are fetched for them.`;
  return html`<svg width=${width} height=${top + BLOCK_HEIGHT} role="img" aria-label=${description}>
    ${lanes(addresses, width, destination)}
    ${blocks.map((_, index) => svg`<rect x=${index * step} y=${top} width=${inner} height=${BLOCK_HEIGHT} rx="2" class="fetched" />`)}
    ${used.map((address) => svg`<rect class="used" x=${left(address)} y=${top} width=${size > 4 ? size - 1 : Math.max(1, size)} height=${BLOCK_HEIGHT} />`)}
  </svg>`;
}

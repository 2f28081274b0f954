// The look that all components share. Styles are constructed sheets, so a strict Content-Security-Policy allows them.

import { css } from "lit";

/**
 * Colours and fonts, declared once on the outermost component, whose content goes in a `.frame`. Each `--clscope-*`
 * property is a page's way to override one; `light-dark()` follows the `color-scheme` in force where the colour is used.
 */
export const tokens = css`
  :host {
    --bg: var(--clscope-background, light-dark(#ffffff, #14161d));
    --text: var(--clscope-text, light-dark(#1b1e28, #e5e8f0));
    --accent: var(--clscope-accent, light-dark(#4b46d6, #a5a8ff));
    --line: var(--clscope-border, light-dark(#dfe2ea, #2d3240));
    --surface: var(--clscope-surface, light-dark(#f5f6fa, #1c1f29));
    --muted: var(--clscope-muted, light-dark(#596074, #9ea6ba));
    --radius: var(--clscope-radius, 10px);
    --sans: var(--clscope-font, system-ui, sans-serif);
    --mono: var(--clscope-mono-font, ui-monospace, "SF Mono", Menlo, Consolas, monospace);
    --tint: color-mix(in srgb, var(--accent) 11%, transparent);
    --error: light-dark(#ba1f32, #ff949c);
    --warning: light-dark(#8a5200, #f2c062);
    --good: light-dark(#0c6d4a, #69d7a7);
    --paused: light-dark(#fff1bd, #3b3313);
    --paused-line: light-dark(#b97800, #f2c062);
    --hue-0: light-dark(#b4b9fb, #474ca8);
    --hue-1: light-dark(#92dccd, #17665b);
    --hue-2: light-dark(#fbd085, #7a5715);
    --hue-3: light-dark(#f8b3c8, #8c3757);
    --hue-4: light-dark(#a3d4f8, #1f5d8c);
    --hue-5: light-dark(#cbe295, #4c6320);
    --hatch: repeating-linear-gradient(135deg, var(--muted) 0 1px, transparent 1px 4px);
    --syntax-keyword: light-dark(#8a2bb5, #d7a6ff);
    --syntax-type: light-dark(#0a6a70, #6fd6cf);
    --syntax-function: light-dark(#2450c4, #93b8ff);
    --syntax-literal: light-dark(#9c4608, #f5b67e);
    --syntax-directive: light-dark(#a3265f, #ff9fc4);
    --syntax-comment: var(--muted);
  }
  .frame {
    background: var(--bg);
    color: var(--text);
    font: 14px/1.5 var(--sans);
    letter-spacing: normal;
    text-align: start;
    text-indent: 0;
    text-transform: none;
    white-space: normal;
  }
`;

/** The colour of the nth of a series. It never carries meaning alone: whatever has one also has a label. */
export const hue = (index: number): string => `var(--hue-${index % 6})`;

/** Text, form controls, tables and notices. */
export const controls = css`
  :host {
    display: block;
    min-width: 0;
  }
  *,
  ::before,
  ::after {
    box-sizing: border-box;
  }
  [hidden],
  :host([hidden]) {
    display: none !important;
  }
  :focus-visible {
    outline: 2px solid var(--accent);
    outline-offset: 1px;
  }
  p,
  h2,
  h3,
  pre,
  ul,
  dl,
  dd,
  figure {
    margin: 0;
    padding: 0;
  }
  ul {
    list-style: none;
  }
  h3 {
    font-size: 13px;
    font-weight: 600;
  }
  a {
    color: var(--accent);
  }
  b {
    font-weight: 600;
  }
  code,
  pre,
  .mono {
    font-family: var(--mono);
    font-size: 12.5px;
    font-variant-ligatures: none;
  }
  code,
  p,
  li {
    overflow-wrap: anywhere;
  }
  .muted {
    color: var(--muted);
  }
  .small {
    font-size: 12.5px;
  }
  .stack {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 12px;
  }
  .row {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 8px 12px;
  }
  .push {
    margin-inline-start: auto;
  }
  .scroll {
    position: relative;
    overflow: auto;
  }
  .unseen {
    position: absolute;
    width: 1px;
    height: 1px;
    overflow: hidden;
    clip-path: inset(50%);
    white-space: nowrap;
  }
  button,
  select,
  input,
  textarea {
    max-width: 100%;
    min-height: 30px;
    padding: 3px 10px;
    border: 1px solid color-mix(in srgb, var(--muted) 35%, var(--line));
    border-radius: calc(var(--radius) * 0.7);
    background: var(--bg);
    color: inherit;
    font: inherit;
    font-size: 13px;
    accent-color: var(--accent);
  }
  input:is([type="checkbox"], [type="range"]) {
    min-height: 24px;
    margin: 0;
    padding: 0;
  }
  input::placeholder {
    color: var(--muted);
    font-style: italic;
  }
  input:invalid {
    border-color: var(--error);
    border-style: dashed;
  }
  button {
    font-weight: 500;
    white-space: nowrap;
    cursor: pointer;
  }
  button:hover:enabled {
    border-color: var(--accent);
  }
  button:disabled {
    opacity: 0.55;
    cursor: not-allowed;
  }
  button[aria-pressed="true"] {
    border-color: var(--accent);
    background: var(--tint);
    color: var(--accent);
    font-weight: 650;
  }
  button.primary {
    border-color: var(--accent);
    background: var(--accent);
    color: var(--bg);
    font-weight: 600;
  }
  button.quiet {
    border-color: transparent;
    background: none;
  }
  .segments {
    display: inline-flex;
    flex-wrap: wrap;
    gap: 2px;
    padding: 2px;
    border-radius: calc(var(--radius) * 0.9);
    background: var(--surface);
  }
  .segments button {
    min-height: 26px;
    padding-block: 1px;
  }
  .segments button[aria-pressed="false"] {
    border-color: transparent;
    background: none;
  }
  progress {
    width: 110px;
    accent-color: var(--accent);
  }
  button.link {
    min-height: 0;
    padding: 0;
    border: 0;
    background: none;
    color: var(--accent);
    font-size: inherit;
    text-align: start;
    text-decoration: underline;
    text-underline-offset: 2px;
    white-space: normal;
  }
  button.small {
    font-size: 12.5px;
  }
  label {
    display: inline-flex;
    align-items: center;
    gap: 6px;
    max-width: 100%;
    font-size: 13px;
  }
  label > select {
    min-width: 0;
  }
  summary {
    cursor: pointer;
  }
  table {
    width: 100%;
    border-collapse: collapse;
    font-size: 13px;
    font-variant-numeric: tabular-nums;
  }
  th,
  td {
    padding: 6px 12px 6px 0;
    border-bottom: 1px solid var(--line);
    font-weight: 400;
    text-align: start;
  }
  thead th {
    color: var(--muted);
    font-size: 12px;
    font-weight: 500;
  }
  .notice {
    padding: 8px 12px;
    border-inline-start: 3px solid var(--tone, var(--accent));
    border-radius: 4px;
    background: color-mix(in srgb, var(--tone, var(--accent)) 7%, var(--bg));
    font-size: 13px;
  }
  .notice > b:first-child {
    color: var(--tone, var(--accent));
  }
  .error {
    --tone: var(--error);
  }
  .warning {
    --tone: var(--warning);
  }
  .good {
    --tone: var(--good);
  }
  .origin {
    padding: 0 6px;
    border: 1px solid var(--line);
    border-radius: 9px;
    color: var(--muted);
    font: 11px/16px var(--sans);
    white-space: nowrap;
  }
  .origin.estimated {
    border: 1px dashed var(--warning);
    color: var(--warning);
  }
  .origin.measured {
    border-color: var(--good);
    color: var(--good);
  }
  .meter {
    position: relative;
    display: block;
    min-width: 48px;
    height: 6px;
    border-radius: 3px;
    background: var(--line);
  }
  .meter > * {
    position: absolute;
    height: 100%;
    border-radius: 3px;
    background: var(--accent);
  }
  .meter > .range {
    top: -3px;
    height: 12px;
    border: solid var(--text);
    border-width: 0 1px;
    border-radius: 0;
    background: linear-gradient(var(--text), var(--text)) center / 100% 1px no-repeat;
  }
`;

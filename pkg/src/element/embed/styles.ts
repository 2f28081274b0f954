// The frame of an embed.

import { css } from "lit";

export const frameStyles = css`
  :host {
    margin-block: 1em;
  }
  .frame {
    border: 1px solid var(--line);
    border-radius: var(--radius);
    overflow: clip;
  }
  .bar {
    min-height: 36px;
    padding: 2px 14px;
    border-bottom: 1px solid var(--line);
    background: var(--surface);
  }
  .body {
    padding: 14px;
  }
  /* In a page with no doctype, a block would pass the screen's height on to the editor. */
  clscope-source {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
  }
  clscope-source + .body {
    border-top: 1px solid var(--line);
  }
  .waiting {
    min-height: var(--clscope-placeholder-height, 16em);
  }
  /* Register pressure would puzzle a reader who is shown nothing else about registers. */
  .plain {
    --pressure-display: none;
  }
  .plain.untimed {
    --bars-display: none;
  }
  .stale {
    filter: grayscale(1);
  }
  /* Detects a change of the page's theme: its transition ends whenever the inherited text colour has changed. */
  .sensor {
    position: absolute;
    transition: color 1ms;
  }
`;

// The panel's look. It floats over the page, and neither takes the page's styles nor changes them.

import { css } from "lit";

export const panelStyles = css`
  :host {
    /* Only an important rule in here wins against the page's rules for the element itself. */
    all: initial !important;
    position: fixed !important;
    right: 12px !important;
    bottom: 12px !important;
    z-index: 2147483647 !important;
    color-scheme: light dark !important;
  }
  .frame {
    max-width: calc(100vw - 24px);
    max-height: calc(100vh - 24px);
    overflow: auto;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    box-shadow: 0 6px 24px rgb(0 0 0 / 0.25);
    direction: ltr;
  }
  .frame[open] {
    width: 520px;
  }
  summary {
    padding: 8px 12px;
    outline-offset: -2px;
  }
  .stack {
    gap: 8px;
    padding: 0 12px 12px;
  }
  .row {
    gap: 6px;
  }
  .grow,
  .grow input {
    flex: 1;
    min-width: 0;
  }
  .scroll {
    max-height: min(264px, 35vh);
  }
  thead th {
    position: sticky;
    top: 0;
    background: var(--bg);
  }
  th,
  td {
    padding: 3px 6px;
    white-space: nowrap;
  }
  tbody th {
    width: 100%;
    max-width: 0;
  }
  tbody label {
    display: flex;
  }
  tbody label span {
    overflow: hidden;
    text-overflow: ellipsis;
  }
  tbody tr:has(:checked) {
    background: var(--tint);
  }
  input[type="radio"] {
    flex: none;
    min-height: 24px;
    margin: 0;
    scroll-margin-top: 32px;
  }
  @media (max-width: 480px) {
    .wide {
      display: none;
    }
  }
`;

// The views that an embed has by default. They are one download, which is smaller than three.

export { default as controls } from "./controls.js";
export { default as subgroups } from "./subgroups.js";
export { default as summary } from "./summary.js";

// JSON as people write it by hand. `src/launch/document.rs` reads launches by the same rules.

import stripJsonComments from "strip-json-comments";

/** As `JSON.parse`, but comments and trailing commas are allowed. An error's position is the one in `text`. */
export const parseJson = (text: string): unknown => JSON.parse(stripJsonComments(text, { trailingCommas: true }));

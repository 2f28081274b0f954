// Makes a shader's text small: no comments, few blanks, and only what its entry point needs.

const WORD = /\p{ID_Continue}/u;
const OPERATOR = /[-+*/%&|^<>=!.]/;
const DECLARING = new Set(["fn", "struct", "alias", "const", "override", "var"]);
const DIRECTIVES = new Set(["enable", "requires", "diagnostic"]);

/** Block comments nest, and a line comment ends at any of WGSL's line breaks. */
function withoutComments(text: string): string {
  const marks = /\/\/|\/\*|\*\//g;
  const lineBreak = /[\n\v\f\r\u0085\u2028\u2029]|$/g;
  let [kept, from, depth] = ["", 0, 0];
  for (let mark; (mark = marks.exec(text));) {
    const [sign] = mark;
    if (sign === (depth ? "//" : "*/")) {
      // It means nothing here, but its second character may start a mark that does.
      marks.lastIndex--;
      continue;
    }
    if (!depth) kept += `${text.slice(from, mark.index)} `;
    if (sign === "//") {
      lineBreak.lastIndex = mark.index;
      marks.lastIndex = lineBreak.exec(text)!.index;
    } else depth += sign === "/*" ? 1 : -1;
    from = marks.lastIndex;
  }
  return kept + text.slice(from);
}

/** A statement keeps its line, so that a browser's errors quote little. */
function withoutBlanks(text: string): string {
  return text.replace(/[\s\u0085\u200e\u200f]+/g, (blanks: string, at: number) => {
    const [before = "", after = ""] = [
      [...text.slice(Math.max(0, at - 2), at)].at(-1),
      [...text.slice(at + blanks.length, at + blanks.length + 2)][0],
    ];
    if (after && blanks.includes("\n") && /[;{}]/.test(before)) return "\n";
    return [WORD, OPERATOR].some((kind) => kind.test(before) && kind.test(after)) ? " " : "";
  });
}

interface Declaration {
  text: string;
  words: string[];
  keyword?: string;
  name?: string;
}

function declarationsOf(text: string): Declaration[] {
  const declarations: Declaration[] = [];
  let [start, depth] = [0, 0];
  for (const { 0: sign, index } of text.matchAll(/[;{}]/g)) {
    depth += sign === "{" ? 1 : sign === "}" ? -1 : 0;
    if (depth) continue;
    const own = text.slice(start, index + 1);
    const words: string[] = own.match(/\p{ID_Continue}+|\S/gu) ?? [];
    const at = words.findIndex((word) => DECLARING.has(word));
    const name = at < 0 ? undefined : words[words[at + 1] === "<" ? words.indexOf(">", at) + 1 : at + 1];
    declarations.push({ text: own, words, keyword: words[at], name });
    start = index + 1;
  }
  return declarations;
}

/** `text` is valid WGSL. Overrides stay, since a pipeline may not set one that its shader lacks. */
export function compact(text: string, entryPoint: string): string {
  const declarations = declarationsOf(withoutBlanks(withoutComments(text)));
  const byName = new Map(declarations.map((it) => [it.name, it]));
  const needed = new Set(
    declarations.filter(
      ({ name, keyword, words }) => name === entryPoint || keyword === "override" || DIRECTIVES.has(words[0]!),
    ),
  );
  for (const { words } of needed) {
    for (const word of words) if (byName.has(word)) needed.add(byName.get(word)!);
  }
  return declarations
    .flatMap((it) => (needed.has(it) ? it.text : []))
    .join("")
    .trimStart();
}

/** A shorter run of characters takes less room as it is than as a slice. */
const LEAST_SLICE = 24;

/** `text` as pieces that are either new, or the start and end of whole lines in `base`. */
export function piecesOf(text: string, base: string): (string | [number, number])[] {
  const lines = (text: string): string[] => text.split(/(?<=\n)/);
  const starts = new Map<string, number>();
  let end = 0;
  for (const line of lines(base)) {
    if (!starts.has(line)) starts.set(line, end);
    end += line.length;
  }
  const runs: (string | [number, number])[] = [];
  for (const line of lines(text)) {
    const [last, start] = [runs.at(-1), starts.get(line)];
    if (Array.isArray(last) && base.startsWith(line, last[1])) last[1] += line.length;
    else runs.push(start === undefined ? line : [start, start + line.length]);
  }
  const pieces: typeof runs = [];
  for (const run of runs) {
    const piece = Array.isArray(run) && run[1] - run[0] < LEAST_SLICE ? base.slice(...run) : run;
    if (typeof piece === "string" && typeof pieces.at(-1) === "string") pieces.push((pieces.pop() as string) + piece);
    else pieces.push(piece);
  }
  return pieces;
}

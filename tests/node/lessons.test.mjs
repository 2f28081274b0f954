// Every figure that a lesson states is one that its embed shows, in each language.
//
// A figure stands in `<data value="…">`, whose value says how to get it from the section's embed. The test reads each section
// as a student would, doing what it says. A number anywhere else in the text fails, so none can go unchecked.

import assert from "node:assert/strict";
import { test } from "node:test";
import { devices, inspect } from "clscope";
import { ACTIONS, FIGURES, Reader } from "./support/lesson-claims.mjs";
import { EXTENSIONS, lessons, read, sectionsOf, sessionOf } from "./support/lessons.mjs";

/** "One" is left out, since it is mostly no figure. */
const NUMBER_WORD =
  /\b(two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(twen|thir|for|fif|six|seven|eigh|nine)ty|dozen|hundred|thousand|[mb]illion|twice|doubled?|tripled?|half|halved?|third|quarter|(four|fif|six|seven|eigh|nin|ten)th|\w+fold)s?\b/i;
const DIGIT = /\p{N}/u;
/** A released address has this heading. */
const FIXED_HEADING = "In two dimensions";
/** How far off an estimate that is "about" something may be. */
const LEEWAY = 0.2;
const UNITS = { "": 1, ms: 1, KiB: 2 ** 10, million: 2 ** 20, "%": 0.01 };

/** The numbers of a section that no claim covers. Code may have those that its source has. */
function looseFigures({ pieces, embeds: [embed] }) {
  const isLoose = ({ text, claim, isCode, isHeading }) => {
    if (claim || (isHeading && text === FIXED_HEADING)) return false;
    if (!isCode) return DIGIT.test(text) || NUMBER_WORD.test(text);
    return DIGIT.test(text.replace(/get_\w+\(\d\)|\b[a-z_]\w*/gi, "")) && !(embed && read(embed.src).includes(text));
  };
  return pieces.filter(isLoose).map(({ text }) => text.trim());
}

function agrees(text, actual) {
  if (typeof actual === "boolean") return actual && !DIGIT.test(text) && !NUMBER_WORD.test(text);
  if (/^(no|none)$/.test(text)) return actual === 0;
  const [, about, digits, unit] = /^(about )?([\d.]+) ?(ms|KiB|million|%|)$/.exec(text) ?? [];
  if (!digits) return text === actual;
  return Math.abs(digits * UNITS[unit] - actual) <= (about ? LEEWAY : 1e-9) * actual;
}

/** Follows one section, and gives the claims that its embed does not bear out. */
async function falseClaims({ pieces, embeds }, language) {
  assert.ok(embeds.length <= 1, "a section has one embed, which its figures are about");
  const claims = pieces.filter(({ claim }) => claim);
  if (!embeds.length) return claims.map(({ text }) => `${text}: the section has no embed`);
  const reader = new Reader(embeds[0], await sessionOf(embeds[0]), language);
  if (!claims.some(({ claim }) => claim.value === "refused")) assert.equal(reader.report().launch.error, null);
  const wrong = [];
  for (const { text, claim } of claims) {
    const [name, ...args] = claim.value.split(" ");
    assert.ok(name in ACTIONS || name in FIGURES, `there is no claim called ${name}`);
    await ACTIONS[name]?.(reader, text, ...args);
    await reader.session.settled();
    const actual = await FIGURES[name]?.(reader, ...args);
    if (name in FIGURES && !agrees(text, actual)) wrong.push(`${claim.value} is ${actual}, and the text says ${text}`);
  }
  return wrong;
}

for (const language of Object.keys(EXTENSIONS)) {
  for (const lesson of lessons) {
    test(`${lesson} in ${language} states what its embeds show`, async () => {
      const sections = sectionsOf(read(lesson), language);
      assert.deepEqual(sections.flatMap(looseFigures), []);
      const wrong = [];
      for (const section of sections) wrong.push(...(await falseClaims(section, language)));
      assert.deepEqual(wrong, []);
    });
  }

  test(`an embed in ${language} that offers a choice of device compiles on each`, async () => {
    const embeds = lessons.flatMap((lesson) => sectionsOf(read(lesson), language).flatMap(({ embeds }) => embeds));
    const models = (await devices()).filter(({ kind }) => kind === "model");
    for (const { src } of embeds.filter(({ views }) => views.includes("controls"))) {
      for (const { id } of models) {
        const { kernels, diagnostics } = await inspect(read(src), { device: id, fileName: src });
        assert.equal(kernels.length, 1, `${src} on ${id}: ${diagnostics[0]?.message}`);
      }
    }
  });
}

test("a wrong figure is caught, and so is one that no claim covers", async () => {
  const sectionOf = (text) =>
    sectionsOf(
      `# A\n\n${text}\n\n<clscope-kernel launch="kernels/banks.json" device="nvidia-sm86" views="accesses"></clscope-kernel>`,
      "cuda",
    )[0];
  for (const text of ["32 banks", "Twice as many", "`STRIDE = 7`", "2⁵ or ½", '<span data-for="cuda">eight</span>'])
    assert.equal(looseFigures(sectionOf(text)).length, 1, text);
  const claims = '<data value="set STRIDE">2</data> <data value="ways read words">4</data>';
  assert.deepEqual(await falseClaims(sectionOf(claims), "cuda"), ["ways read words is 2, and the text says 4"]);
  // With no conflict and no `access`, the embed pictures the loop that fills the array.
  await assert.rejects(falseClaims(sectionOf(claims.replace(">2<", ">3<")), "cuda"), /write/);
});

test("the text uses one language's terms", () => {
  const textIn = (language) =>
    lessons
      .slice(1)
      .flatMap((lesson) => sectionsOf(read(lesson), language).flatMap(({ pieces }) => pieces.map(({ text }) => text)))
      .join("");
  for (const language of ["cuda", "wgsl"])
    assert.deepEqual(
      textIn(language).match(
        /work-item|work-group|sub-group|local\s+(memory|size)|NDRange|get_\w+\(|\ba\s+invocation/gi,
      ),
      null,
    );
  assert.doesNotMatch(textIn("opencl"), /\b(thread|warp|invocation)/i);
});

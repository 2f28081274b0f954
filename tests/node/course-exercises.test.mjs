// Each exercise of the lessons, in each language: a right answer passes, and its starter and likely mistakes do not.

import assert from "node:assert/strict";
import fs, { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { fileReader, mark, readExercise } from "clscope";
import { EXTENSIONS, folder, lessons, read, sectionsOf, sessionOf } from "./support/lessons.mjs";
import { MISTAKES } from "./support/mistakes.mjs";

const exercises = fileURLToPath(new URL("exercises", folder));
const names = readdirSync(exercises).flatMap((file) => /^([^.]*)\.json$/.exec(file)?.[1] ?? []);
const rightAnswer = (file) => readFileSync(new URL(`../fixtures/answers/${file}`, import.meta.url), "utf8");
const embedsIn = (language) =>
  lessons
    .flatMap((lesson) => sectionsOf(read(lesson), language).flatMap(({ embeds }) => embeds))
    .filter(({ src }) => src.startsWith("exercises/"));

/** What a student reads first, or "passed". */
function reasonOf(marks) {
  const { input, failures, hints } = marks.find(({ passed }) => !passed) ?? {};
  return input ? `${input}: ${failures[0]} ${hints.join(" ")}` : "passed";
}

test("each exercise is in one lesson, on the device that marks it, and has its mistakes", () => {
  const embeds = embedsIn("opencl");
  assert.ok(names.length >= 20);
  assert.deepEqual(embeds.map(({ launch }) => launch).sort(), names.map((name) => `exercises/${name}.json`).sort());
  assert.deepEqual(Object.keys(MISTAKES).sort(), names.toSorted());
  for (const { launch, device } of embeds) assert.equal(JSON.parse(read(launch)).expect.device, device);
});

for (const [language, extension] of Object.entries(EXTENSIONS)) {
  for (const embed of embedsIn(language)) {
    const fileName = embed.src.replace("exercises/", "");
    const name = fileName.replace(`.${extension}`, "");

    test(`${fileName} is marked as it should be`, async () => {
      const session = await sessionOf(embed);
      const inEmbed = async () => {
        await session.execution.run();
        assert.equal(session.execution.failure, undefined);
        return reasonOf(session.execution.ran.result.marks);
      };
      assert.notEqual(await inEmbed(), "passed", "the starter");
      const right = rightAnswer(fileName);
      session.update({ source: right });
      assert.equal(await inEmbed(), "passed");

      const exercise = await readExercise(read(embed.launch), fileReader(fs, exercises));
      for (const [what, from, to, reason] of MISTAKES[name]) {
        const wrong = right.replace(from, to);
        assert.notEqual(wrong, right, `the edit for "${what}" does not apply`);
        const said = await mark(exercise, wrong, { fileName }).then(
          ({ marks }) => reasonOf(marks),
          ({ message }) => message,
        );
        assert.match(said, reason[language] ?? reason, `an answer that ${what}: ${said}`);
      }
    });
  }
}

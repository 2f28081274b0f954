// The published schema of a profile, against the profiles that exist and the reader that loads them.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import Ajv from "ajv";
import { exportProfile, importProfile } from "clscope";
import { examples } from "./support/manual.mjs";

const root = new URL("../../", import.meta.url);
const read = (path) => readFileSync(new URL(path, root), "utf8");
const validate = new Ajv().compile(JSON.parse(read("docs/profile.schema.json")));

function assertValid(profile) {
  assert.ok(validate(profile), `${profile.id}: ${JSON.stringify(validate.errors)}`);
}

test("every model fits the schema, as written and as exported", async () => {
  const files = readdirSync(new URL("src/device/profiles", root));
  assert.ok(files.length > 0);
  for (const file of files) {
    const written = JSON.parse(read(`src/device/profiles/${file}`));
    assertValid(written);
    assertValid(await exportProfile(written.id));
  }
});

test("a profile imported from clinfo fits the schema", async () => {
  for (const file of ["h100.raw", "pocl.json", "amd-gfx1030.json"]) {
    assertValid(await importProfile(read(`tests/fixtures/devices/clinfo/${file}.txt`)));
  }
});

test("the schema and the reader agree on which fields are required, and on their types", async () => {
  const model = await exportProfile("amd-gfx1030");
  const sections = ["language", "limits", "subGroups", "unit", "registers"];
  const paths = [
    ...Object.keys(model).map((field) => [field]),
    ...sections.flatMap((section) => Object.keys(model[section]).map((field) => [section, field])),
  ];
  // That `unit` needs a register file is a rule between fields, which the schema does not state.
  for (const path of paths.filter((path) => !["registers", "file"].includes(path.at(-1)))) {
    for (const value of [undefined, -1]) {
      const profile = structuredClone(model);
      (path.length > 1 ? profile[path[0]] : profile)[path.at(-1)] = value;
      const text = JSON.stringify(profile);
      const loads = await importProfile(text).then(Boolean, () => false);
      assert.equal(validate(JSON.parse(text)), loads, `${path.join(".")} = ${value}`);
    }
  }
});

for (const { name, text } of examples("profile")) {
  test(`${name}: the profile loads`, async () => {
    const written = JSON.parse(text);
    assertValid(written);
    const { id, unit } = await importProfile(text);
    assert.deepEqual([id, unit], [written.id, { ...(await exportProfile(written.extends)).unit, ...written.unit }]);
  });
}

// The cases of tests/fixtures/cases, and what it takes to pass each kind. Node's and the browser's tests share them.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";

const folder = new URL("../../fixtures/cases/", import.meta.url);

export const cases = readdirSync(folder)
  .filter((file) => file.endsWith(".json"))
  .map((file) => ({ name: file.slice(0, -5), ...JSON.parse(readFileSync(new URL(file, folder), "utf8")) }));

const PASSED = { passed: true, failures: [] };

const pick = (object, keys) => Object.fromEntries(keys.map((key) => [key, object[key]]));

function matches(actual, expected, tolerance) {
  if (typeof actual === "bigint") return actual === BigInt(expected);
  const wanted = Number(expected);
  if (!Number.isFinite(wanted)) return Object.is(actual, wanted);
  return Math.abs(actual - wanted) <= tolerance * Math.max(1, Math.abs(wanted));
}

export function assertRun(result, expect) {
  for (const [index, { data, at, tolerance = 0 }] of Object.entries(expect.args)) {
    const actual = result.args[index].data;
    if (data) assert.equal(actual.length, data.length, `length of argument ${index}`);
    for (const [element, expected] of Object.entries(data ?? at)) {
      const message = `argument ${index}[${element}] is ${actual[element]}, not ${expected}`;
      assert.ok(matches(actual[element], expected, tolerance), message);
    }
  }
  if (expect.printf !== undefined) assert.equal(result.printf, expect.printf);
}

function assertInspected(report, expect) {
  const errors = report.diagnostics.filter(({ severity }) => severity === "error");
  if (expect.errorLine) return assert.equal(errors[0]?.line, expect.errorLine);
  assert.deepEqual(errors, []);
  const [{ info, args }] = report.kernels;
  for (const [name, value] of Object.entries(expect.info ?? {})) assert.deepEqual(info[name]?.value, value, name);
  expect.args?.forEach((expected, index) => assert.deepEqual(pick(args[index], Object.keys(expected)), expected));
}

function assertFindings({ findings, stopped }, expected) {
  assert.equal(stopped, undefined);
  const errors = findings.filter(({ severity }) => severity === "error");
  if (!expected.length) assert.deepEqual(errors, []);
  for (const { kind, lines } of expected) {
    const isIt = (finding) => (!kind || finding.kind === kind) && lines.includes(finding.line);
    const message = `no ${kind ?? "error"} on line ${lines.join(" or ")} in ${JSON.stringify(findings)}`;
    assert.ok(errors.some(isIt), message);
  }
}

/** Declares a test of each case. `api` has the package's `inspect`, `run` and `check`. */
export function testCases(test, api) {
  for (const { name, inspect, launch, check, expect } of cases) {
    if (inspect) {
      const { source, ...options } = inspect;
      test(`inspect: ${name}`, async () => assertInspected(await api.inspect(source, options), expect));
    } else if (check) {
      test(`check: ${name}`, async () => {
        const result = await api.check({ ...check, expect });
        assertFindings(result, expect.findings);
        assert.deepEqual(result.verdict, PASSED);
      });
    } else {
      for (const device of ["webgpu", "simulator"]) {
        test(`run on ${device}: ${name}`, async () => {
          const result = await api.run({ ...launch, expect }, { device });
          assert.equal(result.device.id, device);
          assertRun(result, expect);
          assert.deepEqual(result.verdict, PASSED);
        });
      }
      test(`check finds no fault: ${name}`, async () => assertFindings(await api.check(launch), []));
    }
  }
}

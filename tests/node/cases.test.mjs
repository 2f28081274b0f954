import { test } from "node:test";
import * as clscope from "clscope";
import { testCases } from "./support/cases.mjs";

testCases(test, clscope);

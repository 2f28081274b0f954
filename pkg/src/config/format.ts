// The project file's format. `docs/project.schema.json` is made from it, and a test compares the two.

import * as z from "zod/mini";

const described = <Schema extends z.ZodMiniType>(description: string, schema: Schema): Schema =>
  schema.check(z.describe(description));
const optional = <Schema extends z.ZodMiniType>(description: string, schema: Schema): z.ZodMiniOptional<Schema> =>
  described(description, z.optional(schema));

const text = (expected: string): z.ZodMiniString<string> => z.string(expected).check(z.minLength(1, expected));
const listOf = (what: string, example: string): z.ZodMiniArray<z.ZodMiniString<string>> =>
  z.array(text(`must be text, such as ${example}`), `must be a list of ${what}, such as [${example}]`);

/** A name with an optional list of parameters, or the `@id` of a WGSL override. */
const MACRO_NAME = /^[^\s=()"'-]+(\([^=()]*\))?$/;

const SETTINGS = {
  device: optional(
    "A device's id, or the path of a profile or of clinfo's output.",
    text('must be an id such as "nvidia-sm86", or a path'),
  ),
  define: optional(
    "Macros, WGSL's conditions and its overrides. `true` is 1, and `false` leaves the name undefined.",
    z.record(
      z.string().check(z.regex(MACRO_NAME)),
      z.union([z.string(), z.number(), z.boolean()], "must be text, a number, true or false"),
      {
        error: ({ code }) =>
          code === "invalid_key" ? "is not the name of a macro" : 'must be an object, such as { "TILE": 16 }',
      },
    ),
  ),
  include: optional("Folders of headers or modules, relative to this file.", listOf("folders", '"include"')),
  options: optional("Build options, as for clBuildProgram.", z.string('must be text, such as "-cl-std=CL2.0"')),
  language: optional(
    "For sources whose names and text do not tell.",
    z.enum(["opencl", "cuda", "wgsl"], 'must be "opencl", "cuda" or "wgsl"'),
  ),
};

export const overrideFormat = z.strictObject(
  {
    files: described(
      "Glob patterns, relative to this file. One with no slash matches a file's name in any folder.",
      listOf("patterns", '"*.cu"'),
    ),
    ...SETTINGS,
    instantiate: optional("Instances of CUDA's template kernels.", listOf("kernels", '"reduce<float, 256>"')),
  },
  'must be an object, such as { "files": ["*.cu"], "device": "nvidia-sm90" }',
);

export const projectFormat = z.strictObject(
  {
    $schema: optional("For editors.", z.string("must be text")),
    version: optional("The version of this format.", z.literal(1, "must be 1, the only one that this clscope reads")),
    ...SETTINGS,
    overrides: optional(
      "Settings for some of the files. Later entries win.",
      z.array(overrideFormat, "must be a list of objects, each with `files`"),
    ),
  },
  "must be an object",
);

export type ProjectData = z.infer<typeof projectFormat>;
/** The top of the file, or one of its `overrides`. */
export type Section = Partial<z.infer<typeof overrideFormat>>;

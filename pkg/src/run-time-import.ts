// An import that users' bundlers must leave to run time. The comments tell them so, and minifying would drop those, so
// scripts/lib/bundle.ts keeps this file apart and unminified.

export function importAtRunTime(name: string): Promise<unknown> {
  return import(/* webpackIgnore: true */ /* @vite-ignore */ name);
}

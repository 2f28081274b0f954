// What a lesson's page does: keep the reader's language and progress, and save their answers as files.
// It runs before the page is drawn, so that no other language shows first.

import { strToU8, zipSync } from "fflate";
import { codeKey, EXTENSIONS, LANGUAGE_KEY, LANGUAGES, NAMES, passedKey, type Language } from "./keys.js";

/** The styles read the language from `<html data-language>`. */
const { dataset } = document.documentElement;
/** What storage has refused, since it is full or turned off. It lasts until the page is left. */
const unsaved = new Map<string, string>();

function read(key: string): string | undefined {
  try {
    return unsaved.get(key) ?? localStorage.getItem(key) ?? undefined;
  } catch {
    return undefined;
  }
}

function write(key: string, value: string): void {
  try {
    localStorage.setItem(key, value);
    unsaved.delete(key);
  } catch {
    unsaved.set(key, value);
  }
}

const asLanguage = (name: string | null | undefined): Language | undefined => LANGUAGES.find((known) => known === name);
const chosenLanguage = (): Language => asLanguage(read(LANGUAGE_KEY)) ?? "opencl";
const all = (selector: string): HTMLElement[] => [...document.querySelectorAll<HTMLElement>(selector)];
const fileOf = (place: HTMLElement, language: Language): string => `${place.dataset.exercise}.${EXTENSIONS[language]}`;

function standingOf(file: string): "passed" | "started" | "" {
  return read(passedKey(file)) !== undefined ? "passed" : read(codeKey(file)) !== undefined ? "started" : "";
}

/** By file, in every language: the code that last passed, or else the code as it is. */
function answers(): [file: string, text: string][] {
  const files = all("[data-exercise]").flatMap((place) => LANGUAGES.map((language) => fileOf(place, language)));
  return files.flatMap((file): [string, string][] => {
    const text = read(passedKey(file)) ?? read(codeKey(file));
    return text === undefined ? [] : [[file, text]];
  });
}

function show(): void {
  const language = (dataset.language = chosenLanguage());
  for (const choice of all("#languages button")) choice.ariaPressed = String(choice.dataset.language === language);
  const places = all("[data-exercise]");
  for (const place of places) {
    const file = fileOf(place, language);
    const standing = (place.dataset.standing = standingOf(file));
    const caveat = unsaved.has(passedKey(file)) ? ", but this browser could not save that" : "";
    place.textContent = { passed: `✓ Passed${caveat}`, started: "Started", "": "" }[standing];
  }
  const passed = places.filter((place) => place.dataset.standing === "passed").length;
  for (const score of all("#score"))
    score.textContent = `You have passed ${passed} of ${places.length} exercises in ${NAMES[language]}.`;
  for (const save of all("#save")) save.toggleAttribute("disabled", !answers().length);
}

function save(): void {
  const zip = zipSync(Object.fromEntries(answers().map(([file, text]) => [file, strToU8(text)])));
  const href = URL.createObjectURL(new Blob([zip.slice()], { type: "application/zip" }));
  Object.assign(document.createElement("a"), { href, download: "answers.zip" }).click();
}

const address = new URL(location.href);
const linked = asLanguage(address.searchParams.get("language"));
if (linked) {
  write(LANGUAGE_KEY, linked);
  // A reload must not undo a later choice.
  address.searchParams.delete("language");
  history.replaceState(null, "", address);
}
show();

// Another tab may have changed anything, even while this page was in the browser's history.
for (const type of ["DOMContentLoaded", "storage", "pageshow", "clscope-report"]) addEventListener(type, show);

addEventListener("click", ({ target }) => {
  const { id, dataset } = target as HTMLElement;
  const language = (target as Element).closest("#languages") && asLanguage(dataset.language);
  if (language) write(LANGUAGE_KEY, language);
  if (language) show();
  if (id === "save") save();
});

document.documentElement.addEventListener("clscope-mark", ({ target, detail: { verdict, source } }) => {
  const [, file] = /^exercises\/(.*)/.exec((target as Element).getAttribute("src") ?? "") ?? [];
  if (file && verdict.passed) write(passedKey(file), source);
  show();
});

// What every page does before it is drawn: take the reader's colour scheme, and keep the site for use offline.

const SCHEME_KEY = "clscope:scheme";
/** The styles read the scheme from `<html data-scheme>`. Without one they follow the system's. */
const { dataset } = document.documentElement;

function withStorage(use: (storage: Storage) => void): void {
  try {
    use(localStorage);
  } catch {
    // A reader who has blocked storage keeps their choice only until they leave the page.
  }
}

function toggleScheme(): void {
  const isDark = dataset.scheme ? dataset.scheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  const scheme = isDark ? "light" : "dark";
  dataset.scheme = scheme;
  withStorage((storage) => storage.setItem(SCHEME_KEY, scheme));
}

withStorage((storage) => (dataset.scheme = storage.getItem(SCHEME_KEY) ?? ""));

// The button does not exist yet, so its clicks are caught as they bubble.
addEventListener("click", ({ target }) => {
  if ((target as Element).id === "scheme") toggleScheme();
});

const offlineScript = new URL("offline.js", (document.currentScript as HTMLScriptElement).src);
// Without a service worker, as in a private window, the site still works online.
addEventListener("load", () => void navigator.serviceWorker?.register(offlineScript).catch(() => undefined));

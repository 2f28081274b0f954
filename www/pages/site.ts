// What every page does before it is drawn: take the reader's colour scheme, and keep the site for use offline.

const SCHEME = "clscope:scheme";
const { dataset } = document.documentElement;

/** A reader who has blocked storage keeps the choice until they leave the page. */
function withStorage(use: (storage: Storage) => void): void {
  try {
    use(localStorage);
  } catch {
    return;
  }
}

withStorage((storage) => (dataset.scheme = storage.getItem(SCHEME) ?? ""));

addEventListener("click", ({ target }) => {
  if ((target as Element).id !== "scheme") return;
  const isDark = dataset.scheme ? dataset.scheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  const scheme = (dataset.scheme = isDark ? "light" : "dark");
  withStorage((storage) => storage.setItem(SCHEME, scheme));
});

const offlineScript = new URL("offline.js", (document.currentScript as HTMLScriptElement).src);
// Without a service worker, as in a private window, the site still works online.
addEventListener("load", () => void navigator.serviceWorker?.register(offlineScript).catch(() => undefined));
